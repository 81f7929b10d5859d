#include "draw/axes.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace composcan::draw {
namespace {

constexpr double kLinearShare = 2.0 / 3;
constexpr double kTickLength = 2.5;

double round_step(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  return power * (rough / power > 5 ? 10 : rough / power > 2 ? 5 : rough / power > 1 ? 2 : 1);
}

std::string tick_label(double value) {
  const std::string digits = fmt::format("{:.6g}", std::abs(value));
  return value < 0 ? "−" + digits : digits;
}

}  // namespace

double Scale::share(double value) const {
  if (highest <= knee) return (value - lowest) / (highest - lowest);
  if (value <= knee) return kLinearShare * (value - lowest) / (knee - lowest);
  return kLinearShare + (1 - kLinearShare) * std::log(value / knee) / std::log(highest / knee);
}

Scale linear_scale(double lowest, double highest, std::string title, int most_ticks) {
  if (!(highest > lowest)) highest = lowest + 1;
  Scale scale{lowest, highest, std::move(title), {}};
  const double step = round_step((highest - lowest) / most_ticks);
  for (auto i = std::lround(std::ceil(lowest / step)); static_cast<double>(i) * step <= highest * (1 + 1e-12); ++i) {
    scale.ticks.emplace_back(static_cast<double>(i) * step, tick_label(static_cast<double>(i) * step));
  }
  return scale;
}

Scale padded_scale(double lowest, double highest, std::string title, int most_ticks) {
  const double margin = 0.05 * (highest - lowest);
  return linear_scale(lowest - margin, highest + margin, std::move(title), most_ticks);
}

Scale ratio_scale(double lowest, double highest, std::string title) {
  Scale scale = padded_scale(lowest, highest, std::move(title));
  scale.ticks.clear();
  const double span = scale.highest - scale.lowest;
  if (span < 1.5) {
    for (const auto& [ratio, label] : linear_scale(std::exp(scale.lowest), std::exp(scale.highest), "", 6).ticks)
      scale.ticks.emplace_back(std::log(ratio), label);
    return scale;
  }
  const double step = span < 5 ? std::log(2) : std::log(10) * std::ceil(span / 12);
  for (auto i = std::lround(std::ceil(scale.lowest / step)); static_cast<double>(i) * step <= scale.highest; ++i)
    scale.ticks.emplace_back(static_cast<double>(i) * step, tick_label(std::exp(static_cast<double>(i) * step)));
  return scale;
}

Scale significance_scale(double highest, const std::string& title) {
  constexpr double kKnee = 10;
  if (highest <= 3 * kKnee) return linear_scale(0, highest * 1.04, title);
  Scale scale = linear_scale(0, kKnee, fmt::format("{}, logarithmic above {}", title, kKnee));
  scale.knee = kKnee;
  scale.highest = highest * 1.15;
  for (double tick = 2 * kKnee; tick <= scale.highest; tick = round_step(tick * 1.01))
    scale.ticks.emplace_back(tick, tick_label(tick));
  return scale;
}

void Panel::paint_x_axis(Canvas& canvas) const {
  const double left = top_left.x;
  const double bottom = bottom_right.y;
  canvas.line({left, bottom}, bottom_right);

  double free_from = -1e9;
  for (const auto& [value, label] : x.ticks) {
    const double at_x = at(value, y.lowest).x;
    const double size = x.ticks.size() > 12 ? 6 : TextStyle{}.size;
    const double half = canvas.text_width(label, size) / 2;
    canvas.line({at_x, bottom}, {at_x, bottom + kTickLength});
    if (at_x - half < free_from) continue;
    canvas.text({at_x, bottom + 9}, label, {.size = size});
    free_from = at_x + half + 1.5;
  }
  canvas.text({(left + bottom_right.x) / 2, bottom + 22},
              canvas.fitted(x.title, bottom_right.x - left + 2 * std::min(left - 4, 90.0), 8), {.size = 8});
}

void Panel::paint_y_axis(Canvas& canvas) const {
  const double left = top_left.x;
  const double bottom = bottom_right.y;
  canvas.line(top_left, {left, bottom});

  double last_y = 1e9;
  for (const auto& [value, label] : y.ticks) {
    const double at_y = at(x.lowest, value).y;
    if (std::abs(at_y - last_y) < 8) continue;
    canvas.line({left - kTickLength, at_y}, {left, at_y});
    canvas.text({left - 5, at_y}, label, {.align = Align::right});
    last_y = at_y;
  }
  canvas.text({left - 32, (top_left.y + bottom) / 2}, y.title,
              {.size = y.title.size() > 40 ? 7.0 : 8.0, .upright = true});
  if (y.highest > y.knee) canvas.line(at(x.lowest, y.knee), at(x.highest, y.knee), kPaleGrey);
}

std::string significance_title(const std::string& column) {
  return column == "p_value" ? "−log₁₀ p" : "−log₁₀ " + column;
}

void paint_labels(Canvas& canvas, const Panel& panel, const std::vector<std::pair<Point, std::string>>& labels) {
  constexpr double kSize = 6.5;
  std::vector<std::pair<Point, double>> taken;  // centres and half widths
  for (const auto& [point, text] : labels) taken.emplace_back(point, 2);
  for (const auto& [point, text] : labels) {
    const std::string shown = canvas.fitted(text, 110, kSize);
    const double half = canvas.text_width(shown, kSize) / 2;
    for (const Point offset :
         {Point{0, -7}, {half + 4, 0}, {-half - 4, 0}, {half + 3, -8}, {-half - 3, -8}, {0, -15}}) {
      const Point centre{point.x + offset.x, point.y + offset.y};
      const auto collides = [&](const auto& other) {
        return std::abs(other.first.x - centre.x) < other.second + half + 1 && std::abs(other.first.y - centre.y) < 6.9;
      };
      if (centre.x - half < panel.top_left.x + 1 || centre.x + half > panel.bottom_right.x + 9 || centre.y < 4 ||
          std::ranges::any_of(taken, collides))
        continue;
      if (offset.y < -7)
        canvas.line(point, {centre.x - (offset.x > 0 ? half : offset.x < 0 ? -half : 0), centre.y + 3}, kGrey, 0.3);
      canvas.text(centre, shown, {.size = kSize});
      taken.emplace_back(centre, half);
      break;
    }
  }
}

void paint_legend(Canvas& canvas, Point corner, double width, const std::string& title,
                  const std::vector<LegendEntry>& entries) {
  constexpr double kSize = 6.5;
  canvas.text(corner, canvas.fitted(title, width, kSize), {.size = kSize, .align = Align::left});
  for (const LegendEntry& entry : entries) {
    corner.y += 9;
    canvas.dot({corner.x + 2.5, corner.y}, 4.5, entry.colour);
    canvas.text({corner.x + 8, corner.y}, canvas.fitted(entry.name, width - 8, kSize),
                {.size = kSize, .align = Align::left});
  }
}

Panel panel_in(double width, double height, Scale x, Scale y) {
  return {{42, 12}, {width - 10, height - 30}, std::move(x), std::move(y)};
}

}  // namespace composcan::draw
