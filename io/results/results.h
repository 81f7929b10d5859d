#pragma once

// A scan's results as one table in genome order, from a run directory or a merged file.

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/chromosome.h"
#include "io/results/column_names.h"
#include "io/results/row.h"
#include "support/log.h"
#include "support/pipeline.h"

namespace composcan::io {

struct ResultsSource {
  std::filesystem::path path;
  std::vector<std::string> expect;  // chromosomes that must be there, as typed
  bool partial = false;             // read the finished part of an unfinished run
  bool ranges_are_meant = false;    // an expected chromosome need not have been scanned whole
  Karyotype karyotype;              // of a merged file
};

// For each inner node of the tree, a digest of its cell types.
using LineageMembers = std::map<std::string, std::string>;

// What one reader of the rows does with one block: `add` gets each row on a worker, and `finish` then runs in order.
struct RowPart {
  std::function<void(const Row&)> add;
  InOrder finish;
};
using RowCollector = std::function<RowPart()>;

// Each block starts from a copy of `empty`, and goes through add(part, row) and then merge(part).
template <class Part, class Add, class Merge>
[[nodiscard]] RowCollector row_collector(Part empty, Add add, Merge merge) {
  return [=] {
    const auto part = std::make_shared<Part>(empty);
    return RowPart{[=](const Row& row) { add(*part, row); }, [=] { merge(*part); }};
  };
}

class Results {
 public:
  // Gets whole lines, each with its line end. Several blocks are processed at once.
  using BlockTask = std::function<InOrder(std::string lines)>;

  virtual ~Results() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Karyotype& karyotype() const { return karyotype_; }
  [[nodiscard]] const std::vector<ResultColumn>& columns() const { return columns_; }

  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;
  void add_to_name_and_trait(std::size_t column, const std::string& suffix) {
    columns_[column].name += suffix;
    columns_[column].trait += suffix;
  }

  // The named columns of p-values, or all if none is named. "distance_p" also names every "distance_p.NAME".
  [[nodiscard]] std::vector<std::size_t> p_columns(const std::vector<std::string>& wanted) const;

  // The same, where exactly one is wanted.
  [[nodiscard]] std::size_t p_column(const std::string& wanted) const;

  // The first column of this kind that belongs to the trait.
  [[nodiscard]] std::optional<std::size_t> column_of(ColumnKind kind, std::string_view trait) const;

  // Between the columns of --effects, row by row. Empty if they are not known.
  [[nodiscard]] virtual std::vector<double> correlations() const = 0;
  [[nodiscard]] virtual LineageMembers lineage_members() const = 0;

  // What gives the next block's lines, on any thread; nothing at the end. A merged file can be read once, and a run
  // directory many times.
  [[nodiscard]] virtual std::function<std::string()> next_block() = 0;
  // Both read all blocks.
  void read(const BlockTask& task);
  void collect(const std::vector<RowCollector>& collectors);

  // Gives `use`, in order, a kept copy of each row at a wanted place. It is quick where those are few.
  void pick(const std::function<bool(std::string_view chromosome, std::uint32_t position)>& wanted,
            const std::function<void(const Row&)>& use);
  // Says how many rows of the last reading repeated a variant, if any did.
  virtual void note_repeats(Log&) const {}

  // Both check that a line has every column.
  void for_each_row(std::string_view lines, const std::function<void(const Row&)>& use) const;
  void parse(std::string_view line, Row& row) const {
    if (!row.assign(line, columns_.size())) fail_on_row(line);
  }
  [[noreturn]] void fail_on_row(std::string_view line) const;

 protected:
  Results(std::string name, std::vector<ResultColumn> columns, Karyotype karyotype)
      : name_(std::move(name)), columns_(std::move(columns)), karyotype_(karyotype) {}

 private:
  std::string name_;
  std::vector<ResultColumn> columns_;
  Karyotype karyotype_;
};

// Refuses a run that is unfinished, damaged or less than expected, and names the job to rerun.
[[nodiscard]] std::unique_ptr<Results> open_results(const ResultsSource& source, Log& log);

[[nodiscard]] std::unique_ptr<Results> open_merged_results(const ResultsSource& source, Log& log);

// Checks --expect against the standard names, in order, of the chromosomes that have rows.
void check_expected(const ResultsSource& source, const std::vector<std::string>& found, Log& log);

}  // namespace composcan::io
