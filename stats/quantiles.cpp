#include "stats/quantiles.h"

#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

#include "stats/tails.h"

namespace composcan::stats {

PValueCounts& PValueCounts::operator+=(const PValueCounts& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
  return *this;
}

double PValueCounts::genomic_lambda() const {
  double left = std::accumulate(counts_.begin(), counts_.end(), 0.0) / 2;
  if (left == 0) return std::nan("");
  std::size_t bin = 0;
  for (; counts_[bin] < left; ++bin) left -= counts_[bin];
  const double median = (static_cast<double>(bin) + left / counts_[bin]) / kBins;
  return std::pow(normal_score(std::log(median / 2)) / normal_score(std::log(0.25)), 2);
}

// -log(1 - U) is a sum of `rank` exponentials of rates n, n - 1, ...; a gamma law with that mean and variance fits it
// to well within the width of a line.
double order_statistic(double rank, double n, double level) {
  const double mean = boost::math::digamma(n + 1) - boost::math::digamma(n + 1 - rank);
  const double variance = boost::math::trigamma(n + 1 - rank) - boost::math::trigamma(n + 1);
  return -std::log10(-std::expm1(-boost::math::gamma_p_inv(mean * mean / variance, level) * variance / mean));
}

double student_quantile(double degrees, double upper_tail) {
  return boost::math::quantile(boost::math::complement(boost::math::students_t(degrees), upper_tail));
}

double quantile(std::vector<double> values, double level) {
  const double place = level * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  return below + 1 == values.end()
             ? *below
             : std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

}  // namespace composcan::stats
