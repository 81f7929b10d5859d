#include "draw/summary_figures.h"

#include <algorithm>
#include <array>

#include "draw/axes.h"

namespace composcan::draw {
namespace {

Scale padded_scale(double lowest, double highest, std::string title) {
  const double margin = 0.05 * (highest - lowest);
  return linear_scale(lowest - margin, highest + margin, std::move(title));
}

void paint_histogram(Canvas& canvas, Point corner, Point size, const Sample& sample, const std::string& x_title) {
  constexpr std::size_t kBins = 20;
  std::array<double, kBins> counts{};
  for (const double p : sample.values) ++counts[std::min(static_cast<std::size_t>(p * kBins), kBins - 1)];
  Panel panel = panel_in(size.x, size.y, linear_scale(0, 1, x_title),
                         linear_scale(0, 1.05 * std::ranges::max(counts), "Top variants"));
  panel.top_left = {panel.top_left.x + corner.x, panel.top_left.y + corner.y + 6};
  panel.bottom_right = {panel.bottom_right.x + corner.x, panel.bottom_right.y + corner.y};
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const auto start = static_cast<double>(bin);
    canvas.box(panel.at((start + 0.05) / kBins, 0), panel.at((start + 0.95) / kBins, counts[bin]),
               bin == 0 ? kBlue : kSkyBlue);
  }
  const double uniform = static_cast<double>(sample.values.size()) / kBins;
  canvas.dashed_line(panel.at(0, uniform), panel.at(1, uniform), kVermilion);
  panel.paint_axes(canvas);
  canvas.text({panel.bottom_right.x, corner.y + 9}, sample.name, {.size = 7, .align = Align::right});
}

}  // namespace

Figure p_value_histograms(std::vector<Sample> samples, const std::string& x_title) {
  constexpr Point kPanel{180, 140};
  const std::size_t across = std::min<std::size_t>(samples.size(), 3);
  const std::size_t down = (samples.size() + across - 1) / across;
  return {kPanel.x * static_cast<double>(across), kPanel.y * static_cast<double>(down),
          [=, samples = std::move(samples)](Canvas& canvas) {
            for (std::size_t i = 0; i < samples.size(); ++i) {
              const std::size_t row = i / across;
              paint_histogram(canvas, {kPanel.x * static_cast<double>(i % across), kPanel.y * static_cast<double>(row)},
                              kPanel, samples[i], x_title);
            }
          }};
}

Figure scatter_figure(std::vector<Point> points, std::string x_title, std::string y_title) {
  constexpr double kSide = 252;
  return {kSide, kSide,
          [points = std::move(points), x_title = std::move(x_title), y_title = std::move(y_title)](Canvas& canvas) {
            const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
            const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::y);
            const Panel panel =
                panel_in(kSide, kSide, padded_scale(left.x, right.x, x_title), padded_scale(bottom.y, top.y, y_title));
            panel.paint_axes(canvas);
            for (const Point& point : points)
              canvas.dot(panel.at(point.x, point.y), points.size() > 1000 ? 1.2 : 2.6, kBlue);
          }};
}

Figure row_chart(std::vector<ChartRow> rows, double reference, std::string x_title) {
  constexpr double kWidth = 400;
  const auto count = static_cast<double>(rows.size());
  const double height = 46 + 13 * count;
  return {kWidth, height, [=, rows = std::move(rows), x_title = std::move(x_title)](Canvas& canvas) {
            double lowest = reference;
            double highest = reference;
            double name_width = 0;
            double remark_width = 0;
            Scale names{-0.7, count - 0.3, "", {}};
            for (const ChartRow& row : rows) {
              lowest = std::min(lowest, row.low);
              highest = std::max(highest, row.high);
              names.ticks.emplace_back(count - 1 - static_cast<double>(names.ticks.size()), row.name.substr(0, 40));
              name_width = std::max(name_width, canvas.text_width(names.ticks.back().second));
              remark_width = std::max(remark_width, canvas.text_width(row.remark));
            }
            const Panel panel{{name_width + 12, 8},
                              {kWidth - remark_width - 14, height - 30},
                              padded_scale(lowest, highest, x_title),
                              names};
            panel.paint_axes(canvas);
            canvas.dashed_line(panel.at(reference, names.lowest), panel.at(reference, names.highest), kGrey);
            for (std::size_t i = 0; i < rows.size(); ++i) {
              const ChartRow& row = rows[i];
              const double y = names.ticks[i].first;
              const Colour colour = row.stressed ? kVermilion : kBlue;
              canvas.line(panel.at(row.low, y), panel.at(row.high, y), colour, 0.9);
              if (row.box_high > row.box_low) {
                canvas.box(panel.at(row.box_low, y - 0.33), panel.at(row.box_high, y + 0.33), kSkyBlue);
                canvas.line(panel.at(row.value, y - 0.3), panel.at(row.value, y + 0.3), kInk, 1.2);
              } else {
                canvas.dot(panel.at(row.value, y), 4.2, colour);
              }
              canvas.text({kWidth - 5, panel.at(reference, y).y}, row.remark, {.align = Align::right});
            }
          }};
}

}  // namespace composcan::draw
