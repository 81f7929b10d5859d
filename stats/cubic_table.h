#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "support/parallel.h"

namespace composcan::stats {

// Evenly spaced points, and the weights with which the cubic through four of them interpolates.
struct Grid {
  double lowest = 0;
  double highest = 1;
  int n_points = 4;

  struct Stencil {
    int first;
    std::array<double, 4> weights;

    [[nodiscard]] double apply(const double* values) const {
      values += first;
      return weights[0] * values[0] + weights[1] * values[1] + (weights[2] * values[2] + weights[3] * values[3]);
    }
  };

  [[nodiscard]] double point(std::ptrdiff_t i) const {
    return lowest + (highest - lowest) * static_cast<double>(i) / (n_points - 1);
  }
  [[nodiscard]] bool covers(double x) const { return x >= lowest && x <= highest; }

  [[nodiscard]] Stencil stencil(double x) const {
    const double place = (x - lowest) * ((n_points - 1) / (highest - lowest));
    const int first = std::clamp(static_cast<int>(place) - 1, 0, n_points - 4);
    const double t = place - first;
    const double outer = t * (t - 3) * 0.5;
    const double inner = (t - 1) * (t - 2) * (1.0 / 6);
    return {first, {inner * (3 - t), outer * (t - 2), outer * (1 - t), inner * t}};
  }
};

// A smooth function that is costly to compute and called for every variant.
class CubicTable {
 public:
  CubicTable() = default;
  CubicTable(Grid grid, const std::function<double(double)>& function) : grid_(grid), values_(grid.n_points) {
    parallel_for(grid.n_points, [&](std::ptrdiff_t i) { values_[i] = function(grid.point(i)); });
  }

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] double operator()(double x) const { return grid_.stencil(x).apply(values_.data()); }

 private:
  Grid grid_;
  std::vector<double> values_;
};

}  // namespace composcan::stats
