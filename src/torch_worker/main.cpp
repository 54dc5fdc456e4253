// The LibTorch worker: answers requests on its socket until the package closes it.

#include <ATen/Parallel.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "core/models/torch/messages.h"
#include "torch_worker/module.h"

namespace tlnp::worker {
namespace {

using protocol::Request;

template <typename Move, typename Byte>
void transfer(Move move, Byte* buffer, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(protocol::kSocket, buffer + done, size - done);
    if (moved <= 0) std::_Exit(0);
    done += static_cast<size_t>(moved);
  }
}

at::Tensor as_tensor(const std::string& part) {
  at::Tensor values = at::empty({static_cast<int64_t>(part.size() / sizeof(float))});
  protocol::unpack(part, values.data_ptr<float>(), values.numel());
  return values;
}

std::string as_bytes(const at::Tensor& tensor) {
  const at::Tensor values = tensor.contiguous();
  return std::string(protocol::bytes_of(values.data_ptr<float>(), values.numel()));
}

std::unique_ptr<Module> load(const std::vector<std::string>& parts) {
  protocol::Load settings{};
  protocol::unpack(parts.at(0), &settings);
  std::vector<uint64_t> units(parts.at(1).size() / sizeof(uint64_t));
  protocol::unpack(parts.at(1), units.data(), units.size());
  const Architecture architecture{static_cast<int64_t>(settings.columns), units, parts.at(2),
                                  settings.dropout};
  return std::make_unique<Module>(architecture, parts.at(4), parts.at(3));
}

std::string answer(const protocol::Message& message, std::unique_ptr<Module>& module) {
  const auto request = static_cast<Request>(message.code);
  if (request == Request::kLoad) {
    module = load(message.parts);
    return std::string(protocol::bytes_of(&module->layout()));
  }
  if (request == Request::kInitial) {
    uint64_t seed = 0;
    protocol::unpack(message.parts.at(0), &seed);
    return as_bytes(module->initial(seed));
  }
  if (request == Request::kBackward) {
    return as_bytes(module->backward(as_tensor(message.parts.at(0))));
  }
  module->set_parameters(as_tensor(message.parts.at(0)));
  const at::Tensor rows = as_tensor(message.parts.at(1));
  return as_bytes(request == Request::kScore ? module->score(rows) : module->forward(rows));
}

[[noreturn]] void serve() {
  // One thread gives the same sums on every run, and small batches gain nothing from more.
  at::set_num_threads(1);
  torch::jit::setGraphExecutorOptimize(false);
  std::unique_ptr<Module> module;
  while (true) {
    const protocol::Message message =
        protocol::receive([](char* buffer, size_t size) { transfer(read, buffer, size); });
    std::string reply;
    try {
      reply = protocol::pack(0, {answer(message, module)});
    } catch (const std::exception& error) {
      reply = protocol::pack(1, {error.what()});
    }
    transfer(write, reply.c_str(), reply.size());
  }
}

}  // namespace
}  // namespace tlnp::worker

int main() {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A module in an endless loop would not see the socket close.
#endif
  try {
    tlnp::worker::serve();
  } catch (...) {
    return 1;  // The package reports that the worker stopped.
  }
}
