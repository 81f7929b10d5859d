#include "stats/batches/sample_space.h"

#include <algorithm>

#include "stats/design.h"
#include "stats/linear_algebra.h"

namespace composcan::stats {

SampleSpace::SampleSpace(const Matrix& orthonormal_basis, bool for_carriers)
    : basis(orthonormal_basis),
      n(basis.rows()),
      n_padded(padded(n)),
      by_carriers(for_carriers),
      guard_basis(basis.cast<float>()),
      packed_basis(basis) {}

void SampleSpace::set_ancestry(const Matrix& axes) {
  if (axes.cols() == 0) return;
  guard_basis = orthonormal_basis(side_by_side(basis, axes)).cast<float>();
}

void SampleSpace::set_traits(const Matrix& directions, const std::vector<Index>& with_gaps) {
  width = round_up(directions.cols(), kPanel);
  if (!by_carriers) {
    traits = PackedColumns(directions);
    return;
  }
  std::vector<const double*> columns;
  for (Index k = 1; k < basis.cols(); ++k) columns.push_back(basis.col(k).data());
  column_of_trait.resize(directions.cols());
  std::size_t n_squared = 0;
  for (const bool squared : {true, false}) {
    for (Index k = 0; k < directions.cols(); ++k) {
      if ((std::ranges::count(with_gaps, k) > 0) != squared) continue;
      column_of_trait[k] = std::ssize(columns);
      columns.push_back(directions.col(k).data());
    }
    if (squared) n_squared = columns.size();
  }
  table.emplace(columns, n, n_squared);
  const Matrix covariates = basis.rightCols(basis.cols() - 1);
  basis_triples = weighted_grams(covariates, covariates);
}

void SampleSpace::set_covariance(const Covariance& covariance, const Steps& steps) {
  Steps distinct = steps;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (const Index step : steps) information_of_trait.push_back(std::ranges::find(distinct, step) - distinct.begin());
  information = covariance.lane_information(distinct);
  related = covariance.related();
  related_basis = PackedColumns(basis(related, Eigen::lastN(basis.cols() - 1)));
}

FittedVariances SampleSpace::even_variances() const {
  const Vector ones = Vector::Ones(basis.rows());
  if (by_carriers) return {.coefficients = cross_product(basis, ones).cast<float>()};
  return {.by_sample = ones.cast<float>()};
}

VarianceWeights::VarianceWeights(const Matrix& columns, const SampleSpace& space)
    : by_carriers_(space.by_carriers),
      columns_((by_carriers_ && columns.cols() > 0 ? cross_product(space.basis, columns) : columns).cast<float>()) {}

const std::vector<Comparator>& SampleSpace::network() const {
  std::call_once(has_network_, [this] { network_ = sorting_network(n); });
  return network_;
}

}  // namespace composcan::stats
