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
  guard_basis =
      orthonormal_basis((Matrix(axes.rows(), basis.cols() + axes.cols()) << basis, axes).finished()).cast<float>();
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

void SampleSpace::set_kinship(const KinshipSpace& relatives, const std::vector<Index>& steps) {
  kinship = &relatives;
  std::vector<Index> distinct = steps;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (const Index step : steps) variances_of_trait.push_back(std::ranges::find(distinct, step) - distinct.begin());
  if (!relatives.has_families()) {
    inverse_variances = PackedColumns(relatives.inverse_variances()(Eigen::all, distinct));
    rotation = PackedColumns(relatives.vectors().cast<double>());
    return;
  }
  inverse_variances = PackedColumns(relatives.inverse_variances()(relatives.related(), distinct).array() - 1);
  related_basis = PackedColumns(basis(relatives.related(), Eigen::lastN(basis.cols() - 1)));
}

Eigen::MatrixXf SampleSpace::like_variances(const Matrix& columns) const {
  if (!by_carriers || columns.cols() == 0) return columns.cast<float>();
  return Matrix(basis.transpose() * columns).cast<float>();
}

const std::vector<Comparator>& SampleSpace::network() const {
  std::call_once(has_network_, [this] { network_ = sorting_network(n); });
  return network_;
}

}  // namespace composcan::stats
