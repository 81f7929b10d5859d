#include <algorithm>

#include "io/chromosome.h"
#include "io/line_reader.h"
#include "io/results/correlations_file.h"
#include "io/results/results.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

std::vector<ResultColumn> read_header(LineReader& lines, const std::filesystem::path& table) {
  std::string_view line;
  std::vector<std::string_view> names;
  if (lines.next(line)) split(line, '\t', names);
  if (names.size() <= kLeadingColumns.size() ||
      !std::equal(kLeadingColumns.begin(), kLeadingColumns.end(), names.begin())) {
    throw Error("{}, line 1: these are not a scan's columns. Give a run directory, or a file from composcan merge.",
                lines.name());
  }
  std::vector<std::string> texts;
  std::ranges::transform(names, std::back_inserter(texts), from_cell);
  return with_stored_columns(table, columns_from_names(texts));
}

class MergedResults final : public Results {
 public:
  MergedResults(ResultsSource source, std::unique_ptr<LineReader> lines, Log& log)
      : Results(lines->name(), read_header(*lines, source.path), source.karyotype),
        source_(std::move(source)),
        lines_(std::move(lines)),
        log_(log) {}

  [[nodiscard]] std::vector<double> correlations() const override { return read_correlations(source_.path, header_); }

  [[nodiscard]] LineageMembers lineage_members() const override { return read_lineage_members(source_.path); }

  [[nodiscard]] std::function<std::string()> next_block() override {
    if (std::string block; fetch(block)) return [lines = std::move(block)]() mutable { return std::move(lines); };
    check_expected(source_, chromosomes_, log_);
    return {};
  }

 private:
  bool fetch(std::string& block) {
    constexpr std::size_t kBlockBytes = std::size_t{1} << 20;
    block.clear();
    block.reserve(kBlockBytes + kBlockBytes / 8);
    for (std::string_view line; block.size() < kBlockBytes && lines_->next(line);) {
      if (line.empty()) continue;
      if (!lines_->line_was_ended())
        throw Error("{}, last line: it is cut short. Write the file again with composcan merge.", name());
      const std::string_view chromosome = karyotype().standard(take_field(line, '\t'));  // a liftover leaves chr1
      check_order(chromosome, line);
      block.append(chromosome).append(1, '\t').append(line).push_back('\n');
    }
    return !block.empty();
  }

  void check_order(std::string_view chromosome, std::string_view rest) {
    const auto position = parse_exactly<std::uint32_t>(take_field(rest, '\t'));
    const bool is_new = chromosomes_.empty() || chromosome != chromosomes_.back();
    if (!position || (is_new ? !chromosomes_.empty() && !chromosome_before(chromosomes_.back(), chromosome)
                             : *position < last_position_)) {
      throw Error(
          "{}, line {}: the row is damaged or out of order. Sort the rows by chromosome number and position, as with "
          "sort -k1,1V -k2,2n. For a species other than ours, give --autosomes.",
          name(), lines_->line_number());
    }
    if (is_new) chromosomes_.emplace_back(chromosome);
    last_position_ = *position;
  }

  std::vector<ResultColumn> header_ = columns();  // before any is renamed
  ResultsSource source_;
  std::unique_ptr<LineReader> lines_;
  Log& log_;
  std::vector<std::string> chromosomes_;
  std::uint32_t last_position_ = 0;
};

}  // namespace

std::unique_ptr<Results> open_merged_results(const ResultsSource& source, Log& log) {
  return std::make_unique<MergedResults>(source, std::make_unique<LineReader>(source.path), log);
}

}  // namespace composcan::io
