#pragma once

#include <vector>

#include "draw/axes.h"

namespace composcan::draw {

struct Sample {
  std::string name;
  std::vector<double> values;
};

// One panel for each sample of p-values, with the height that uniform ones would have.
[[nodiscard]] Figure p_value_histograms(std::vector<Sample> samples, const std::string& x_title);

struct PointGroup {
  LegendEntry key;
  std::vector<Point> points;
};

// With a legend if there are several groups.
[[nodiscard]] Figure scatter_figure(std::vector<PointGroup> groups, std::string x_title, std::string y_title,
                                    std::string legend_title = "");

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

enum class RowValues : std::uint8_t { plain, log_ratios };

// Forest plots, box plots and ranked scores. A dashed line marks `reference`. So that it fits a page, only the first
// kMostChartRows are drawn, and the figure then says how many there were.
inline constexpr std::size_t kMostChartRows = 40;
[[nodiscard]] Figure row_chart(std::vector<ChartRow> rows, double reference, std::string x_title,
                               RowValues values = RowValues::plain);

}  // namespace composcan::draw
