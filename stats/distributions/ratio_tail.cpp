#include "stats/distributions/ratio_tail.h"

#include <cmath>
#include <complex>
#include <numbers>

#include "stats/tails.h"

namespace composcan::stats {
namespace {

using std::numbers::pi;

// Beyond this, the single-precision q cannot be told from an extreme eigenvalue.
constexpr double kLargestLogit = 14;

// The minimum of log M(s) - log s between 0 and the first pole of M(s) = prod (1 - 2 s w)^(-multiplicity / 2).
double saddle_point(const Spectrum& weights, double pole) {
  double low = 0;
  double high = pole;
  for (int step = 0; step < 200 && high - low > 0.01 * std::min(low, pole - high) / std::sqrt(weights.size()); ++step) {
    const double s = (low + high) / 2;
    double slope = -1 / s;
    for (const auto& [w, multiplicity] : weights) slope += multiplicity * w / (1 - 2 * s * w);
    (slope < 0 ? low : high) = s;
  }
  return (low + high) / 2;
}

// M(c + it) / M(c) = prod (1 - i t u)^(-multiplicity / 2), at t = step, 2 step, ...
class RelativeTransform {
 public:
  RelativeTransform(const Spectrum& u, double step) : step_(step) {
    for (const Eigenvalue& factor : u) (factor.multiplicity == 1 ? single_ : repeated_).push_back(factor);
  }

  std::complex<double> next() {
    if (index_ % kAtOnce == 0) multiply_singles();
    const std::complex<double> product(real_[index_ % kAtOnce], imaginary_[index_ % kAtOnce]);
    const double t = step_ * static_cast<double>(++index_);
    if (!std::isfinite(std::norm(product))) return 0;
    // The product's phase is known up to whole turns; it changes smoothly, which settles them.
    const double expected = phase_ + phase_change_;
    const double phase = expected + std::remainder(std::arg(product) - expected, 2 * pi);
    phase_change_ = phase - phase_;
    phase_ = phase;
    std::complex<double> logarithm(std::log(std::norm(product)) / 2, phase);
    for (const auto& [u, multiplicity] : repeated_) {
      logarithm += multiplicity * std::complex<double>(std::log1p(t * u * t * u) / 2, -std::atan(t * u));
    }
    return std::exp(-0.5 * logarithm);
  }

 private:
  static constexpr std::size_t kAtOnce = 8;

  void multiply_singles() {
    std::array<double, kAtOnce> t{}, real{}, imaginary{};
    for (std::size_t k = 0; k < kAtOnce; ++k) t[k] = step_ * static_cast<double>(index_ + k + 1);
    real.fill(1);
    for (const Eigenvalue& factor : single_) {
#pragma omp simd
      for (std::size_t k = 0; k < kAtOnce; ++k) {
        const double x = t[k] * factor.value;
        const double old_real = real[k];
        real[k] += imaginary[k] * x;
        imaginary[k] -= old_real * x;
      }
    }
    real_ = real;
    imaginary_ = imaginary;
    if (index_ > 0) return;
    for (const Eigenvalue& factor : single_) phase_change_ -= step_ * factor.value;
  }

  double step_;
  Spectrum single_;
  Spectrum repeated_;
  std::size_t index_ = 0;
  std::array<double, kAtOnce> real_{};
  std::array<double, kAtOnce> imaginary_{};
  double phase_ = 0;
  double phase_change_ = 0;
};

// P(sum w chi2 > 0) = (1 / pi) int_0^inf Re[M(c + it) / (c + it)] dt, by the trapezoid rule, whose error falls
// exponentially once the step is small beside the distance to the poles.
double log_positive_chance(Spectrum weights) {
  constexpr int kMostSteps = 20000;
  const double pole = 0.5 / std::ranges::max(weights, {}, &Eigenvalue::value).value;
  const double c = saddle_point(weights, pole);
  double log_m = 0;
  double curvature = 1 / (c * c);
  for (auto& [w, multiplicity] : weights) {
    log_m -= multiplicity * std::log1p(-2 * c * w) / 2;
    w = 2 * w / (1 - 2 * c * w);
    curvature += multiplicity * w * w / 2;
  }
  const double step = std::min(std::min(c, pole - c) / 3, 0.5 / std::sqrt(curvature));
  RelativeTransform transform(weights, step);
  double sum = 0.5;
  for (int k = 1; k <= kMostSteps; ++k) {
    const std::complex<double> term = transform.next() / std::complex<double>(1, k * step / c);
    sum += term.real();
    if (std::abs(term) < 1e-8 * sum) break;
  }
  return log_m + std::log(sum * step / (pi * c));
}

}  // namespace

double log_ratio_tail(const Spectrum& spectrum, double q) {
  Spectrum weights = spectrum;
  double mean = 0;
  for (auto& [w, multiplicity] : weights) mean += multiplicity * (w -= q);
  if (mean <= 0) return log_positive_chance(std::move(weights));
  for (Eigenvalue& w : weights) w.value = -w.value;  // the smaller tail is the one that integrates well
  return std::log1p(-std::exp(log_positive_chance(std::move(weights))));
}

double log_approximate_tail(const Spectrum& spectrum, double q, double x) {
  const double largest = std::ranges::max(spectrum, {}, &Eigenvalue::value).value - q;
  if (!(largest > 0)) return -std::numeric_limits<double>::infinity();
  double slope = 0;
  double curvature = 0;
  const auto move_to = [&](double s) {
    slope = -x;
    curvature = 0;
    for (const auto& [value, multiplicity] : spectrum) {
      const double tilted = (value - q) / (1 - 2 * s * (value - q));
      slope += multiplicity * tilted;
      curvature += 2 * multiplicity * tilted * tilted;
    }
  };
  move_to(0);
  if (slope > -0.1 * std::sqrt(curvature)) return -std::numbers::ln2;
  // Newton's method, kept between 0 and the first pole.
  double s = 0;
  double low = 0;
  double high = 0.5 / largest;
  for (int step = 0; step < 200 && slope * slope > 1e-10 * curvature; ++step) {
    (slope < 0 ? low : high) = s;
    s -= slope / curvature;
    if (!(s > low && s < high)) s = (low + high) / 2;
    move_to(s);
  }
  double rate = s * x;
  for (const auto& [value, multiplicity] : spectrum) rate += multiplicity * std::log1p(-2 * s * (value - q)) / 2;
  return log_saddlepoint_tail(s, rate, curvature);
}

// log p is nearly linear in the logit of q at both ends; asinh then spends the points on the narrow bulk.
RatioTail::RatioTail(const Spectrum& spectrum)
    : lowest_(std::ranges::min(spectrum, {}, &Eigenvalue::value).value),
      highest_(std::ranges::max(spectrum, {}, &Eigenvalue::value).value) {
  double count = 0;
  double sum = 0;
  for (const auto& [value, multiplicity] : spectrum) {
    count += multiplicity;
    sum += multiplicity * value;
  }
  const double mean = sum / count;
  double squares = 0;
  for (const auto& [value, multiplicity] : spectrum) squares += multiplicity * (value - mean) * (value - mean);
  const double sd = std::sqrt(2 * squares / (count * (count + 2)));
  centre_ = logit(mean);
  scale_ = sd * (1 / (mean - lowest_) + 1 / (highest_ - mean));
  const Grid grid{std::asinh((-kLargestLogit - centre_) / scale_), std::asinh((kLargestLogit - centre_) / scale_), 320};
  table_ = CubicTable(grid, [&](double x) {
    return log_ratio_tail(spectrum, lowest_ + (highest_ - lowest_) / (1 + std::exp(-centre_ - scale_ * std::sinh(x))));
  });
}

double RatioTail::logit(double q) const {
  q = std::clamp(q, lowest_, highest_);
  return std::clamp(std::log((q - lowest_) / (highest_ - q)), -kLargestLogit, kLargestLogit);
}

double RatioTail::log_p(double q) const {
  const double y = (logit(q) - centre_) / scale_;
  return std::min(table_(std::copysign(std::log(std::abs(y) + std::sqrt(y * y + 1)), y)), 0.0);
}

}  // namespace composcan::stats
