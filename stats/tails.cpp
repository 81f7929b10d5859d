#include "stats/tails.h"

#include <cmath>
#include <numbers>

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace composcan::stats {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

// Below this a double is about to underflow, and the tails switch to series in logarithms.
constexpr double kSmallestPlain = 1e-280;

double log_gamma(double x) { return boost::math::lgamma(x, InDouble()); }

// log Q(a, x). Far out, Legendre's continued fraction converges within a few terms.
double log_upper_gamma(double a, double x) {
  if (const double q = boost::math::gamma_q(a, x, InDouble()); q > kSmallestPlain) return std::log(q);
  constexpr int kDepth = 30;
  double denominator = x + 2 * kDepth + 1 - a;
  for (int k = kDepth; k >= 1; --k) denominator = x + 2 * k - 1 - a + k * (a - k) / denominator;
  return a * std::log(x) - x - log_gamma(a) - std::log(denominator);
}

// log I_x(a, b). Far out, I = x^a (1 - x)^b / (a B(a, b)) 2F1(a + b, 1; a + 1; x).
double log_incomplete_beta(double a, double b, double x) {
  if (const double p = boost::math::ibeta(a, b, x, InDouble()); p > kSmallestPlain) return std::log(p);
  double series = 1;
  double term = 1;
  for (int k = 0; term > 1e-16 * series; ++k) {
    term *= x * (a + b + k) / (a + 1 + k);
    series += term;
  }
  return a * std::log(x) + b * std::log1p(-x) - std::log(a) + log_gamma(a + b) - log_gamma(a) - log_gamma(b) +
         std::log(series);
}

}  // namespace

double log_sum(double a, double b) { return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b))); }

double log_normal_tail(double z) {
  if (z < 35) return std::log(std::erfc(z / sqrt2) / 2);
  const double w = 1 / (z * z);
  return -z * z / 2 - std::log(z * std::sqrt(2 * pi)) + std::log1p(-w * (1 - 3 * w * (1 - 5 * w)));
}

double log_two_sided_normal_tail(double z) { return std::numbers::ln2 + log_normal_tail(std::abs(z)); }

double normal_score(double log_p) {
  const double p = std::clamp(std::exp(log_p), kSmallestPlain, 1 - 1e-16);
  double z = sqrt2 * boost::math::erfc_inv(2 * p, InDouble());
  for (int step = 0; p == kSmallestPlain && step < 30; ++step) z += (log_normal_tail(z) - log_p) / (z + 1 / z);
  return z;
}

double log_pearson3_tail(double z, double skew) {
  if (skew <= 0) return log_normal_tail(z);
  if (z * skew <= -2) return 0;
  // The gamma's shape is then above 1e8, and Wilson and Hilferty's cube root is exact to rounding.
  if (skew < 2e-4) return log_normal_tail(6 / skew * std::expm1(std::log1p(z * skew / 2) / 3) + skew / 6);
  const double shape = 4 / (skew * skew);
  return log_upper_gamma(shape, shape + z * std::sqrt(shape));
}

double log_chi_square_tail(double x, double degrees) { return x > 0 ? log_upper_gamma(degrees / 2, x / 2) : 0; }

double tabulated_log_pearson3_tail(double z, double skew) {
  static constexpr Grid kZ{-3, 5, 193};
  static constexpr Grid kSkew{0, 0.8, 81};
  static const std::vector<double> kTable = [] {
    std::vector<double> table;
    for (int row = 0; row < kSkew.n_points; ++row) {
      for (int i = 0; i < kZ.n_points; ++i) table.push_back(log_pearson3_tail(kZ.point(i), kSkew.point(row)));
    }
    return table;
  }();
  skew = std::max(skew, 0.0);
  if (!kZ.covers(z) || !kSkew.covers(skew)) return log_pearson3_tail(z, skew);
  const Grid::Stencil along_z = kZ.stencil(z);
  const Grid::Stencil along_skew = kSkew.stencil(skew);
  double log_p = 0;
  for (int i = 0; i < 4; ++i)
    log_p += along_skew.weights[i] * along_z.apply(&kTable[(along_skew.first + i) * kZ.n_points]);
  return std::min(log_p, 0.0);
}

double log_saddlepoint_tail(double s, double rate, double curvature) {
  const double w = std::sqrt(2 * rate);
  return log_normal_tail(w + std::log(s * std::sqrt(curvature) / w) / w);
}

// With V the variance function, the saddle point is the integral of 1 / V(x) from 0 to z, and the rate that of
// (z - x) / V(x).
double log_two_sided_tail(double z, double skew, double kurtosis) {
  using Rule = boost::math::quadrature::gauss<double, 10>;
  const double a = std::max(kurtosis - skew * skew, 0.0) / 2;
  const auto log_tail = [=](double slope) {
    const auto variance = [=](double x) { return 1 + x * (slope + x * a); };
    // On the short side, the distribution ends where V reaches 0.
    if (slope < 0 && variance(std::min(z, -slope / (2 * a))) < 0.05) return -std::numeric_limits<double>::infinity();
    double s = 0;
    double rate = 0;
    for (std::size_t node = 0; node < Rule::abscissa().size(); ++node) {
      for (const double side : {-1, 1}) {
        const double x = z / 2 * (1 + side * Rule::abscissa()[node]);
        const double part = z / 2 * Rule::weights()[node] / variance(x);
        s += part;
        rate += part * (z - x);
      }
    }
    return log_saddlepoint_tail(s, rate, variance(z));
  };
  const double heavy = log_tail(std::abs(skew));
  return heavy + std::log1p(std::exp(log_tail(-std::abs(skew)) - heavy));
}

double log_binomial_tail(std::int64_t successes, std::int64_t trials, double rate) {
  if (successes <= 0) return 0;
  return log_incomplete_beta(static_cast<double>(successes), static_cast<double>(trials - successes + 1), rate);
}

StudentTail::StudentTail(double degrees_of_freedom)
    : degrees_(degrees_of_freedom), table_({0, 8, 513}, [this](double t) { return exact_log_p(t); }) {}

double StudentTail::log_p(double t) const {
  t = std::abs(t);
  return table_.grid().covers(t) ? table_(t) : exact_log_p(t);
}

double StudentTail::exact_log_p(double t) const {
  return log_incomplete_beta(degrees_ / 2, 0.5, degrees_ / (degrees_ + t * t));
}

void CauchyCombination::add(double log_p, double weight) {
  only_log_p_ = weights_ == 0 ? log_p : std::nan("");
  weights_ += weight;
  if (log_p > -600) {
    sum_ += weight / std::tan(pi * std::min(std::exp(log_p), kLargestP));
    return;
  }
  log_tiny_sum_ = log_sum(log_tiny_sum_, std::log(weight) - log_p);
}

void CauchyCombination::add_terms(double sum, double count) {
  if (count == 0) return;
  only_log_p_ = std::nan("");
  sum_ += sum;
  weights_ += count;
}

double CauchyCombination::log_p() const {
  if (weights_ == 0 || !std::isnan(only_log_p_)) return only_log_p_;
  // For tiny p the term is 1 / (pi p), and the combination is the harmonic mean.
  if (log_tiny_sum_ > 0) return std::log(weights_) - log_tiny_sum_ - std::log1p(pi * sum_ * std::exp(-log_tiny_sum_));
  const double angle = std::atan(weights_ / sum_);
  return std::log(sum_ >= 0 ? angle / pi : 1 + angle / pi);
}

}  // namespace composcan::stats
