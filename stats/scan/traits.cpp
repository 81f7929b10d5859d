#include "stats/scan/traits.h"

#include <bit>

#include "stats/centring.h"
#include "stats/low_rank.h"
#include "stats/scan/adjusted_distance.h"
#include "stats/scan/screen.h"
#include "support/error.h"

namespace composcan::stats {

Traits::Traits(const Phenotypes& phenotypes, std::vector<Covariate> covariates, Index n_samples, Memo memo)
    : phenotypes_(phenotypes),
      covariates_(std::move(covariates)),
      basis_(orthonormal_basis(design_columns(covariates_, n_samples))),
      memo_(std::move(memo)) {}

template <class Value, class Compute>
const Value& Traits::once(std::map<std::size_t, Value>& known, std::size_t source, Compute compute) const {
  const std::scoped_lock lock(mutex_);
  if (!known.contains(source)) known.emplace(source, compute());
  return known.at(source);
}

void Traits::require_variation(std::size_t source, double size) const {
  if (size > 1e-7 * phenotypes_.distances.sources()[source].matrix.norm()) return;
  throw Error(
      "The distance '{}' does not vary between pairs of samples once the covariates are taken out, so there is "
      "nothing to test. Check the matrix and the covariates.",
      phenotypes_.distances.name_of(source));
}

Matrix Traits::adjusted_distance(std::size_t source) const {
  Matrix adjusted = stats::adjusted_distance(phenotypes_.distances.sources()[source].matrix, covariates_, basis_);
  require_variation(source, adjusted.norm());
  return adjusted;
}

Matrix Traits::kernel(std::size_t source) const {
  Matrix k = gower_matrix(phenotypes_.distances.sources()[source].matrix, basis_);
  const auto degrees = static_cast<double>(basis_.rows() - basis_.cols());
  require_variation(source, std::sqrt(k.squaredNorm() - std::pow(k.trace(), 2) / degrees));
  return k;
}

const Eigensystem& Traits::leading_eigenpairs(std::size_t source, const Matrix& its_kernel) const {
  return once(leading_, source, [&] {
    return KernelScreen::eigenpairs(its_kernel, remembered_eigenpairs(source, "kernel", its_kernel));
  });
}

Matrix Traits::remembered(std::size_t source, const std::string& name, const std::function<Matrix()>& compute) const {
  return memo_ && large() ? memo_(source, name, compute) : compute();
}

PairSums Traits::remembered_sums(std::size_t source, const std::string& name,
                                 const std::function<PairSums()>& compute) const {
  using Numbers = std::array<double, sizeof(PairSums) / sizeof(double)>;
  const Matrix column = remembered(source, name + "-sums", [&]() -> Matrix {
    return Eigen::Vector<double, Numbers().size()>(std::bit_cast<Numbers>(compute()).data());
  });
  Numbers values{};
  std::copy_n(column.data(), values.size(), values.begin());
  return std::bit_cast<PairSums>(values);
}

EigenpairSource Traits::remembered_eigenpairs(std::size_t source, const std::string& name,
                                              const Matrix& symmetric) const {
  return [this, source, name, &symmetric](Index count) {
    const Matrix stacked = remembered(source, fmt::format("{}-eigenpairs{}", name, count), [&] {
      const Eigensystem leading = stats::leading_eigenpairs(symmetric, count, 2);
      return (Matrix(symmetric.rows() + 1, count) << leading.values.transpose(), leading.vectors).finished();
    });
    return Eigensystem{stacked.row(0), stacked.bottomRows(symmetric.rows())};
  };
}

}  // namespace composcan::stats
