#include "stats/traits/lineage_traits.h"

#include <algorithm>

#include "stats/linear_algebra.h"
#include "stats/normal_scores.h"

namespace composcan::stats {
namespace {

constexpr std::size_t kMostLineages = 512;

// In their given order.
std::vector<Index> most_prevalent(std::vector<Index> columns, const Vector& prevalence, std::size_t most) {
  std::ranges::stable_sort(columns, std::greater(), [&](Index k) { return prevalence[k]; });
  columns.resize(std::min(columns.size(), most));
  std::ranges::sort(columns);
  return columns;
}

}  // namespace

std::vector<Index> distinct_columns(const Matrix& scores) {
  constexpr double kLargestCorrelation = 0.98;
  if (scores.cols() == 0) return {};
  const Matrix unit = (scores.rowwise() - scores.colwise().mean()).colwise().normalized();
  const Matrix correlations = parallel_product(unit.transpose(), unit);
  std::vector<Index> kept;
  for (Index k = 0; k < scores.cols(); ++k) {
    if (std::ranges::none_of(kept, [&](Index j) { return std::abs(correlations(j, k)) > kLargestCorrelation; }))
      kept.push_back(k);
  }
  return kept;
}

LineageTraits lineage_traits(const NamedColumns& shares) {
  const Matrix& p = shares.values;
  const Vector prevalence = (p.array() > 0).cast<double>().colwise().sum();
  std::vector<Index> usable;
  for (Index k = 0; k < p.cols(); ++k) {
    const bool varies = static_cast<float>(p.col(k).minCoeff()) < static_cast<float>(p.col(k).maxCoeff());
    if (varies && 5 * prevalence[k] >= static_cast<double>(p.rows())) usable.push_back(k);
  }
  // Comparing all pairs of a tree with tens of thousands of nodes would take longer than the scan.
  usable = most_prevalent(std::move(usable), prevalence, 8 * kMostLineages);
  const Matrix scores = normal_scores(p(Eigen::all, usable));
  const std::vector<Index> distinct = distinct_columns(scores);
  std::vector<Index> repeats;
  for (Index k = 0; k < scores.cols(); ++k) {
    if (!std::ranges::binary_search(distinct, k)) repeats.push_back(k);
  }
  std::vector<Index> chosen = most_prevalent(distinct, prevalence(usable), kMostLineages);
  LineageTraits traits;
  traits.n_tested = std::ssize(chosen);
  std::ranges::copy(most_prevalent(repeats, prevalence(usable), kMostLineages - chosen.size()),
                    std::back_inserter(chosen));
  traits.values = scores(Eigen::all, chosen);
  for (const Index k : chosen) traits.names.push_back(shares.names[traits.sources.emplace_back(usable[k])]);
  return traits;
}

}  // namespace composcan::stats
