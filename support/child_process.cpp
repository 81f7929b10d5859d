#include "support/child_process.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <new>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace composcan {
namespace {

constexpr int kOutOfMemory = 2;

// The sanitizer's check of an object's type opens a pipe, and reports a false finding if it cannot.
#ifdef COMPOSCAN_SANITIZED
constexpr std::size_t kMostFiles = 64;
#else
constexpr std::size_t kMostFiles = 0;
#endif

int exit_status_of(const std::function<std::vector<std::uint8_t>()>& action, std::size_t cpu_seconds, int output) try {
  close(STDERR_FILENO);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM}) std::signal(signal, SIG_DFL);
  for (const auto& [resource, most] :
       {std::pair(RLIMIT_CPU, cpu_seconds), {RLIMIT_CORE, 0}, {RLIMIT_NOFILE, kMostFiles}}) {
    const rlimit limit{most, most};
    setrlimit(resource, &limit);
  }
  const std::vector<std::uint8_t> bytes = action();
  std::FILE* stream = fdopen(output, "w");
  return stream != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() &&
                 std::fclose(stream) == 0
             ? 0
             : 1;
} catch (const std::bad_alloc&) {
  return kOutOfMemory;
} catch (...) {
  return 1;
}

}  // namespace

std::optional<std::vector<std::uint8_t>> run_in_child(const std::function<std::vector<std::uint8_t>()>& action,
                                                      std::size_t cpu_seconds) {
  std::signal(SIGCHLD, SIG_DFL);  // if whoever started us ignores it, the exit status would be lost
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::bad_alloc();
  if (child == 0) {
    close(ends[0]);
    _exit(exit_status_of(action, cpu_seconds, ends[1]));
  }
  close(ends[1]);
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint8_t> chunk(1 << 16);
  for (ssize_t got = 0; (got = read(ends[0], chunk.data(), chunk.size())) > 0 || (got < 0 && errno == EINTR);)
    bytes.insert(bytes.end(), chunk.begin(), chunk.begin() + std::max<ssize_t>(got, 0));
  close(ends[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == kOutOfMemory) throw std::bad_alloc();
  return status == 0 ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace composcan
