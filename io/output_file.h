#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace composcan::io {

// A file that gets its name only when commit() has it on the disk; until then it is a hidden temporary beside its
// destination. "-" is standard output, and a destination that is a device or a pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& destination);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void flush();
  void commit();

  // Like commit(), but leaves a file that already has the name, and then returns false.
  [[nodiscard]] bool commit_if_absent();

  // Where the bytes are until commit(), for a library that wants to open the file itself.
  [[nodiscard]] const std::filesystem::path& working_path() const { return working_; }

  // The name that a temporary left by a killed process was to get; empty for any other file.
  [[nodiscard]] static std::string intended_name(const std::filesystem::path& file);

  // Deletes such temporaries of this destination, unless a living process is writing them.
  void remove_abandoned_attempts() const;

 private:
  void sync();
  [[noreturn]] void fail() const;

  std::filesystem::path destination_;
  std::filesystem::path working_;
  std::FILE* stream_ = nullptr;
};

void write_file(const std::filesystem::path& destination, std::string_view bytes);

}  // namespace composcan::io
