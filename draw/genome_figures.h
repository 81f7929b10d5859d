#pragma once

#include <vector>

#include "draw/canvas.h"
#include "support/scan_point.h"

namespace composcan::draw {

struct LeadLabel {
  std::size_t chromosome;
  ScanPoint point;
  std::string text;
};

// Leads come best first; a label that finds no room is left out. The figures point at their arguments.
[[nodiscard]] Figure manhattan_figure(const std::vector<ChromosomePoints>& chromosomes,
                                      const std::vector<LeadLabel>& leads, const std::string& column);

// All on the scale of -log10 p.
struct Quantile {
  double expected, observed;
  double band_low, band_high;
};

[[nodiscard]] Figure qq_figure(const std::vector<Quantile>& quantiles, double lambda, const std::string& column);

}  // namespace composcan::draw
