#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/byte_stream.h"
#include "io/sample_id.h"
#include "io/tables/numbers.h"

namespace composcan::io {

struct Column {
  std::string name;
  std::vector<std::string_view> cells;  // they point into the table's text
  bool categorical = false;             // as the file itself declares

  [[nodiscard]] std::vector<std::string> texts() const { return {cells.begin(), cells.end()}; }
};

// A whole table in memory.
struct Table {
  std::string file;
  std::vector<Column> columns;
  std::vector<std::size_t> lines;  // of each row
  NumberFormat numbers;
  bool turned = false;   // its rows were the file's columns, and `lines` count those
  bool literal = false;  // codes such as -999 are values, as they were to the release that made a stored run
  std::vector<std::shared_ptr<const std::string>> text;

  [[nodiscard]] std::size_t n_rows() const { return lines.size(); }
  [[nodiscard]] std::vector<std::string> names() const;

  // By its exact name, or else regardless of case and punctuation. If it is absent, column() throws.
  [[nodiscard]] const Column* find(const std::string& name) const;
  [[nodiscard]] const Column& column(const std::string& name) const;

  // Whether most of the cells that are not missing, or by far most of the different values, look like numbers.
  [[nodiscard]] static bool is_numeric(const Column& column);

  // NaN if missing; anything else that is no number is an error.
  [[nodiscard]] double number(const Column& column, std::size_t row) const;

  // "FILE, line 7, column 'age'"
  [[nodiscard]] std::string place(const Column& column, std::size_t row) const;
};

[[nodiscard]] Table read_table(ByteStream bytes);
[[nodiscard]] inline Table read_table(const std::filesystem::path& path) { return read_table(ByteStream(path)); }

// The first column becomes the header, and the header the first column.
[[nodiscard]] Table transposed(Table table);

// A table with a row for each sample. The columns of IDs are taken out of it.
struct SampleTable : Table {
  std::vector<SampleId> ids;
};

// The column is found by its name or its contents, unless it is named.
[[nodiscard]] SampleTable take_sample_ids(Table table, const std::string& id_name = "");
[[nodiscard]] inline SampleTable read_sample_table(const std::filesystem::path& path) {
  return take_sample_ids(read_table(path));
}

// One sample a line: an ID, or a family and an individual ID. A header is optional.
[[nodiscard]] std::vector<SampleId> read_sample_list(const std::filesystem::path& path);

}  // namespace composcan::io
