#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace tlnp {

// The threads of one call, and its line to the host program.
class Context {
 public:
  // Runs on the calling thread only. It throws to interrupt the work.
  using Poll = std::function<void(size_t done, size_t total)>;
  using Task = std::function<void(size_t)>;
  using TaskFilter = std::function<bool(size_t)>;

  Context(size_t threads, Poll poll);

  // Runs tasks 0 to count - 1, those that `needs_host` picks on the calling thread. Every thread
  // is joined before this returns or throws. Calls do not nest.
  void run(size_t count, const Task& task, const TaskFilter& needs_host = nullptr);

  // Long tasks call this often. It throws once the work is to stop.
  void checkpoint();

 private:
  using Clock = std::chrono::steady_clock;

  void run_on_workers(const std::vector<size_t>& indices, const Task& task);

  size_t threads_;
  Poll poll_;
  std::thread::id host_thread_ = std::this_thread::get_id();
  Clock::time_point last_poll_ = Clock::now();
  std::atomic<bool> cancelled_{false};
  std::atomic<size_t> done_{0};
  size_t total_ = 0;
};

}  // namespace tlnp
