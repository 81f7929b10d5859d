#pragma once

#include <limits>
#include <vector>

#include "draw/canvas.h"

namespace composcan::draw {

struct Scale {
  double lowest = 0;
  double highest = 1;
  std::string title;
  std::vector<std::pair<double, std::string>> ticks;
  double knee = std::numeric_limits<double>::infinity();  // above it, the last third of the axis is logarithmic

  // From 0 at the lowest value to 1 at the highest.
  [[nodiscard]] double share(double value) const;
};

// Covers the range, with round ticks.
[[nodiscard]] Scale linear_scale(double lowest, double highest, std::string title, int most_ticks = 7);
// The same with a margin on either side.
[[nodiscard]] Scale padded_scale(double lowest, double highest, std::string title, int most_ticks = 7);
// For the logarithms of ratios, with ticks that name the ratios.
[[nodiscard]] Scale ratio_scale(double lowest, double highest, std::string title);

// For -log10 p from 0. One huge value does not flatten the rest.
[[nodiscard]] Scale significance_scale(double highest, const std::string& title);

// A rectangle with a scale on each axis.
struct Panel {
  Point top_left;
  Point bottom_right;
  Scale x;
  Scale y;

  [[nodiscard]] Point at(double x_value, double y_value) const {
    return {top_left.x + x.share(x_value) * (bottom_right.x - top_left.x),
            bottom_right.y - y.share(y_value) * (bottom_right.y - top_left.y)};
  }

  // Leaves out tick labels that would touch the one before.
  void paint_axes(Canvas& canvas) const {
    paint_x_axis(canvas);
    paint_y_axis(canvas);
  }
  void paint_x_axis(Canvas& canvas) const;
  void paint_y_axis(Canvas& canvas) const;
};

// The title of an axis of -log10 of a column of p-values.
[[nodiscard]] std::string significance_title(const std::string& column);

// Each label takes the first free place among a few beside and above its point, or else is left out.
void paint_labels(Canvas& canvas, const Panel& panel, const std::vector<std::pair<Point, std::string>>& labels);

struct LegendEntry {
  std::string name;
  Colour colour;
};

// Downwards from the corner, within the width.
void paint_legend(Canvas& canvas, Point corner, double width, const std::string& title,
                  const std::vector<LegendEntry>& entries);

// With room for the axes' labels in a figure of this size.
[[nodiscard]] Panel panel_in(double width, double height, Scale x, Scale y);

}  // namespace composcan::draw
