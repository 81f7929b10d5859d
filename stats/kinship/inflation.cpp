#include "stats/kinship/inflation.h"

#include <algorithm>

#include "stats/centring.h"
#include "stats/quantiles.h"

namespace composcan::stats {
namespace {

// Statistics of the form |Y' r|^2 / r' r, each with its columns Y.
struct Statistics {
  struct One {
    std::string name;
    Index first, count;
    bool is_one_of_many;  // lineages, which are held to a stricter bar as there are so many

    [[nodiscard]] double tolerated() const { return is_one_of_many ? 1.05 : kToleratedInflation; }
  };

  explicit Statistics(const Traits& traits) : columns(traits.basis().rows(), 0) {
    const Phenotypes& phenotypes = traits.phenotypes();
    for (std::size_t source = 0; source < phenotypes.distances.sources().size(); ++source) {
      add("the kernel test", traits.tested_axes(source));
      add("the spread test", unit_residuals(traits.spread(source), traits.basis()).first);
    }
    add(phenotypes.survival ? "the survival test" : "the profile test", traits.profile().columns());
    if (phenotypes.lineages.n_tested == 0) return;
    const Matrix& lineages = traits.profile().unit_inputs;
    add("the lineages test", lineages);
    const Index first = columns.cols() - lineages.cols();
    for (Index k = 0; k < lineages.cols() && lineages.cols() > 1; ++k) {
      if (lineages.col(k).squaredNorm() > 0) list.push_back({phenotypes.lineages.names[k], first + k, 1, true});
    }
  }

  void add(std::string name, const Matrix& y) {
    if (!(y.squaredNorm() > 0)) return;
    list.push_back({std::move(name), columns.cols(), y.cols(), false});
    append_columns(columns, y);
    squares = column_squares(columns);
  }

  // From a value for each column, which is |Y_k|^2 under the null.
  [[nodiscard]] double ratio(const One& one, const Vector& of_columns) const {
    return of_columns.segment(one.first, one.count).sum() / squares.segment(one.first, one.count).sum();
  }

  Matrix columns;
  Vector squares;
  std::vector<One> list;
};

// Columns w for which (w' r)^2 / r' r is about the mixed model's (y' V^-1 r)^2 y' y / (y' V^-1 y  r' V^-1 r). The mean
// of r' V^-1 r / r' r comes from some of the variants.
Matrix under_model(const Matrix& columns, const Covariance& covariance, const Panel& panel, const Matrix& basis) {
  constexpr Index kVariants = 256;
  std::vector<Index> some(kVariants);
  for (Index k = 0; k < kVariants; ++k) some[k] = k * panel.size() / kVariants;
  const Matrix r = unit_residuals(panel.standardised(some, 0, panel.n_samples()).cast<double>(), basis).first;
  const Vector mean_information = row_totals(covariance.information(r)) / r.squaredNorm();
  const Steps steps = covariance.fit(columns);
  Matrix solved = covariance.solve(columns, steps);
  for (Index k = 0; k < solved.cols(); ++k) {
    const double expected = columns.col(k).dot(solved.col(k)) * mean_information[steps[k]];
    solved.col(k) *= columns.col(k).norm() / std::sqrt(std::max(expected, 1e-300));
  }
  return residuals_of(solved, basis);
}

struct StretchSums {
  Vector squares;  // for each column, the sum over variants of (Y_k' r)^2 / r' r, times the degrees of freedom
  double count = 0;
};

std::vector<StretchSums> sum_statistics(const Panel& panel, const Matrix& columns, const Matrix& basis) {
  const Eigen::MatrixXf both = side_by_side(columns, basis).cast<float>();
  const Matrix products = panel.loadings(panel.variants_of(), both).cast<double>();
  const Vector explained = row_squares(products.middleCols(columns.cols(), basis.cols()));
  Vector weights(products.rows());
  for (Index v = 0; v < weights.size(); ++v) {
    const double before = products(v, products.cols() - 1);
    const double after = before - explained[v];
    weights[v] = after > 1e-3 * before ? static_cast<double>(basis.rows() - basis.cols()) / after : 0;
  }
  std::vector<StretchSums> sums;
  for (const std::vector<Index>& own : panel.stretches()) {
    const Matrix squares = select_rows(products.leftCols(columns.cols()), own).cwiseAbs2();
    const auto n_weighted = std::ranges::count_if(own, [&](Index v) { return weights[v] > 0; });
    sums.push_back({cross_product(squares, select_entries(weights, own)), static_cast<double>(n_weighted)});
  }
  return sums;
}

// The standard error is the jackknife's over stretches, so that one true locus, however strong, does not count.
std::pair<double, double> mean_and_error(const Vector& sums, const Vector& counts) {
  const Eigen::ArrayXd without_each = (sums.sum() - sums.array()) / (counts.sum() - counts.array());
  const auto n = static_cast<double>(sums.size());
  return {sums.sum() / counts.sum(), std::sqrt((without_each - without_each.mean()).square().sum() * (n - 1) / n)};
}

// The stretches without those that lie far above their median. A true locus would else hide the rest's inflation
// behind its standard error.
std::vector<Index> ordinary_stretches(const Eigen::ArrayXd& means) {
  constexpr double kMedianDeviations = 8;
  const auto median = [](const Eigen::ArrayXd& values) { return quantile({values.begin(), values.end()}, 0.5); };
  const double bar = median(means) + kMedianDeviations * median((means - median(means)).abs());
  return indices_where(means.size(), [&](Index c) { return !(means[c] > bar); });
}

}  // namespace

std::optional<Inflation> seen_inflation(const Traits& traits, const Panel& panel, double false_alarms,
                                        const Covariance& covariance) {
  const Statistics statistics(traits);
  if (statistics.list.empty()) return std::nullopt;
  const std::vector<StretchSums> sums = sum_statistics(
      panel,
      covariance.is_mixed() ? under_model(statistics.columns, covariance, panel, traits.basis()) : statistics.columns,
      traits.basis());
  Vector counts(std::ssize(sums));
  for (Index c = 0; c < counts.size(); ++c) counts[c] = sums[c].count;
  std::optional<Inflation> largest;
  for (const Statistics::One& one : statistics.list) {
    const auto n_alike =
        static_cast<double>(std::ranges::count(statistics.list, one.is_one_of_many, &Statistics::One::is_one_of_many));
    Vector totals(counts.size());
    for (Index c = 0; c < totals.size(); ++c) totals[c] = statistics.ratio(one, sums[c].squares);
    const std::vector<Index> kept = ordinary_stretches(totals.array() / counts.array().max(1));
    const auto [seen, error] = mean_and_error(select_entries(totals, kept), select_entries(counts, kept));
    const auto degrees = static_cast<double>(kept.size() - 1);
    if (seen > (largest ? std::max(largest->factor, one.tolerated()) : one.tolerated()) &&
        seen - 1 > error * student_quantile(degrees, false_alarms / n_alike))
      largest = {one.name, seen};
  }
  return largest;
}

std::optional<Inflation> predicted_inflation(const Traits& traits, const std::vector<ClosePair>& pairs) {
  if (pairs.empty()) return std::nullopt;
  const Statistics statistics(traits);
  // A pair's genotypes correlate by twice its kinship, and the pair counts in both orders.
  Vector from_pairs = Vector::Zero(statistics.columns.cols());
  for (const ClosePair& pair : pairs)
    from_pairs +=
        4 * pair.kinship * statistics.columns.row(pair.first).cwiseProduct(statistics.columns.row(pair.second));
  std::optional<Inflation> largest;
  for (const Statistics::One& one : statistics.list) {
    const double factor = 1 + statistics.ratio(one, from_pairs);
    if (factor > one.tolerated() && (!largest || factor > largest->factor)) largest = {one.name, factor};
  }
  return largest;
}

}  // namespace composcan::stats
