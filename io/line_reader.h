#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/byte_stream.h"

namespace composcan::io {

// The lines of a text file or pipe, with any line ends and without a byte-order mark.
class LineReader {
 public:
  explicit LineReader(ByteStream bytes);
  explicit LineReader(const std::filesystem::path& path) : LineReader(ByteStream(path)) {}
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  // The line lasts until the next call.
  [[nodiscard]] bool next(std::string_view& line);

  // The words of the next line that has any.
  [[nodiscard]] bool next_words(std::vector<std::string_view>& words);

  [[nodiscard]] const std::string& name() const { return bytes_.name(); }
  [[nodiscard]] std::size_t line_number() const { return line_number_; }

  // False if the last line read stops without a line end.
  [[nodiscard]] bool line_was_ended() const { return line_was_ended_; }

 private:
  bool refill();
  void refuse_binary() const;

  ByteStream bytes_;
  std::string buffer_;
  std::string_view unread_;
  char line_end_ = '\n';
  std::size_t line_number_ = 0;
  bool line_was_ended_ = true;
};

}  // namespace composcan::io
