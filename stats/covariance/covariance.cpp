#include "stats/covariance/covariance.h"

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
  // Twins give an eigenvalue of 2. Each axis adds noise to the guards, so a small cohort gets few.
  n_ancestral_ = (values.tail(std::clamp<Index>(m / 40, 1, 8)).array() > 2).count();
  set_eigenvalues(values);
}

KinshipSpace::KinshipSpace(const Families& families, double alpha) : families_(families.list.size()) {
  Vector values = Vector::Ones(families.n_samples);
  parallel_for(std::ssize(families_), [&](Index f) {
    const Eigensystem system = symmetric_eigensystem(with_shared_environment(families.list[f].relatedness, alpha));
    families_[f] = {system.vectors.cast<float>()};
    values(families.list[f].members) = system.values.cwiseMax(0);
  });
  for (const Families::Family& family : families.list)
    related_.insert(related_.end(), family.members.begin(), family.members.end());
  set_eigenvalues(values);
}

void KinshipSpace::set_eigenvalues(const Vector& values) {
  inverse_variances_ = Matrix::NullaryExpr(values.size(), kHeritabilities, [&](Index k, Index step) {
    return 1 / (1 + heritability(step) * (values[k] - 1));
  });
}

Matrix KinshipSpace::turned_by_family(Matrix columns, bool back) const {
  std::vector<double> own;
  for (auto column : columns.colwise()) {
    const Index* members = related_.data();
    for (const Family& family : families_) {
      const Index size = family.vectors.rows();
      own.assign(size, 0);
      for (Index i = 0; i < size; ++i) {
        for (Index k = 0; k < size; ++k)
          own[k] += (back ? family.vectors(k, i) : family.vectors(i, k)) * column[members[i]];
      }
      for (const double value : own) column[*members++] = value;
    }
  }
  return columns;
}

Matrix KinshipSpace::rotated(const Matrix& columns) const {
  if (has_families()) return turned_by_family(columns, false);
  return (vectors_.transpose() * Eigen::MatrixXf(columns.cast<float>())).cast<double>();
}

Matrix KinshipSpace::unrotated(const Matrix& columns) const {
  if (has_families()) return turned_by_family(columns, true);
  return (vectors_ * Eigen::MatrixXf(columns.cast<float>())).cast<double>();
}

Matrix KinshipSpace::log_likelihoods(const Matrix& rotated_traits) const {
  const auto m = static_cast<double>(inverse_variances_.rows());
  const Matrix squares = inverse_variances_.transpose() * rotated_traits.cwiseAbs2();
  const Vector log_determinants = inverse_variances_.array().log().colwise().sum();
  return ((-m * squares.array().max(1e-300).log()).colwise() + log_determinants.array()) / 2;
}

std::vector<Index> KinshipSpace::fit(const Matrix& rotated_traits) const {
  Matrix values = log_likelihoods(rotated_traits);
  values.row(0).array() += 1e-3;  // with no relatives in Phi, the steps differ by rounding alone
  std::vector<Index> steps(values.cols());
  for (Index k = 0; k < values.cols(); ++k) values.col(k).maxCoeff(&steps[k]);
  return steps;
}

// Genotypes have the variances s, so a correlation with the trait w has the variance sum(w^2 s / v) / sum(s / v). At
// the likelihood's maximum that is 1 / m, as the tests assume.
Vector KinshipSpace::error_factors(const Matrix& whitened, const std::vector<Index>& steps) const {
  constexpr Index kLast = kHeritabilities - 1;
  const Vector shares = 1 - (1 - heritability(kLast)) * inverse_variances_.col(kLast).array();  // h2 s / v
  return Vector::NullaryExpr(whitened.cols(), [&](Index k) {
    if (steps[k] < kLast) return 1.0;
    return std::sqrt(std::max(whitened.col(k).normalized().cwiseAbs2().dot(shares) / shares.mean(), 1.0));
  });
}

Matrix with_shared_environment(Matrix kinship, double alpha) {
  if (alpha == 0) return kinship;
  const Eigen::ArrayXd scales = kinship.diagonal().array().max(1e-12).rsqrt();
  for (Index j = 0; j < kinship.cols(); ++j)
    kinship.col(j).array() *= 1 - alpha + alpha * scales[j] * scales * kinship.col(j).array();
  return kinship;
}

KinshipFit fit_kinship(const std::function<KinshipSpace(double alpha)>& space_at, const std::vector<double>& alphas,
                       const Matrix& profile, const Matrix& traits) {
  std::vector<std::pair<double, KinshipFit>> fits(alphas.size());
  parallel_for(std::ssize(alphas), [&](Index a) {
    const KinshipSpace space = space_at(alphas[a]);
    const std::vector<Index> steps = traits.cols() > 0 ? space.fit(space.rotated(traits)) : std::vector<Index>();
    fits[a] = {
        profile.cols() > 0 ? space.log_likelihoods(space.rotated(profile)).colwise().maxCoeff().sum() : 0,
        {alphas[a], Vector::NullaryExpr(traits.cols(), [&](Index k) { return KinshipSpace::heritability(steps[k]); })}};
  });
  return std::ranges::max(fits, {}, &std::pair<double, KinshipFit>::first).second;
}

}  // namespace composcan::stats
