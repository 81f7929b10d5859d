#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace composcan::io {

// "standard input" for "-".
[[nodiscard]] std::string display_name(const std::filesystem::path& path);

// A new descriptor for a local file, or for standard input if the path is "-". Libraries get descriptors and never
// names, which they might take for URLs.
[[nodiscard]] int open_descriptor(const std::filesystem::path& path);

[[nodiscard]] bool is_pipe(const std::filesystem::path& path);

// A regular file that any thread may read at any offset.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  // Throws, before it allocates anything, if the file ends too early.
  void read(std::uint64_t offset, std::size_t count, char* out) const;
  [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t count) const;

 private:
  void require(std::uint64_t offset, std::uint64_t count) const;

  std::string name_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

[[nodiscard]] std::string read_whole_file(const std::filesystem::path& path);

}  // namespace composcan::io
