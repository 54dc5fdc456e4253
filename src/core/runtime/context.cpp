#include "core/runtime/context.h"

#include <algorithm>
#include <exception>
#include <future>
#include <utility>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace tlnp {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};

struct Cancelled : std::exception {};

// Decaying weights and moments reach subnormal values, which are many times slower on x86.
void flush_subnormals_on_this_thread() {
#if defined(__x86_64__)
  constexpr unsigned kFlushInputsAndResults = 0x8040;
  _mm_setcsr(_mm_getcsr() | kFlushInputsAndResults);
#endif
}

}  // namespace

Context::Context(size_t threads, Poll poll)
    : threads_(std::max<size_t>(threads, 1)), poll_(std::move(poll)) {}

void Context::checkpoint() {
  if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
  if (std::this_thread::get_id() != host_thread_) return;
  if (Clock::now() - last_poll_ < kPollInterval) return;
  last_poll_ = Clock::now();
  poll_(done_, total_);
}

void Context::run(size_t count, const Task& task, const TaskFilter& needs_host) {
  std::vector<size_t> on_host;
  std::vector<size_t> on_workers;
  for (size_t i = 0; i < count; ++i) {
    (needs_host && needs_host(i) ? on_host : on_workers).push_back(i);
  }
  done_ = 0;
  total_ = count;
  for (const size_t i : on_host) {
    checkpoint();
    task(i);
    ++done_;
  }
  run_on_workers(on_workers, task);
}

void Context::run_on_workers(const std::vector<size_t>& indices, const Task& task) {
  std::atomic<size_t> next{0};
  const auto work = [&] {
    flush_subnormals_on_this_thread();
    try {
      for (size_t i = next++; i < indices.size() && !cancelled_; i = next++) {
        task(indices[i]);
        ++done_;
      }
    } catch (const Cancelled&) {
      return;  // Whoever cancelled has the error to report.
    } catch (...) {
      cancelled_ = true;
      throw;
    }
  };

  // The destructor of each future joins its thread.
  std::vector<std::future<void>> workers;
  try {
    while (workers.size() < std::min(threads_, indices.size())) {
      workers.push_back(std::async(std::launch::async, work));
    }
    for (auto& worker : workers) {
      while (worker.wait_for(kPollInterval) != std::future_status::ready) poll_(done_, total_);
      worker.get();
    }
  } catch (...) {
    cancelled_ = true;
    throw;
  }
}

}  // namespace tlnp
