#include "io/tables/distance_file.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "io/input_file.h"
#include "io/limits.h"
#include "io/output_file.h"
#include "io/tables/record_reader.h"
#include "io/tables/table.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::io {
namespace {

struct Layout {
  std::size_t n = 0;
  std::size_t records_before = 0;
  bool row_labels = true;
  bool phylip = false;
  bool triangle = false;
  std::vector<std::string> column_labels;
};

// Labels may be numbers, so the first row is known by the zeros of the diagonal.
Layout layout_of(const RecordReader& reader) {
  const auto& preview = reader.preview();
  const auto is_zero = [&](std::size_t row, std::size_t field) {
    return row < preview.size() && field < preview[row].size() &&
           std::abs(reader.numbers().parse(preview[row][field]).value_or(1)) < 1e-6;
  };
  if (const auto n = parse_exactly<std::size_t>(preview[0].empty() ? std::string() : preview[0].back());
      n && preview.size() > 1 && std::ranges::count(preview[0], "") + 1 == std::ssize(preview[0])) {
    return {.n = *n, .records_before = 1, .phylip = true, .triangle = width_of(preview[1]) <= 2};
  }
  for (std::size_t row = 0; row + 1 < preview.size(); ++row) {
    // A faulty first cell is left for the parser to name.
    const auto diagonal_at = [&](std::size_t field) {
      const bool faulty = row > 0 && field < preview[row].size() && !reader.numbers().parse(preview[row][field]) &&
                          is_zero(row + 2, field + 2);
      return (is_zero(row, field) || faulty) && is_zero(row + 1, field + 1);
    };
    const bool labelled = diagonal_at(1) && !preview[row][0].empty();
    if (!labelled && !(is_zero(row, 0) && diagonal_at(0))) continue;
    Layout layout{.n = width_of(preview[row]) - (labelled ? 1 : 0), .records_before = row, .row_labels = labelled};
    if (row > 0 && width_of(preview[row - 1]) >= layout.n) {
      const auto end = preview[row - 1].begin() + static_cast<std::ptrdiff_t>(width_of(preview[row - 1]));
      layout.column_labels.assign(end - static_cast<std::ptrdiff_t>(layout.n), end);
    }
    return layout;
  }
  throw Error(
      "{}: this is no distance matrix, as its first rows have no diagonal of zeros. Give a square matrix with "
      "rows and columns in one order, or give proportions with --composition.",
      reader.name());
}

class MatrixParser {
 public:
  explicit MatrixParser(const std::filesystem::path& path) : reader_(path), layout_(layout_of(reader_)), n_(layout_.n) {
    if (n_ > kMostAnalysedSamples) {
      throw Error("{}: {} samples are beyond the limit of {}. Take a subset.", reader_.name(), n_,
                  kMostAnalysedSamples);
    }
  }

  [[nodiscard]] std::size_t size() const { return n_; }

  DistanceFile read(std::vector<std::size_t> rows, const std::filesystem::path& ids_file) {
    held_ = std::move(rows);
    place_of_row_.assign(n_, kNotHeld);
    for (std::size_t place = 0; place < held_.size(); ++place) place_of_row_.at(held_[place]) = place;
    read_rows();
    DistanceFile matrix;
    if (!layout_.row_labels) labels_ = layout_.column_labels;
    for (const std::string& label : labels_) matrix.ids.push_back({"", label});
    if (labels_.empty()) {
      if (ids_file.empty())
        throw Error("{}: the matrix has no labels. List its samples with --distance-ids.", reader_.name());
      matrix.ids = read_sample_list(ids_file);
      if (matrix.ids.size() != n_) {
        throw Error("{}: {} IDs, but {} has {} rows. List one ID for each row.", ids_file.string(), matrix.ids.size(),
                    reader_.name(), n_);
      }
      std::ranges::transform(matrix.ids, std::back_inserter(labels_), &SampleId::label);
    }
    check_column_order();
    symmetrise();
    matrix.values = std::move(values_);
    return matrix;
  }

 private:
  static constexpr std::size_t kNotHeld = std::string::npos;

  struct Row {
    std::size_t line;
    std::string text;
  };

  // Text comes in batches, whose rows are parsed side by side.
  void read_rows() {
    constexpr std::size_t kBatchBytes = std::size_t{8} << 20;
    std::string_view text;
    for (std::size_t i = 0; i < layout_.records_before; ++i) static_cast<void>(reader_.next_text(text));
    std::vector<Row> batch;
    std::size_t bytes = 0;
    while (reader_.next_text(text)) {
      if (layout_.phylip && !batch.empty() && text.starts_with(' ')) {  // a row that goes on
        batch.back().text += text;
        continue;
      }
      if (bytes > kBatchBytes) {
        parse_batch(batch);
        bytes = 0;
      }
      batch.push_back({reader_.line_number(), std::string(text)});
      bytes += text.size();
    }
    if (n_rows_ + batch.size() < n_) fail_on_shape(fmt::format("{} rows", n_rows_ + batch.size()));
    parse_batch(batch);
  }

  void parse_batch(std::vector<Row>& batch) {
    const std::size_t first = n_rows_;
    n_rows_ += batch.size();
    if (n_rows_ > n_) fail_on_shape(fmt::format("more rows, from line {}", batch[n_ - first].line));
    if (first == 0) {  // by now the file has all its rows, or megabytes of them
      require_memory(static_cast<double>(sizeof(double) * held_.size() * n_), reader_.name());
      values_.reserve(held_.size() * n_);
      prefer_huge_pages(values_.data(), sizeof(double) * held_.size() * n_);
      values_.resize(held_.size() * n_);
    }
    labels_.resize(n_rows_);
    decimals_.resize(n_rows_);
    parallel_for(std::ssize(batch), [&](std::ptrdiff_t i) { parse_row(batch[i], first + i); });
    batch.clear();
  }

  void parse_row(const Row& row, std::size_t i) {
    constexpr std::size_t kLabelAndMore = 256;
    const std::size_t place = place_of_row_[i];
    Fields fields;
    // A triangle has part of each row in the rows below it.
    const bool label_alone = place == kNotHeld && (!layout_.triangle || held_.empty());
    if (label_alone && fields.split(std::string_view(row.text).substr(0, kLabelAndMore), reader_.separator()) &&
        fields.size() > 1) {
      if (layout_.row_labels) labels_[i] = fields[0];
      return;
    }
    fields.split(row.text, reader_.separator());
    const std::size_t skip = layout_.row_labels ? 1 : 0;
    const std::size_t count = layout_.triangle ? i : n_;
    if (fields.size() < skip + count || width_of(fields) > skip + std::min(count + 1, n_)) {
      fail_on_shape(fmt::format("{} values in line {}", fields.size() - std::min(skip, fields.size()), row.line));
    }
    if (layout_.row_labels) labels_[i] = fields[0];
    for (std::size_t j = 0; j < count; ++j) {
      const std::size_t mirror = layout_.triangle ? place_of_row_[j] : kNotHeld;
      if (place == kNotHeld && mirror == kNotHeld) continue;
      const std::string_view cell = fields[skip + j];
      const auto value = reader_.numbers().parse(cell);
      if (!value || *value < -1e-9) {
        throw Error("{}, line {}, row {}, column {}: {}", reader_.name(), row.line,
                    layout_.row_labels ? in_quotes(labels_[i]) : std::to_string(i + 1),
                    layout_.column_labels.empty() ? std::to_string(j + 1) : in_quotes(layout_.column_labels[j]),
                    value || is_missing(cell)
                        ? in_quotes(cell) + " is no distance. Recompute the matrix, or remove the sample from it."
                        : reader_.numbers().complaint(cell));
      }
      if (place != kNotHeld) values_[place * n_ + j] = std::max(*value, 0.0);
      if (mirror != kNotHeld) values_[mirror * n_ + i] = std::max(*value, 0.0);
      decimals_[i] = std::max(decimals_[i], cell.size() - std::min(cell.find_first_of(".,"), cell.size() - 1) - 1);
    }
  }

  [[noreturn]] void fail_on_shape(const std::string& found) const {
    throw Error(
        "{}: a matrix of {} samples was expected, but it has {}. Check that it is square and whole; proportions go "
        "with --composition.",
        reader_.name(), n_, found);
  }

  // R rewrites column names (X007, TCGA.A1), so they count only where they are the row names in another order.
  void check_column_order() const {
    std::map<std::string_view, std::size_t> row_of;
    for (std::size_t i = 0; i < n_; ++i) row_of.emplace(labels_[i], i);
    const auto& columns = layout_.column_labels;
    if (!std::ranges::all_of(columns, [&](const std::string& label) { return row_of.contains(label); })) return;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (columns[j] == labels_[j]) continue;
      throw Error("{}: column {} is {}, but row {} is {}. Put rows and columns in one order.", reader_.name(), j + 1,
                  in_quotes(columns[j]), j + 1, in_quotes(labels_[j]));
    }
  }

  // Rounding is a unit in the fifth significant digit of the largest value, or in the last of three or more decimals.
  void symmetrise() {
    constexpr std::size_t kTile = 64;
    if (held_.empty()) return;
    const std::size_t decimals = std::ranges::max(decimals_);
    const double rounding =
        std::max(2e-5 * std::ranges::max(values_), decimals < 3 ? 0 : 1.01 * std::pow(0.1, decimals));
    parallel_for(static_cast<std::ptrdiff_t>((held_.size() + kTile - 1) / kTile), [&](std::ptrdiff_t tile) {
      const std::size_t end = std::min(held_.size(), (tile + 1) * kTile);
      for (std::size_t b = 0; b < end; ++b) {
        for (std::size_t a = std::max(b, tile * kTile); a < end; ++a) {
          const std::size_t i = held_[a];
          const std::size_t j = held_[b];
          double& lower = values_[a * n_ + j];
          double& upper = values_[b * n_ + i];
          if (i == j && lower > rounding) {
            throw Error("{}: the distance of {} from itself is {}, not 0. Check that these are distances.",
                        reader_.name(), in_quotes(labels_[i]), lower);
          }
          if (std::abs(lower - upper) > rounding) {
            throw Error("{}: the matrix is asymmetric: row {}, column {} is {}, but the reverse is {}. Recompute it.",
                        reader_.name(), in_quotes(labels_[i]), in_quotes(labels_[j]), lower, upper);
          }
          lower = upper = i == j ? 0 : (lower + upper) / 2;
        }
      }
    });
  }

  RecordReader reader_;
  Layout layout_;
  std::size_t n_;
  std::size_t n_rows_ = 0;
  std::vector<std::size_t> held_;
  std::vector<std::size_t> place_of_row_;
  std::vector<double> values_;
  std::vector<std::string> labels_;
  std::vector<std::size_t> decimals_;  // the most in each row
};

}  // namespace

DistanceFile read_distance_file(const std::filesystem::path& path, const std::filesystem::path& ids_file) {
  constexpr std::size_t kLargestHeld = 2000;
  MatrixParser parser(path);
  std::vector<std::size_t> rows(parser.size() <= kLargestHeld || is_pipe(path) ? parser.size() : 0);
  std::iota(rows.begin(), rows.end(), 0);
  return parser.read(std::move(rows), ids_file);
}

DistanceFile read_distance_rows(const std::filesystem::path& path, const std::filesystem::path& ids_file,
                                const std::vector<std::size_t>& rows) {
  return MatrixParser(path).read(rows, ids_file);
}

void write_distance_file(const std::filesystem::path& path, const std::vector<SampleId>& ids,
                         std::span<const double> values) {
  constexpr std::size_t kRowsAtOnce = 64;
  const std::size_t n = ids.size();
  OutputFile file(path);
  file.remove_abandoned_attempts();
  std::string header = "sample";
  for (const SampleId& id : ids) header += '\t' + as_cell(id.label());
  file.write(header + '\n');
  for (std::size_t first = 0; first < n; first += kRowsAtOnce) {
    std::vector<RowWriter> rows(std::min(kRowsAtOnce, n - first));
    parallel_for(std::ssize(rows), [&](std::ptrdiff_t i) {
      rows[i].text(ids[first + i].label());
      for (const double value : values.subspan((first + i) * n, n)) rows[i].number<12>(value);
      rows[i].end_row();
    });
    for (const RowWriter& row : rows) file.write(row.view());
  }
  file.commit();
}

}  // namespace composcan::io
