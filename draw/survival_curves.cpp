#include "draw/survival_curves.h"

#include <algorithm>

#include "draw/axes.h"

namespace composcan::draw {
namespace {

constexpr double kCurvesWidth = 330;
constexpr double kCurvesLeft = 92;
constexpr double kAxisY = 180;
constexpr double kTableY = kAxisY + 36;
constexpr double kTableRow = 10;

// Steps too small to see are left out, so that a biobank's curve is no larger than a clinic's.
void paint_curve(Canvas& canvas, const Panel& panel, const SurvivalCurve& curve, Colour colour) {
  std::vector<Point> corners{panel.at(0, 1)};
  double last_tick = -1;
  for (const SurvivalCurve::Step& step : curve.steps) {
    const Point point = panel.at(step.time, step.survival);
    if (point.y - corners.back().y > 0.1 || &step == &curve.steps.back())
      corners.insert(corners.end(), {{point.x, corners.back().y}, point});
    if (!step.censored || point.x < last_tick + 1.2) continue;
    canvas.line({point.x, point.y - 1.8}, {point.x, point.y + 1.8}, colour, 0.4);
    last_tick = point.x;
  }
  canvas.path(corners, colour, 1.1);
}

void paint_at_risk(Canvas& canvas, const Panel& panel, const SurvivalCurve& curve, Colour colour, double y) {
  canvas.line({4, y}, {12, y}, colour, 1.6);
  canvas.text({15, y}, canvas.fitted(curve.name, kCurvesLeft - 29, 7), {.size = 7, .align = Align::left});
  for (const auto& [time, label] : panel.x.ticks) {
    const auto next = std::ranges::lower_bound(curve.steps, time, {}, &SurvivalCurve::Step::time);
    canvas.text({panel.at(time, 0).x, y}, std::to_string(next == curve.steps.end() ? 0 : next->at_risk), {.size = 7});
  }
}

}  // namespace

Figure survival_curves(std::vector<SurvivalCurve> curves, std::string title, std::string time_title,
                       std::string remark) {
  const double height = kTableY + kTableRow * static_cast<double>(curves.size() + 1);
  const auto paint = [curves = std::move(curves), title = std::move(title), time_title = std::move(time_title),
                      remark = std::move(remark)](Canvas& canvas) {
    double longest = 0;
    for (const SurvivalCurve& curve : curves) longest = std::max(longest, curve.steps.back().time);
    const Panel panel{{kCurvesLeft, 22},
                      {kCurvesWidth - 14, kAxisY},
                      linear_scale(0, longest, time_title),
                      linear_scale(0, 1, "Survival probability")};
    panel.paint_axes(canvas);
    canvas.text({kCurvesLeft, 9}, canvas.fitted(title, kCurvesWidth - kCurvesLeft - 4, 8),
                {.size = 8, .align = Align::left});
    canvas.text({kCurvesLeft + 6, kAxisY - 8}, remark, {.size = 7, .align = Align::left});
    canvas.text({4, kTableY}, "Number at risk", {.size = 7, .align = Align::left});
    for (std::size_t c = 0; c < curves.size(); ++c) {
      paint_curve(canvas, panel, curves[c], kCategoryColours.at(c));
      paint_at_risk(canvas, panel, curves[c], kCategoryColours.at(c), kTableY + kTableRow * static_cast<double>(c + 1));
    }
  };
  return {kCurvesWidth, height, paint};
}

}  // namespace composcan::draw
