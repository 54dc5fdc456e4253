#include "core/models/torch/worker_process.h"

#include <stdexcept>

#ifdef _WIN32

namespace tlnp {

WorkerProcess::WorkerProcess(const std::string& /*program*/, Context& context) : context_(context) {
  throw std::runtime_error("LibTorch models are not available on Windows.");
}
WorkerProcess::~WorkerProcess() = default;
std::vector<std::string> WorkerProcess::ask(protocol::Request /*request*/,
                                            const std::vector<std::string_view>& /*parts*/) {
  return {};
}

}  // namespace tlnp

#else

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it.

namespace tlnp {
namespace {

constexpr int kPollMilliseconds = 50;

// Writing to a worker that has died must fail, and raise no signal. Older macOS lacks the flag for
// that, and has an option of the socket instead.
#ifdef SO_NOSIGPIPE
constexpr int kNoSignal = 0;
void silence(int socket) {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
}
#else
constexpr int kNoSignal = MSG_NOSIGNAL;
void silence(int /*socket*/) {}
#endif

// In a process group of its own, so that Ctrl-C reaches the host alone.
pid_t spawn(std::string program, int socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, protocol::kSocket);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  char* arguments[] = {program.data(), nullptr};
  pid_t process = -1;
  const int failure =
      posix_spawn(&process, program.c_str(), &actions, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure == 0 ? process : -1;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::string& program, Context& context) : context_(context) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0) {
    socket_ = ends[0];
    fcntl(socket_, F_SETFD, FD_CLOEXEC);
    silence(socket_);
    process_ = spawn(program, ends[1]);
    close(ends[1]);
    if (process_ > 0) return;
    close(socket_);
  }
  throw std::runtime_error("The LibTorch worker did not start. Install tlnp again.");
}

WorkerProcess::~WorkerProcess() {
  kill(process_, SIGKILL);
  close(socket_);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

template <typename Move>
void WorkerProcess::transfer(size_t size, short event, Move move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(done);
    if (moved > 0) {
      done += static_cast<size_t>(moved);
    } else if (moved < 0 && (errno == EAGAIN || errno == EINTR)) {
      context_.checkpoint();
      pollfd watched{socket_, event, 0};
      poll(&watched, 1, kPollMilliseconds);
    } else {
      throw std::runtime_error(
          "The LibTorch worker stopped unexpectedly. Check that the module runs in PyTorch and "
          "fits in memory, and that LibTorch is still where it was when tlnp was installed.");
    }
  }
}

std::vector<std::string> WorkerProcess::ask(protocol::Request request,
                                            const std::vector<std::string_view>& parts) {
  const std::string packed = protocol::pack(static_cast<uint64_t>(request), parts);
  transfer(packed.size(), POLLOUT, [&](size_t done) {
    return send(socket_, &packed[done], packed.size() - done, MSG_DONTWAIT | kNoSignal);
  });
  protocol::Message reply = protocol::receive([&](char* buffer, size_t size) {
    transfer(size, POLLIN,
             [&](size_t done) { return recv(socket_, buffer + done, size - done, MSG_DONTWAIT); });
  });
  if (reply.code != 0) throw std::runtime_error(reply.parts.at(0));
  return std::move(reply.parts);
}

}  // namespace tlnp

#endif
