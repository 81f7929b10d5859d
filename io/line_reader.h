#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace composcan::io {

// The lines of a text file or pipe, gzipped or not, with any line ends and without a byte-order mark.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);
  ~LineReader();

  // The line lasts until the next call.
  [[nodiscard]] bool next(std::string_view& line);

  // The words of the next line that has any.
  [[nodiscard]] bool next_words(std::vector<std::string_view>& words);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t line_number() const { return line_number_; }

  // False if the last line read stops without a line end.
  [[nodiscard]] bool line_was_ended() const { return line_was_ended_; }

 private:
  struct Stream;

  bool refill();
  void refuse_binary() const;

  std::string name_;
  std::unique_ptr<Stream> stream_;
  std::string buffer_;
  std::string_view unread_;
  char line_end_ = '\n';
  std::size_t line_number_ = 0;
  bool line_was_ended_ = true;
};

}  // namespace composcan::io
