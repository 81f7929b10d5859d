#pragma once

// Every table that users bring comes through here: it finds the separator, and handles quotes, blanks and comments.

#include <deque>
#include <vector>

#include "io/line_reader.h"
#include "io/tables/numbers.h"

namespace composcan::io {

// The number of a record's fields without the empty ones at the end.
template <class Record>
[[nodiscard]] std::size_t width_of(const Record& record) {
  std::size_t count = record.size();
  while (count > 0 && record[count - 1].empty()) --count;
  return count;
}

// The trimmed, unquoted fields of one record. They point into the record's text or into this object.
class Fields : public std::vector<std::string_view> {
 public:
  // A space as separator means any run of spaces and tabs. False if a quote is left open.
  bool split(std::string_view record, char separator);

 private:
  bool split_quoted(std::string_view record, char separator);

  std::string unquoted_;
};

class RecordReader {
 public:
  explicit RecordReader(ByteStream stream);
  explicit RecordReader(const std::filesystem::path& path) : RecordReader(ByteStream(path)) {}

  [[nodiscard]] const std::string& name() const { return lines_.name(); }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] const NumberFormat& numbers() const { return numbers_; }

  // The first records, split, so that a caller can work out the layout before it reads.
  [[nodiscard]] const std::vector<std::vector<std::string>>& preview() const { return preview_; }

  // QIIME 2's "#q2:types" line, split; empty if the file has none.
  [[nodiscard]] std::vector<std::string> declared_types() const;

  // The text lasts until the next call; a quoted line end stays inside its record.
  [[nodiscard]] bool next_text(std::string_view& record);
  [[nodiscard]] bool next(Fields& fields);
  [[nodiscard]] std::size_t line_number() const { return line_number_; }
  [[noreturn]] void fail_on_open_quote(std::size_t line) const;

 private:
  struct Line {
    std::size_t number;
    std::string text;
  };

  bool next_line(std::string_view& line);

  LineReader lines_;
  char separator_ = '\t';
  NumberFormat numbers_;
  std::deque<Line> read_ahead_;
  std::vector<std::vector<std::string>> preview_;
  std::string types_line_;
  std::string current_;
  std::string joined_;
  Fields trial_;
  std::size_t line_number_ = 0;
};

// Rows of a small file with no header of its own, such as a list of IDs.
[[nodiscard]] std::vector<std::vector<std::string>> read_records(const std::filesystem::path& path);

}  // namespace composcan::io
