#include "draw/summary_figures.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace composcan::draw {
namespace {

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

Figure scatter_figure(std::vector<PointGroup> groups, std::string x_title, std::string y_title,
                      std::string legend_title) {
  constexpr double kSide = 252;
  const double legend_width = groups.size() > 1 ? 90 : 0;
  const auto paint = [=, groups = std::move(groups), x_title = std::move(x_title), y_title = std::move(y_title),
                      legend_title = std::move(legend_title)](Canvas& canvas) {
    std::vector<std::pair<Point, Colour>> dots;
    std::vector<LegendEntry> legend;
    for (const PointGroup& group : groups) {
      legend.push_back(group.key);
      for (const Point& point : group.points) dots.emplace_back(point, group.key.colour);
    }
    // Drawn from left to right, no group covers another, and the file does not tell who is who.
    std::ranges::sort(dots, {}, [](const auto& dot) { return dot.first.x; });
    const auto [bottom, top] = std::ranges::minmax(dots, {}, [](const auto& dot) { return dot.first.y; });
    const Panel panel = panel_in(kSide, kSide, padded_scale(dots.front().first.x, dots.back().first.x, x_title),
                                 padded_scale(bottom.first.y, top.first.y, y_title));
    panel.paint_axes(canvas);
    for (const auto& [point, colour] : dots)
      canvas.dot(panel.at(point.x, point.y), dots.size() > 1000 ? 1.2 : 2.6, colour);
    if (legend_width > 0) paint_legend(canvas, {kSide - 4, 16}, legend_width, legend_title, legend);
  };
  return {kSide + legend_width, kSide, paint};
}

Figure row_chart(std::vector<ChartRow> rows, double reference, std::string x_title, RowValues values) {
  constexpr double kWidth = 440;
  constexpr double kWidestName = 140;
  const std::string note =
      rows.size() > kMostChartRows ? fmt::format("{} of {} shown", kMostChartRows, rows.size()) : "";
  rows.resize(std::min(rows.size(), kMostChartRows));
  const auto count = static_cast<double>(rows.size());
  const double height = 46 + 13 * count;
  const auto paint = [=, rows = std::move(rows), x_title = std::move(x_title)](Canvas& canvas) {
    double lowest = reference;
    double highest = reference;
    double name_width = 0;
    double remark_width = 0;
    Scale names{-0.7, count - 0.3, "", {}};
    for (const ChartRow& row : rows) {
      lowest = std::min(lowest, row.low);
      highest = std::max(highest, row.high);
      names.ticks.emplace_back(count - 1 - static_cast<double>(names.ticks.size()),
                               canvas.fitted(row.name, kWidestName));
      name_width = std::max(name_width, canvas.text_width(names.ticks.back().second));
      remark_width = std::max(remark_width, canvas.text_width(row.remark));
    }
    const Panel panel{
        {name_width + 12, 8},
        {kWidth - remark_width - 14, height - 30},
        values == RowValues::plain ? padded_scale(lowest, highest, x_title) : ratio_scale(lowest, highest, x_title),
        names};
    panel.paint_axes(canvas);
    canvas.dashed_line(panel.at(reference, names.lowest), panel.at(reference, names.highest), kGrey);
    canvas.text({4, height - 21}, note, {.size = 6.5, .align = Align::left, .colour = kGrey});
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
      canvas.text({kWidth - 5 - remark_width, panel.at(reference, y).y}, row.remark, {.align = Align::left});
    }
  };
  return {kWidth, height, paint};
}

}  // namespace composcan::draw
