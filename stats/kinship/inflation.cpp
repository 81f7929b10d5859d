#include "stats/kinship/inflation.h"

#include <boost/math/distributions/students_t.hpp>

#include "stats/centring.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

// Statistics of the form |Y' r|^2 / r' r, each with its columns Y.
struct Statistics {
  struct One {
    std::string name;
    Index first, count;
    bool is_one_of_many;  // lineages, which are held to a stricter bar as there are so many
  };

  explicit Statistics(const Traits& traits) : columns(traits.basis().rows(), 0) {
    const Phenotypes& phenotypes = traits.phenotypes();
    for (std::size_t source = 0; source < phenotypes.distances.sources().size(); ++source) {
      add("the kernel test", traits.axes(source));
      add("the spread test", unit_residuals(traits.spread(source), traits.basis()).first);
    }
    add("the profile test", traits.profile().columns());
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
    columns.conservativeResize(Eigen::NoChange, columns.cols() + y.cols());
    columns.rightCols(y.cols()) = y;
  }

  // From a value for each column, which is |Y_k|^2 under the null.
  [[nodiscard]] double ratio(const One& one, const Vector& of_columns) const {
    return of_columns.segment(one.first, one.count).sum() / columns.middleCols(one.first, one.count).squaredNorm();
  }

  Matrix columns;
  std::vector<One> list;
};

struct ChromosomeSums {
  Vector squares;  // for each column, the sum over variants of (Y_k' r)^2 / r' r, times the degrees of freedom
  double count = 0;
};

ChromosomeSums sum_statistics(const Panel& panel, const std::string& chromosome, const Matrix& columns,
                              const Matrix& basis) {
  const Eigen::MatrixXf z = panel.standardised(panel.variants_of(chromosome));
  const Eigen::ArrayXf before = z.colwise().squaredNorm();
  const Eigen::ArrayXf after =
      before - (basis.cast<float>().transpose() * z).colwise().squaredNorm().transpose().array();
  const auto degrees = static_cast<float>(basis.rows() - basis.cols());
  const Eigen::VectorXf weights = (after > 1e-3F * before).select(degrees / after, 0);
  const Eigen::MatrixXf products = columns.cast<float>().transpose() * z;
  return {(products.cwiseAbs2() * weights).cast<double>(), static_cast<double>((weights.array() > 0).count())};
}

// The standard error is the jackknife's over chromosomes, so that one true locus, however strong, does not count.
std::pair<double, double> mean_and_error(const Vector& sums, const Vector& counts) {
  const Eigen::ArrayXd without_each = (sums.sum() - sums.array()) / (counts.sum() - counts.array());
  const auto n = static_cast<double>(sums.size());
  return {sums.sum() / counts.sum(), std::sqrt((without_each - without_each.mean()).square().sum() * (n - 1) / n)};
}

}  // namespace

std::optional<Inflation> find_inflation(const Traits& traits, const Panel& panel, const std::vector<ClosePair>& pairs) {
  constexpr double kFalseAlarms = 0.015;  // among the tests, and as many among the single lineages
  const Statistics statistics(traits);
  if (statistics.list.empty()) return std::nullopt;
  const std::vector<std::string> chromosomes = panel.main_chromosomes();
  std::vector<ChromosomeSums> sums(chromosomes.size());
  parallel_for(std::ssize(sums),
               [&](Index c) { sums[c] = sum_statistics(panel, chromosomes[c], statistics.columns, traits.basis()); });
  const Vector counts = Vector::NullaryExpr(std::ssize(sums), [&](Index c) { return sums[c].count; });

  // A pair's genotypes correlate by twice its kinship, and the pair counts in both orders.
  Vector from_pairs = Vector::Zero(statistics.columns.cols());
  for (const ClosePair& pair : pairs)
    from_pairs +=
        4 * pair.kinship * statistics.columns.row(pair.first).cwiseProduct(statistics.columns.row(pair.second));

  const boost::math::students_t student(static_cast<double>(counts.size() - 1));
  std::optional<Inflation> largest;
  for (const Statistics::One& one : statistics.list) {
    const double tolerated = one.is_one_of_many ? 1.05 : 1.02;
    const auto n_alike =
        static_cast<double>(std::ranges::count(statistics.list, one.is_one_of_many, &Statistics::One::is_one_of_many));
    const auto [seen, error] = mean_and_error(
        Vector::NullaryExpr(counts.size(), [&](Index c) { return statistics.ratio(one, sums[c].squares); }), counts);
    const bool is_seen = seen > tolerated && seen - 1 > error * quantile(complement(student, kFalseAlarms / n_alike));
    const double factor = is_seen ? seen : 1 + statistics.ratio(one, from_pairs);
    if (factor > tolerated && (!largest || factor > largest->factor)) largest = {one.name, factor, !is_seen};
  }
  return largest;
}

}  // namespace composcan::stats
