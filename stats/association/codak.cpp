#include "stats/association/codak.h"

#include <utility>

#include "stats/centring.h"
#include "stats/composition/kernels.h"
#include "support/error.h"

namespace composcan::stats {
namespace {

Matrix distances_of(const Matrix& gower) {
  const Vector squares = gower.diagonal();
  Matrix distances(gower.rows(), gower.cols());
  for (Index j = 0; j < gower.cols(); ++j)
    distances.col(j) = (-2 * gower.col(j).array() + squares.array() + squares[j]).max(0).sqrt();
  return distances;
}

}  // namespace

// Residualising the log-ratios is projecting the covariates out of Gower's matrix, which serves any distance.
Codak::Codak(const Matrix& distances, TestDesign design, CodakKernel kernel, Adjustment adjustment)
    : design_(std::move(design)), kind_(kernel) {
  const Index n = design_.n();
  const bool stratified = adjustment == Adjustment::stratified && !design_.covariates.empty();
  const std::vector<int> strata = combinations(design_.covariates, n);
  if (stratified) {
    for (const Covariate& covariate : design_.covariates) {
      if (covariate.categorical()) continue;
      throw Error(
          "--adjust stratified needs categories, and '{}' is numeric. Mark it with --categorical, or adjust another "
          "way.",
          covariate.name);
    }
    if (!design_.strata.empty())
      design_.covariates.push_back({"", Eigen::Map<Eigen::VectorXi>(design_.strata.data(), n).cast<double>(), {}});
    design_.strata = combinations(std::exchange(design_.covariates, {}), n);
  }
  const bool adjusted = !design_.covariates.empty();
  residualises_again_ = adjusted && adjustment == Adjustment::freedman_lane;
  basis_ = orthonormal_basis(design_columns(design_.covariates, n));
  features_ = predictor_features(design_.predictor, basis_);

  kernel_ =
      kind_ == CodakKernel::gower || adjusted ? gower_matrix(distances, basis_.leftCols(1)) : kernel_of(distances);
  repaired_ = repair_kernel(kernel_);
  if (adjusted) project_out(kernel_, basis_);
  if (adjusted && kind_ != CodakKernel::gower) {
    gower_ = std::move(kernel_);
    kernel_ = kernel_of(distances_of(gower_));
  }
  if (!(kernel_.norm() > 0)) throw Error("All the samples have one composition, so there is nothing to test.");
  const double product = trace_form(features_, matrix_product(kernel_, features_));
  kdc_ = product / static_cast<double>(n * n);
  dcor_ = product / (kernel_.norm() * cross_product(features_).norm());
  if (stratified) keep_pairs_within(strata);
}

Matrix Codak::kernel_of(const Matrix& distances) const {
  return double_centred(
      exponential_kernel(distances, median_distance(distances), kind_ == CodakKernel::laplace ? 1 : 2));
}

// Covariance and correlation over all off-diagonal entries, those between strata being 0 in both kernels.
void Codak::keep_pairs_within(const std::vector<int>& strata) {
  const Index n = design_.n();
  Matrix l = outer_product(features_, features_);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      if (i == j || strata[i] != strata[j]) kernel_(i, j) = l(i, j) = 0;
    }
  }
  Matrix k = kernel_;
  centre_off_diagonal(k);
  centre_off_diagonal(l);
  kdc_ = k.cwiseProduct(l).sum() / static_cast<double>(n * (n - 1));
  dcor_ = k.cwiseProduct(l).sum() / (k.norm() * l.norm());
  if (!std::isfinite(dcor_)) throw Error("No stratum has two samples. Stratify by fewer covariates.");
}

BatchStatistic Codak::statistic() const {
  if (!residualises_again_) return quadratic_statistic(kernel_, features_, trace_form);
  const Index k = features_.cols();
  const double predictor_norm = cross_product(features_).norm();
  if (kind_ != CodakKernel::gower) {
    return one_at_a_time([this, predictor_norm](std::span<const int> arrangement) {
      Matrix moved = gower_;
      project_out(moved, select_rows(basis_, arrangement));
      const Matrix kernel = kernel_of(distances_of(moved));
      const Matrix x = select_rows(features_, arrangement);
      return trace_form(x, matrix_product(kernel, x)) / (kernel.norm() * predictor_norm);
    });
  }
  // For M = I - Q Q': |M K M|^2 = |K|^2 - 2 |K Q|^2 + |Q' K Q|^2, so nothing of size n x n is rebuilt.
  return quadratic_statistic(
      kernel_, side_by_side(features_, basis_.rightCols(basis_.cols() - 1)),
      [k, predictor_norm, whole = kernel_.squaredNorm()](const MatrixView& x, const MatrixView& kx) {
        const auto q = x.rightCols(x.cols() - k);
        const auto kq = kx.rightCols(x.cols() - k);
        const double left = whole - 2 * kq.squaredNorm() + q.transpose().lazyProduct(kq).squaredNorm();
        return trace_form(x.leftCols(k), kx.leftCols(k)) / (std::sqrt(left) * predictor_norm);
      });
}

AssociationResult Codak::test(const PermutationOptions& options) const {
  return {dcor_, {{"kdc", kdc_}}, permutation_test(permutation_scheme(design_).blocks, statistic(), options)};
}

}  // namespace composcan::stats
