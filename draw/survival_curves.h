#pragma once

#include <vector>

#include "draw/canvas.h"

namespace composcan::draw {

struct SurvivalCurve {
  // The state just after a time at which somebody died or was censored.
  struct Step {
    double time = 0;
    double survival = 1;
    std::size_t at_risk = 0;  // just before it
    bool censored = false;    // somebody was
  };
  std::string name;
  std::vector<Step> steps;
};

// Kaplan-Meier curves with a tick for each censoring, and the numbers at risk below them.
[[nodiscard]] Figure survival_curves(std::vector<SurvivalCurve> curves, std::string title, std::string time_title,
                                     std::string remark);

}  // namespace composcan::draw
