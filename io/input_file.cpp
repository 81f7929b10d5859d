#include "io/input_file.h"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <unistd.h>

#include "support/error.h"

namespace composcan::io {

namespace fs = std::filesystem;

std::string display_name(const fs::path& path) { return path == "-" ? "standard input" : path.string(); }

int open_descriptor(const fs::path& path) {
  std::error_code ignored;
  if (path != "-" && fs::is_directory(path, ignored)) throw Error("{}: this is a folder. Give a file.", path.string());
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    const char* cause = std::strerror(errno);
    throw Error("{}: cannot open ({}). Check the name; inputs must be local files.", display_name(path), cause);
  }
  return descriptor;
}

bool is_pipe(const fs::path& path) {
  std::error_code ignored;
  return path == "-" || fs::is_other(path, ignored);
}

InputFile::InputFile(const fs::path& path) : name_(display_name(path)) {
  if (is_pipe(path)) throw Error("{}: this input cannot come from a pipe. Save it as a file.", name_);
  descriptor_ = open_descriptor(path);
  size_ = static_cast<std::uint64_t>(lseek(descriptor_, 0, SEEK_END));
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::read(std::uint64_t offset, std::size_t count, char* out) const {
  require(offset, count);
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = pread(descriptor_, out + done, count - done, static_cast<off_t>(offset + done));
    if (got <= 0) {
      const char* cause = got == 0 ? "the file has shrunk" : std::strerror(errno);
      throw Error("{}, byte {}: cannot read ({}). Check the disk and try again.", name_, offset + done, cause);
    }
    done += static_cast<std::size_t>(got);
  }
}

std::string InputFile::read(std::uint64_t offset, std::uint64_t count) const {
  require(offset, count);
  std::string bytes(count, '\0');
  read(offset, count, bytes.data());
  return bytes;
}

void InputFile::require(std::uint64_t offset, std::uint64_t count) const {
  if (offset > size_ || count > size_ - offset) {
    throw Error("{}, byte {}: the file ends too early, so it is truncated or corrupt. Copy or download it again.",
                name_, size_);
  }
}

std::string read_whole_file(const fs::path& path) {
  const InputFile file(path);
  return file.read(0, file.size());
}

}  // namespace composcan::io
