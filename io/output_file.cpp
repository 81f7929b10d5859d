#include "io/output_file.h"

#include <cerrno>
#include <cstring>
#include <random>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "support/error.h"

namespace composcan::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemporaryMark = ".composcan-tmp-";

}  // namespace

OutputFile::OutputFile(const fs::path& destination) : destination_(destination), working_(destination) {
  if (destination == "-") {
    stream_ = stdout;
    return;
  }
  std::error_code ignored;
  if (fs::is_regular_file(destination, ignored)) destination_ = fs::canonical(destination);  // writes through a link
  if (!fs::exists(destination, ignored) || fs::is_regular_file(destination, ignored)) {
    // Random, since jobs on different nodes can share a process ID.
    working_ = destination_.parent_path() /
               fmt::format(".{}{}{:08x}", destination_.filename().string(), kTemporaryMark, std::random_device{}());
  }
  stream_ = std::fopen(working_.c_str(), "wb");
  if (stream_ == nullptr) fail();
  if (working_ != destination_) flock(fileno(stream_), LOCK_EX | LOCK_NB);  // tells others that it is not abandoned
}

OutputFile::~OutputFile() {
  if (stream_ != stdout) std::fclose(stream_);
  if (working_ != destination_) std::remove(working_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
}

void OutputFile::commit() {
  sync();
  if (working_ != destination_ && std::rename(working_.c_str(), destination_.c_str()) != 0) fail();
}

bool OutputFile::commit_if_absent() {
  sync();
  if (link(working_.c_str(), destination_.c_str()) == 0) return true;
  if (fs::exists(destination_)) return false;
  commit();  // the file system has no hard links
  return true;
}

std::string OutputFile::intended_name(const fs::path& file) {
  const std::string name = file.filename().string();
  const std::size_t mark = name.rfind(kTemporaryMark);
  return name.starts_with('.') && mark != std::string::npos && mark > 0 ? name.substr(1, mark - 1) : "";
}

void OutputFile::remove_abandoned_attempts() const {
  if (working_ == destination_) return;
  std::error_code ignored;
  for (const fs::path& file : std::vector<fs::path>(
           fs::directory_iterator(fs::absolute(working_).parent_path(), ignored), fs::directory_iterator())) {
    if (intended_name(file) != destination_.filename() || file.filename() == working_.filename()) continue;
    const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) fs::remove(file, ignored);
    close(descriptor);
  }
}

void OutputFile::flush() {
  if (std::fflush(stream_) != 0) fail();
}

// Without fsync, a crash could leave the name on an empty file. Network file systems also report a full disk only now.
// EINVAL is for what cannot be synced, such as a pipe.
void OutputFile::sync() {
  flush();
  if (working_ != destination_ && fsync(fileno(stream_)) != 0 && errno != EINVAL) fail();
}

void OutputFile::fail() const {
  const char* cause = std::strerror(errno);
  throw Error("{}: cannot write ({}). Check that the folder exists, is writable and has free space.",
              destination_ == "-" ? "standard output" : destination_.string(), cause);
}

void write_file(const fs::path& destination, std::string_view bytes) {
  OutputFile file(destination);
  file.write(bytes);
  file.commit();
}

}  // namespace composcan::io
