#pragma once

#include <string>

#include "core/models/torch/messages.h"
#include "core/runtime/context.h"

namespace tlnp {

// The LibTorch worker. It is a process of its own because two LibTorch versions cannot share one,
// and so that its crash is only an error here. It is killed when this object goes.
class WorkerProcess {
 public:
  WorkerProcess(const std::string& program, Context& context);
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  // Waits for the reply, interruptibly. Throws the worker's error if it has one.
  std::vector<std::string> ask(protocol::Request request,
                               const std::vector<std::string_view>& parts);

 private:
  template <typename Move>
  void transfer(size_t size, short event, Move move);

  Context& context_;
  int socket_ = -1;
  int process_ = -1;
};

}  // namespace tlnp
