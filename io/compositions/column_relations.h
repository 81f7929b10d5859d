#pragma once

// Sums and ratios among a table's columns. They are sought in a few hundred rows, so the cost is linear in the table.

#include <optional>

#include "io/compositions/composition_file.h"

namespace composcan::io {

class ColumnRelations {
 public:
  using Columns = std::vector<std::size_t>;

  // Fewer rows than this fit a relation by chance.
  static constexpr std::size_t kFewestRows = 10;
  // In a table with more columns, only relations of all of them are sought.
  static constexpr std::size_t kMostColumns = 128;

  // Takes rows that have every value, evenly spread over the table.
  explicit ColumnRelations(const CompositionFile& composition);

  [[nodiscard]] std::size_t n_rows() const { return sums_.size(); }
  [[nodiscard]] const std::vector<double>& column(std::size_t type) const { return columns_[type]; }
  [[nodiscard]] const std::vector<double>& sums() const { return sums_; }

  // Whether the test holds in nine rows of ten. Real tables have outliers.
  template <class Test>
  [[nodiscard]] bool mostly(Test holds) const {
    std::size_t failures = 0;
    for (std::size_t row = 0; row < n_rows() && 10 * failures <= n_rows(); ++row) failures += holds(row) ? 0 : 1;
    return n_rows() > 0 && 10 * failures <= n_rows();
  }

  // Whether the rows sum to 1 or to 100, to this relative tolerance.
  [[nodiscard]] bool is_closed(double tolerance = 0.02) const;

  // Columns without which the rows sum to `total`: one, those around a run of columns, or all but two.
  struct Surplus {
    Columns columns;
    double total;
  };
  [[nodiscard]] std::optional<Surplus> surplus() const;

  // Columns that are the sum of two or more others, or the copy of one. `exact` is false if they hold a little more.
  struct Total {
    std::size_t column;
    Columns parts;
    bool exact;
  };
  [[nodiscard]] std::vector<Total> totals() const;

  // A column that is another divided by a third, or 100 times that.
  struct Ratio {
    std::size_t column, numerator, denominator;
  };
  [[nodiscard]] std::optional<Ratio> ratio() const;

  // Whether each of `shares` is the same of `amounts`, scaled so that they sum to 1 or 100.
  [[nodiscard]] bool are_shares_of(const Columns& shares, const Columns& amounts) const;

 private:
  [[nodiscard]] std::vector<double> sum_of(const Columns& columns) const;
  [[nodiscard]] std::optional<Total> subtotal(std::size_t column, const Columns& parts) const;
  [[nodiscard]] std::optional<Total> grand_total(Columns columns) const;

  std::vector<std::vector<double>> columns_;
  std::vector<double> sums_;
  std::vector<double> steps_;  // to which each column is rounded
};

}  // namespace composcan::io
