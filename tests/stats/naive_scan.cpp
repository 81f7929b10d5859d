#include "tests/stats/naive_scan.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/beta.hpp>

#include "stats/distributions/permutation_moments.h"
#include "stats/distributions/ratio_tail.h"
#include "stats/scan/variant_tester.h"
#include "stats/tails.h"
#include "tests/stats/naive.h"

namespace composcan::test {
namespace {

Matrix hat_matrix(const Matrix& x) { return x * stats::LuFactors(x.transpose() * x).solve(x.transpose()); }

Matrix hollow(Matrix m) {
  m.diagonal().setZero();
  return m;
}

Matrix row_effect_matrix(const Vector& a) {
  return hollow(a.replicate(1, a.size()) + a.transpose().replicate(a.size(), 1));
}

// The largest `count` eigenvalues, with zeros after them up to `total`.
stats::Spectrum spectrum_of(const Matrix& m, Index count, double total) {
  stats::Spectrum spectrum;
  const Vector values = stats::symmetric_eigenvalues(m);
  for (const double value : values.tail(count)) spectrum.push_back({value});
  if (total > static_cast<double>(count)) spectrum.push_back({0, total - static_cast<double>(count)});
  return spectrum;
}

}  // namespace

std::vector<ValuesByColumn> scanned(const stats::TestSuite& suite, const std::vector<Vector>& variants) {
  stats::VariantTester tester(suite);
  for (const Vector& g : variants) {
    const Eigen::VectorXf narrow = g.cast<float>();
    tester.add({narrow.data(), static_cast<std::size_t>(g.size())},
               {.sum = g.sum(), .n_called = static_cast<std::uint32_t>(g.size())});
  }
  const std::span<const double> values = tester.finish();
  std::vector<ValuesByColumn> rows(variants.size());
  for (std::size_t v = 0; v < rows.size(); ++v) {
    for (const auto& column : suite.columns()) rows[v][column.name] = values[v * suite.n_slots() + column.slot];
  }
  return rows;
}

Vector naive_normal_scores(const Vector& values) {
  return values.unaryExpr([&](double value) {
    const double rank =
        static_cast<double>((values.array() < value).count() + (values.array() <= value).count() + 1) / 2;
    return boost::math::quantile(boost::math::normal(), (rank - 0.5) / static_cast<double>(values.size()));
  });
}

double naive_log_cauchy(const std::vector<double>& log_ps) {
  long double sum = 0;
  for (const double log_p : log_ps) sum += 1 / std::tan(M_PIl * std::min(std::exp(1.0L * log_p), 0.999L));
  return static_cast<double>(std::log(std::atan2(1.0L * log_ps.size(), sum) / M_PIl));
}

double naive_log_t_tail(double squared_correlation, double degrees) {
  return std::log(boost::math::ibetac(0.5, degrees / 2, std::min(squared_correlation, 1.0)));
}

Matrix naive_axes(const Matrix& kernel) {
  const stats::Eigensystem system = stats::symmetric_eigensystem(kernel);
  const Index count = std::min<Index>((system.values.array() > 1e-6 * system.values.maxCoeff()).count(), 64);
  return (system.vectors.rightCols(count) * system.values.tail(count).cwiseSqrt().asDiagonal()).rowwise().reverse();
}

NaiveScan::NaiveScan(const Matrix& design)
    : x(design),
      residualiser(Matrix::Identity(x.rows(), x.rows()) - hat_matrix(x)),
      degrees(static_cast<double>(x.rows() - x.cols())) {}

Vector NaiveScan::fitted_variances(const Vector& r) const {
  const Vector w = (hat_matrix(x) * r.cwiseAbs2()).cwiseMax(0);
  return w / w.mean();
}

NaiveScan::Fit NaiveScan::regress(const Vector& trait, const Vector& g) const {
  const Index n = x.rows();
  const Matrix full = (Matrix(n, x.cols() + 1) << x, g).finished();
  const Matrix inverse = stats::LuFactors(full.transpose() * full).solve(Matrix::Identity(full.cols(), full.cols()));
  const Vector coefficients = inverse * full.transpose() * trait;
  Fit fit{coefficients[x.cols()],
          std::sqrt((trait - full * coefficients).squaredNorm() / (degrees - 1) * inverse(x.cols(), x.cols()))};
  const double t2 = std::pow(fit.beta / fit.se, 2);
  const double rho2 = t2 / (t2 + degrees - 1);
  fit.guarded_log_p = fit.log_p = naive_log_t_tail(rho2, degrees - 1);
  if (fit.log_p >= std::log(0.01)) return fit;

  const Eigen::ArrayXd r = (residualiser * g).normalized();
  const Eigen::ArrayXd y = (residualiser * trait).normalized();
  const auto [skew, kurtosis] = stats::correlation_shape(static_cast<double>(n), {r.cube().sum(), r.pow(4).sum()},
                                                         {y.cube().sum(), y.pow(4).sum()});
  const double z = -boost::math::quantile(boost::math::normal(), std::exp(fit.log_p) / 2);
  fit.guarded_log_p =
      std::max({fit.log_p, stats::log_two_sided_tail(z, skew, kurtosis + 6.0 / static_cast<double>(n + 1)),
                naive_log_t_tail(rho2 / fitted_variances(r).dot(y.square().matrix()), degrees - 1)});
  return fit;
}

Matrix NaiveScan::gower(const Matrix& distances) const {
  return residualiser * (-0.5 * distances.cwiseAbs2()) * residualiser;
}

Matrix NaiveScan::profile(const Matrix& scores) const {
  const Matrix unit = (residualiser * scores).colwise().normalized();
  const Matrix axes = naive_axes(unit * unit.transpose());
  return axes * (axes.colwise().squaredNorm().array() + 0.1).rsqrt().matrix().asDiagonal();
}

Matrix NaiveScan::adjusted(const Matrix& distances) const {
  const Index n = x.rows();
  Matrix design(n * (n - 1) / 2, x.cols());
  Vector pairs(design.rows());
  for (Index i = 0, pair = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j, ++pair) {
      design.row(pair) = (x.row(i) - x.row(j)).cwiseAbs();
      pairs[pair] = distances(i, j);
    }
  }
  design.col(0).setOnes();
  pairs -= design * stats::LuFactors(design.transpose() * design).solve(design.transpose() * pairs);
  Matrix e = Matrix::Zero(n, n);
  for (Index i = 0, pair = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j, ++pair) e(i, j) = e(j, i) = pairs[pair];
  }
  const auto effects_of = [n](const Matrix& m) -> Vector { return m.rowwise().sum() / static_cast<double>(n - 2); };
  const Matrix rest = naive_centred(residualiser * (e - row_effect_matrix(effects_of(e))) * residualiser);
  return rest - row_effect_matrix(effects_of(rest)) + row_effect_matrix(residualiser * effects_of(e));
}

std::array<double, 3> NaiveScan::kernel_log_ps(const Matrix& kernel, const Vector& g) const {
  const Vector r = residualiser * g;
  const double q = r.dot(kernel * r) / r.squaredNorm();
  // Taking a multiple of the hat matrix away puts the covariates' own zeros below all other eigenvalues.
  const auto log_tail = [&](const Matrix& k) {
    return stats::log_ratio_tail(spectrum_of(k - 9 * k.norm() * hat_matrix(x), static_cast<Index>(degrees), degrees),
                                 q);
  };
  const Matrix a = naive_centred(-kernel);
  const Matrix b = naive_centred(gap_matrix(r, 2));
  const stats::NullShape null =
      stats::PermutationMoments(naive_pair_sums(a), static_cast<double>(r.size())).shape(naive_pair_sums(b));
  const Matrix y = naive_axes(kernel);
  const stats::Spectrum weighted = spectrum_of(y.transpose() * fitted_variances(r).asDiagonal() * y, y.cols(), degrees);
  return {log_tail(kernel), stats::log_pearson3_tail(a.cwiseProduct(b).sum() / 2 / null.sd, null.skew),
          q < weighted[y.cols() - 1].value ? stats::log_ratio_tail(weighted, q) : -1e300};
}

double NaiveScan::distance_inflation(const Matrix& a, const Vector& g) const {
  const Vector h = residualiser * gap_matrix(g).rowwise().sum();
  const Vector squares = h.cwiseAbs2() / h.cwiseAbs2().mean();
  const Vector weights = hat_matrix(x) * a.rowwise().sum().normalized().cwiseAbs2();
  const double inflation = weights.dot(squares);
  const double sd =
      (weights.array() - weights.mean()).matrix().norm() * std::sqrt((squares.array() - 1).square().mean());
  return inflation > 1.1 && inflation > 1 + 3 * sd ? inflation : 1;
}

double NaiveScan::interaction_log_p(const Matrix& y, const Vector& g, const Vector& square,
                                    const Vector& product) const {
  const NaiveScan given_g((Matrix(x.rows(), x.cols() + 1) << x, g).finished());
  const Matrix both = stats::orthonormal_basis((Matrix(x.rows(), x.cols() + 2) << x, g, square).finished());
  const Vector contrast = product - both * (both.transpose() * product);
  const Vector scales = contrast.cwiseQuotient(given_g.residualiser.diagonal().cwiseSqrt());
  const Matrix terms = scales.asDiagonal() * given_g.residualiser * y;
  const Matrix pairs = terms * terms.transpose();
  const double share = std::max(hollow(pairs).squaredNorm() / pairs.squaredNorm(), 0.5);
  const double t = pairs.trace() + ((y.transpose() * contrast).squaredNorm() - pairs.trace()) / std::sqrt(share);
  // P(sum mu chi2 > t) is the ratio's tail when its denominator has so many terms that it is constant.
  constexpr double kMany = 1e7;
  return stats::log_ratio_tail(spectrum_of(pairs, y.cols(), kMany), std::max(t, 1e-3 * pairs.trace()) / kMany);
}

}  // namespace composcan::test
