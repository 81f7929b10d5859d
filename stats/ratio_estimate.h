#pragma once

#include <cmath>
#include <string>

#include <fmt/core.h>

#include "stats/tails.h"

namespace composcan::stats {

// A fold change or a hazard ratio, with its 95% interval. NaN if it could not be estimated.
struct RatioEstimate {
  double log_ratio = std::nan("");
  double se = std::nan("");

  [[nodiscard]] double ratio() const { return std::exp(log_ratio); }
  [[nodiscard]] double low() const { return std::exp(log_ratio - kZ95 * se); }
  [[nodiscard]] double high() const { return std::exp(log_ratio + kZ95 * se); }
  // Wald's test of a ratio of 1.
  [[nodiscard]] double log_p() const { return log_two_sided_normal_tail(log_ratio / se); }

  // With enough decimals to tell the ends of a narrow interval apart.
  [[nodiscard]] std::string text() const {
    if (std::isnan(log_ratio)) return "NA";
    return fmt::format("{0:.{3}f} ({1:.{3}f} to {2:.{3}f})", ratio(), low(), high(), se < 0.01 ? 3 : 2);
  }
};

}  // namespace composcan::stats
