#include "stats/kinship/kinship_space.h"

#include "stats/centring.h"
#include "stats/linear_algebra.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::stats {

KinshipSpace::KinshipSpace(Matrix kinship, const Matrix& basis) {
  const Index m = basis.rows() - basis.cols();
  project_out(kinship, basis);
  // The covariates get an eigenvalue below all others, so that their vectors come first and can be dropped.
  kinship.noalias() -= (1.1 * kinship.norm() * basis) * basis.transpose();
  Eigen::MatrixXf narrow = kinship.cast<float>();
  kinship = Matrix();
  // A matrix from a file, cut off at a threshold, may have negative eigenvalues.
  Vector values = decompose_in_place(narrow).tail(m).cast<double>().cwiseMax(0);
  if (!(values.mean() > 0))
    throw Error(
        "The kinship matrix has no variation once the covariates are taken out. Check it, or pass --kinship none.");
  values /= values.mean();
  vectors_ = narrow.rightCols(m);
  inverse_variances_ = Matrix::NullaryExpr(
      m, kHeritabilities, [&](Index k, Index step) { return 1 / (1 + heritability(step) * (values[k] - 1)); });
}

Matrix KinshipSpace::rotated(const Matrix& columns) const {
  return (vectors_.transpose() * Eigen::MatrixXf(columns.cast<float>())).cast<double>();
}

Matrix KinshipSpace::unrotated(const Matrix& columns) const {
  return (vectors_ * Eigen::MatrixXf(columns.cast<float>())).cast<double>();
}

Matrix KinshipSpace::log_likelihoods(const Matrix& rotated_traits) const {
  const auto m = static_cast<double>(vectors_.cols());
  const Matrix squares = inverse_variances_.transpose() * rotated_traits.cwiseAbs2();
  const Vector log_determinants = inverse_variances_.array().log().colwise().sum();
  return ((-m * squares.array().max(1e-300).log()).colwise() + log_determinants.array()) / 2;
}

std::vector<Index> KinshipSpace::fit(const Matrix& rotated_traits) const {
  const Matrix values = log_likelihoods(rotated_traits);
  std::vector<Index> steps(values.cols());
  for (Index k = 0; k < values.cols(); ++k) values.col(k).maxCoeff(&steps[k]);
  return steps;
}

Matrix with_shared_environment(Matrix kinship, double alpha) {
  if (alpha == 0) return kinship;
  const Eigen::ArrayXd scales = kinship.diagonal().array().max(1e-12).rsqrt();
  for (Index j = 0; j < kinship.cols(); ++j)
    kinship.col(j).array() *= 1 - alpha + alpha * scales[j] * scales * kinship.col(j).array();
  return kinship;
}

KinshipFit fit_kinship(const Eigen::MatrixXf& kinship, const std::vector<double>& alphas, const Matrix& basis,
                       const Matrix& profile, const Matrix& traits) {
  std::vector<std::pair<double, KinshipFit>> fits(alphas.size());
  parallel_for(std::ssize(alphas), [&](Index a) {
    const KinshipSpace space(with_shared_environment(kinship.cast<double>(), alphas[a]), basis);
    const std::vector<Index> steps = traits.cols() > 0 ? space.fit(space.rotated(traits)) : std::vector<Index>();
    fits[a] = {
        profile.cols() > 0 ? space.log_likelihoods(space.rotated(profile)).colwise().maxCoeff().sum() : 0,
        {alphas[a], Vector::NullaryExpr(traits.cols(), [&](Index k) { return KinshipSpace::heritability(steps[k]); })}};
  });
  return std::ranges::max(fits, {}, &std::pair<double, KinshipFit>::first).second;
}

}  // namespace composcan::stats
