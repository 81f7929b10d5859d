#pragma once

#include "io/tables/record_reader.h"

namespace composcan::io {

// Records that one thread has read for another to split.
class RecordBlock {
 public:
  [[nodiscard]] std::size_t size() const { return records_.size(); }
  [[nodiscard]] std::size_t line_number(std::size_t i) const { return records_[i].line; }

 private:
  friend class TableReader;

  struct Record {
    std::size_t start, length, line;
  };

  std::string text_;
  std::vector<Record> records_;
};

// A table with a header, as a stream of rows. Titles above the header are passed over.
class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return records_.name(); }
  [[nodiscard]] const NumberFormat& numbers() const { return records_.numbers(); }
  [[nodiscard]] std::size_t line_number() const { return records_.line_number(); }

  [[nodiscard]] std::vector<std::string> declared_types() const { return records_.declared_types(); }

  // Without a leading '#'. R's unnamed column of row names has an empty name.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  // Gives exactly one field for each name in the header.
  [[nodiscard]] bool next(Fields& row);

  // The same in two steps, of which any thread may take the second. That is false for a repeat of the header.
  [[nodiscard]] bool next(RecordBlock& block);
  [[nodiscard]] bool split(const RecordBlock& block, std::size_t i, Fields& row) const;

 private:
  [[nodiscard]] bool fit(Fields& row, std::size_t line) const;

  RecordReader records_;
  std::vector<std::string> header_;
  std::vector<std::string> header_as_written_;
};

}  // namespace composcan::io
