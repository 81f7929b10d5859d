#include "stats/distributions/published_tails.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "stats/tails.h"

namespace composcan::stats {
namespace {

// The smallest positive root of x + skew x^2 / 2 + kurtosis x^3 / 6 = z, if the left side rises all the way to it.
std::optional<double> tilt(double z, double skew, double kurtosis) {
  const auto excess = [=](double x) { return x * (1 + x * (skew / 2 + x * kurtosis / 6)) - z; };
  const double discriminant = skew * skew - 2 * kurtosis;
  const bool turns = discriminant >= 0 && std::sqrt(discriminant) > skew;
  double high = turns ? 2 / (std::sqrt(discriminant) - skew) : z;
  if (turns && excess(high) < 0 && kurtosis <= 0) return std::nullopt;
  while (excess(high) < 0) high *= 2;
  double low = 0;
  double x = std::min(z, high);
  for (int step = 0; step < 100 && std::abs(excess(x)) > 1e-12 * z; ++step) {
    (excess(x) < 0 ? low : high) = x;
    x -= excess(x) / (1 + x * (skew + x * kurtosis / 2));
    if (!(x > low && x < high)) x = (low + high) / 2;
  }
  return x;
}

}  // namespace

double log_skew_kurtosis_tail(double z, double skew, double kurtosis) {
  if (z <= 0) return log_normal_tail(z);
  for (const double k : {kurtosis, 0.0}) {
    const auto root = tilt(z, skew, k);
    const double x = root.value_or(0);
    const double variance = 1 + skew * x + k * x * x / 3;
    if (!root || variance <= 0) continue;
    return x * x * (0.5 + x * (skew / 6 + x * k / 24)) - x * (z - variance * x / 2) +
           log_normal_tail(std::sqrt(variance) * x);
  }
  return log_normal_tail(z);
}

double log_joint_tail(double log_p1, double log_p2, double correlation) {
  const double rho = std::clamp(correlation, -0.999999, 0.999999);
  const double z1 = normal_score(log_p1);
  const double z2 = normal_score(log_p2);
  // Outside the positive quadrant, the nearest point lies on one of its edges.
  const double edge = std::max({z1 - rho * z2, z2 - rho * z1, 0.0});
  const double length = (z1 >= 0 && z2 >= 0 ? z1 * z1 - 2 * rho * z1 * z2 + z2 * z2 : edge * edge) / (1 - rho * rho);
  const double both_positive = 0.5 - std::atan(std::sqrt((1 - rho) / (1 + rho))) / std::numbers::pi;
  return -length / 2 + std::log(both_positive + std::exp(log_normal_tail(std::sqrt(length)) + length / 2));
}

}  // namespace composcan::stats
