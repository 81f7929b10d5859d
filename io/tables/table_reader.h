#pragma once

#include "io/tables/record_reader.h"
#include "support/pipeline.h"

namespace composcan::io {

// Records that one thread has read for another to split.
struct RecordBlock {
  struct Record {
    std::size_t start, length, line;
  };
  std::string text;
  std::vector<Record> records;
};

// A table with a header, as a stream of rows. Titles above the header are passed over.
class TableReader {
 public:
  explicit TableReader(ByteStream bytes);

  [[nodiscard]] const std::string& name() const { return records_.name(); }
  [[nodiscard]] const NumberFormat& numbers() const { return records_.numbers(); }

  [[nodiscard]] std::vector<std::string> declared_types() const { return records_.declared_types(); }

  // Without a leading '#'. R's unnamed column of row names has an empty name.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  // Reads the rest in blocks. `use` runs on any thread, and what it returns runs in the file's order.
  void read(const std::function<InOrder(const RecordBlock&)>& use);
  // Gives each row's line number, and exactly one field for each name in the header.
  void for_each_row(const RecordBlock& block, const std::function<void(const Fields&, std::size_t line)>& use) const;

 private:
  [[nodiscard]] bool fetch(RecordBlock& block);

  RecordReader records_;
  std::vector<std::string> header_;
  std::vector<std::string> header_as_written_;
};

}  // namespace composcan::io
