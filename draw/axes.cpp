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

Scale linear_scale(double lowest, double highest, std::string title) {
  if (!(highest > lowest)) highest = lowest + 1;
  Scale scale{lowest, highest, std::move(title), {}};
  const double step = round_step((highest - lowest) / 7);
  for (auto i = std::lround(std::ceil(lowest / step)); static_cast<double>(i) * step <= highest * (1 + 1e-12); ++i) {
    scale.ticks.emplace_back(static_cast<double>(i) * step, tick_label(static_cast<double>(i) * step));
  }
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

void Panel::paint_axes(Canvas& canvas) const {
  const double left = top_left.x;
  const double bottom = bottom_right.y;
  canvas.line(top_left, {left, bottom});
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
  canvas.text({(left + bottom_right.x) / 2, bottom + 22}, x.title, {.size = 8});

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

Panel panel_in(double width, double height, Scale x, Scale y) {
  return {{42, 12}, {width - 10, height - 30}, std::move(x), std::move(y)};
}

}  // namespace composcan::draw
