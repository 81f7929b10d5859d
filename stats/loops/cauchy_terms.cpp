#include "stats/loops/cauchy_terms.h"

#include <cmath>
#include <numbers>

#include "stats/tails.h"

namespace composcan::stats {

CauchySeries cauchy_series(const std::function<double(double)>& log_p, double lowest_log_p) {
  using std::numbers::pi;
  constexpr auto kCount = static_cast<double>(CauchySeries::kCoefficients);
  CauchySeries series{.largest_correlation = 0, .lowest_term = 1 / std::tan(pi * CauchyCombination::kLargestP)};
  for (int bit = 1; bit <= 50; ++bit) {
    const double trial = series.largest_correlation + std::ldexp(1, -bit);
    if (log_p(trial) >= lowest_log_p) series.largest_correlation = trial;
  }
  // Interpolation at Chebyshev's nodes.
  for (std::size_t node = 0; node < CauchySeries::kCoefficients; ++node) {
    const double angle = pi * (static_cast<double>(node) + 0.5) / kCount;
    const double rho = series.largest_correlation * std::cos(angle / 2);
    const double value = rho / std::tan(pi * std::exp(log_p(rho)));
    for (std::size_t k = 0; k < CauchySeries::kCoefficients; ++k)
      series.coefficients[k] += (k == 0 ? 1 : 2) * value * std::cos(static_cast<double>(k) * angle) / kCount;
  }
  return series;
}

}  // namespace composcan::stats
