#include "io/compositions/column_relations.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace composcan::io {
namespace {

using Numbers = std::vector<double>;
using Columns = ColumnRelations::Columns;

// A total is often measured apart from its parts, or rounded to three digits.
constexpr double kTolerance = 0.02;

double sum(const Numbers& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double quantile(Numbers values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

double spread(const Numbers& values) { return quantile(values, 0.9) - quantile(values, 0.1); }

double step_of(const Numbers& values) {
  for (int decimals = 0; decimals <= 6; ++decimals) {
    const double scale = std::pow(10, decimals);
    if (std::ranges::all_of(
            values, [scale](double value) { return std::abs(value * scale - std::round(value * scale)) < 1e-6; }))
      return 1 / scale;
  }
  return 1e-9;
}

// The cross-products of the columns. Values are divided by their row's sum, so that the size of a sample does not make
// all columns alike. `centring` is the part of each column's mean that is subtracted.
std::vector<Numbers> products_of(std::vector<Numbers> columns, const Numbers& sums, double centring) {
  std::vector<Numbers> products(columns.size(), Numbers(columns.size()));
  for (std::size_t j = 0; j < columns.size(); ++j) {
    std::ranges::transform(columns[j], sums, columns[j].begin(), std::divides());
    const double mean = sum(columns[j]) / static_cast<double>(sums.size());
    for (double& value : columns[j]) value -= centring * mean;
    for (std::size_t k = 0; k <= j; ++k)
      products[j][k] = products[k][j] =
          std::inner_product(columns[j].begin(), columns[j].end(), columns[k].begin(), 0.0);
  }
  return products;
}

// Least squares with weights from 0 to 1, by coordinate descent. The parts of a sum get weights near 1.
Columns likely_parts(std::size_t total, const Columns& candidates, const std::vector<Numbers>& products) {
  constexpr int kSweeps = 100;
  Numbers weights(products.size());
  Numbers unexplained = products[total];
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const std::size_t k : candidates) {
      if (products[k][k] <= 0) continue;
      const double change = std::clamp(weights[k] + unexplained[k] / products[k][k], 0.0, 1.0) - weights[k];
      if (change == 0) continue;
      weights[k] += change;
      for (const std::size_t other : candidates) unexplained[other] -= change * products[k][other];
    }
  }
  Columns parts;
  std::ranges::copy_if(candidates, std::back_inserter(parts), [&](std::size_t k) { return weights[k] > 0.5; });
  return parts;
}

}  // namespace

ColumnRelations::ColumnRelations(const CompositionFile& composition) : columns_(composition.cell_types.size()) {
  constexpr std::size_t kMostRows = 256;
  const std::size_t n = composition.ids.size();
  const std::size_t stride = (n + kMostRows - 1) / kMostRows;
  Numbers all_sums = composition.row_sums();
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < n; ++row) {
    if (!(all_sums[row] > 0) || (!rows.empty() && row / stride == rows.back() / stride)) continue;
    rows.push_back(row);
    sums_.push_back(all_sums[row]);
  }
  for (std::size_t type = 0; type < columns_.size(); ++type) {
    for (const std::size_t row : rows) columns_[type].push_back(composition.values[type * n + row]);
    steps_.push_back(step_of(columns_[type]));
  }
}

Numbers ColumnRelations::sum_of(const Columns& columns) const {
  Numbers sums(n_rows());
  for (const std::size_t k : columns) std::ranges::transform(sums, columns_[k], sums.begin(), std::plus());
  return sums;
}

bool ColumnRelations::is_closed(double tolerance) const {
  return std::ranges::any_of(Numbers{1, 100}, [&](double total) {
    return mostly([&](std::size_t row) { return std::abs(sums_[row] / total - 1) < tolerance; });
  });
}

std::optional<ColumnRelations::Surplus> ColumnRelations::surplus() const {
  constexpr std::size_t kMostAtOneEnd = 30;
  const std::size_t q = columns_.size();
  if (n_rows() == 0 || is_closed(1e-3)) return std::nullopt;
  std::vector<Columns> suspects;
  for (std::size_t type = 0; type < q && q > 2; ++type) suspects.push_back({type});
  for (std::size_t count = 2; count <= 2 * kMostAtOneEnd && count + 2 <= q; ++count) {
    for (std::size_t before = 0; before <= count; ++before) {
      Columns& ends = suspects.emplace_back();
      for (std::size_t k = 0; k < count; ++k) ends.push_back(k < before ? k : q - count + k);
    }
  }
  for (std::size_t pair = 0; pair < q * q && q > 3 && q <= kMostAtOneEnd && n_rows() >= kFewestRows; ++pair) {
    if (pair / q >= pair % q) continue;
    Columns& others = suspects.emplace_back();
    for (std::size_t k = 0; k < q; ++k) {
      if (k != pair / q && k != pair % q) others.push_back(k);
    }
  }
  for (const double total : {1.0, 100.0}) {
    Numbers misfits;
    for (const double row_sum : sums_) misfits.push_back(std::abs(row_sum / total - 1));
    // Among many steady columns, some run sums to about 100 by chance.
    const double tolerance =
        std::min({kTolerance, quantile(misfits, 0.9) / 10, std::max(1e-3, spread(sums_) / total / 10)});
    for (const Columns& columns : suspects) {
      const auto closes = [&](std::size_t row) {
        double rest = sums_[row];
        for (const std::size_t k : columns) rest -= columns_[k][row];
        return std::abs(rest / total - 1) < tolerance;
      };
      if (mostly(closes)) return Surplus{columns, total};
    }
  }
  return std::nullopt;
}

std::optional<ColumnRelations::Total> ColumnRelations::subtotal(std::size_t column, const Columns& parts) const {
  const Numbers parts_sum = sum_of(parts);
  double squared_steps = steps_[column] * steps_[column];
  for (const std::size_t k : parts) squared_steps += steps_[k] * steps_[k];
  const double usual_sum = sum(sums_) / static_cast<double>(n_rows());
  Numbers wholes, shares, rests, misfits, filled, excesses;  // the first four as shares of a row
  for (std::size_t row = 0; row < n_rows(); ++row) {
    const double whole = columns_[column][row];
    if (whole == 0 && parts_sum[row] == 0) continue;
    const double slack = kTolerance * whole + std::min(0.75 * std::sqrt(squared_steps), whole / 20);
    wholes.push_back(whole / usual_sum);
    shares.push_back(whole / sums_[row]);
    rests.push_back((whole - parts_sum[row]) / sums_[row]);
    misfits.push_back(std::abs(rests.back()));
    filled.push_back(parts_sum[row] / (whole + slack));
    excesses.push_back(std::abs(whole - parts_sum[row]) - slack);
  }
  if (parts.empty() || shares.size() < kFewestRows) return std::nullopt;
  // Steady or coarse columns fit many sums. A row falls in a band by chance about as often as the band is narrower than
  // the column's own spread, and there are about q^(parts + 1) sums to try. `margin` is the logarithm of the odds that
  // are demanded beyond that.
  const auto is_beyond_chance = [&](double band, double margin) {
    const double chance = std::max(band, steps_[column] / usual_sum) / std::min(spread(wholes), spread(shares));
    return chance < 0.5 && 0.8 * static_cast<double>(shares.size()) * -std::log(chance) >
                               static_cast<double>(parts.size() + 1) * std::log(columns_.size()) + margin;
  };
  const bool fits = parts.size() == 1 ? quantile(misfits, 1) == 0 : quantile(excesses, 0.9) <= 0;
  if (fits && is_beyond_chance(2 * quantile(misfits, 0.9), 10)) return Total{column, parts, true};
  // An exact sum is left out, but a parent with unlisted subsets is only put to the user, so weaker evidence will do.
  // Rows that sum to 1 or 100 speak against a parent.
  const bool holds_parts = parts.size() > 1 && quantile(filled, 0.98) <= 1 && quantile(filled, 0.5) > 0.7;
  if (holds_parts && is_beyond_chance(spread(rests), is_closed() ? 10 : 3)) return Total{column, parts, false};
  return std::nullopt;
}

// `columns` ascend by size.
std::optional<ColumnRelations::Total> ColumnRelations::grand_total(Columns columns) const {
  if (columns.size() < 3) return std::nullopt;
  const std::size_t largest = columns.back();
  columns.pop_back();
  const Numbers parts_sum = sum_of(columns);
  const auto fills = [&](double least, double most) {
    return mostly([&](std::size_t row) {
      return parts_sum[row] >= least * columns_[largest][row] && parts_sum[row] <= most * columns_[largest][row];
    });
  };
  const double tolerance = n_rows() < kFewestRows ? 1e-3 : 1.5 * kTolerance;
  if (fills(1 - tolerance, 1 + tolerance)) return Total{largest, columns, true};
  constexpr std::size_t kFewestRowsForParent = 15;
  if (n_rows() >= kFewestRowsForParent && !is_closed() && fills(0.8, 1 + tolerance))
    return Total{largest, columns, false};
  return std::nullopt;
}

// From the smallest column up, so that a total of subtotals is found among their parts.
std::vector<ColumnRelations::Total> ColumnRelations::totals() const {
  Numbers sizes;
  for (const Numbers& values : columns_) sizes.push_back(sum(values));
  Columns by_size(columns_.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, {}, [&](std::size_t k) { return sizes[k]; });
  const bool of_subsets = columns_.size() <= kMostColumns && columns_.size() > 2 && n_rows() >= kFewestRows;
  // A total of nearly all columns has a steady share of its row, so only a fit that keeps part of the means finds it.
  // A parent with unlisted subsets needs the fit without the means.
  std::vector<std::vector<Numbers>> fits;
  if (of_subsets) fits = {products_of(columns_, sums_, 0.8), products_of(columns_, sums_, 1)};
  std::vector<Total> totals;
  Columns leaves;
  for (const std::size_t column : by_size) {
    const auto fits_inside = [&](std::size_t k) {
      return mostly([&](std::size_t row) {
        return columns_[k][row] <= (1 + kTolerance) * columns_[column][row] + steps_[column];
      });
    };
    Columns candidates;
    if (of_subsets) std::ranges::copy_if(leaves, std::back_inserter(candidates), fits_inside);
    std::optional<Total> total;
    Columns parts;
    for (const std::vector<Numbers>& products : fits) {
      if (total && total->exact) break;
      parts = likely_parts(column, candidates, products);
      if (auto found = subtotal(column, parts)) total = std::move(found);
    }
    // With few rows, the fit often puts an unrelated column in place of the unlisted subsets.
    constexpr std::size_t kMostPartsRetried = 12;
    for (std::size_t k = 0; !total && k < parts.size() && parts.size() > 2 && parts.size() <= kMostPartsRetried; ++k) {
      Columns fewer = parts;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(k));
      total = subtotal(column, fewer);
    }
    total ? totals.push_back(*total) : leaves.push_back(column);
  }
  if (const auto total = grand_total(leaves)) totals.push_back(*total);
  return totals;
}

std::optional<ColumnRelations::Ratio> ColumnRelations::ratio() const {
  const std::size_t q = columns_.size();
  if (q > kMostColumns / 2 || n_rows() < kFewestRows) return std::nullopt;
  // a / b = c is also a / c = b. What is derived usually stands last.
  for (std::size_t c = q; c-- > 0;) {
    const double most_misfit = spread(columns_[c]) / 10;
    for (std::size_t pair = 0; pair < q * q; ++pair) {
      const std::size_t a = pair / q;
      const std::size_t b = pair % q;
      if (a == b || a == c || b == c) continue;
      for (const double scale : {1.0, 100.0}) {
        const auto fits = [&](std::size_t row) {
          const double misfit = std::abs(scale * columns_[a][row] / columns_[b][row] - columns_[c][row]);
          return columns_[c][row] > 0 && misfit < std::min(most_misfit, kTolerance * columns_[c][row] + steps_[c] / 2);
        };
        if (mostly(fits)) return Ratio{c, a, b};
      }
    }
  }
  return std::nullopt;
}

bool ColumnRelations::are_shares_of(const Columns& shares, const Columns& amounts) const {
  const Numbers share_sums = sum_of(shares);
  const Numbers amount_sums = sum_of(amounts);
  return mostly([&](std::size_t row) {
    const double total = share_sums[row] < 10 ? 1 : 100;
    double misfit = 0;
    for (std::size_t k = 0; k < shares.size(); ++k)
      misfit += std::abs(columns_[shares[k]][row] / total - columns_[amounts[k]][row] / amount_sums[row]);
    return misfit < kTolerance;
  });
}

}  // namespace composcan::io
