#pragma once

#include <vector>

#include "draw/canvas.h"

namespace composcan::draw {

struct Sample {
  std::string name;
  std::vector<double> values;
};

// One panel for each sample of p-values, with the height that uniform ones would have.
[[nodiscard]] Figure p_value_histograms(std::vector<Sample> samples, const std::string& x_title);

[[nodiscard]] Figure scatter_figure(std::vector<Point> points, std::string x_title, std::string y_title);

// One line of a chart that lists things downwards.
struct ChartRow {
  std::string name;
  double value = 0;
  double low = 0;  // the ends of a thin line
  double high = 0;
  double box_low = 0;  // of a box, if they differ
  double box_high = 0;
  bool stressed = false;
  std::string remark;
};

// Forest plots, box plots and ranked scores. A dashed line marks `reference`.
[[nodiscard]] Figure row_chart(std::vector<ChartRow> rows, double reference, std::string x_title);

}  // namespace composcan::draw
