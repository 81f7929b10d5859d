#include "draw/genome_figures.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "draw/axes.h"

namespace composcan::draw {
namespace {

constexpr double kDot = 2;

// Dots that would merge in one narrow column become one line, so a file's size depends on its area and not on the
// number of variants.
class DotColumn {
 public:
  static constexpr double kWidth = 0.5;
  static constexpr double kCell = 0.25;

  DotColumn(Canvas& canvas, double height, Colour colour)
      : canvas_(canvas), colour_(colour), occupied_(static_cast<std::size_t>(height / kCell) + 1) {}

  void add(Point point) {
    if (point.x >= x_ + kWidth) {
      flush();
      x_ = point.x;
    }
    occupied_[static_cast<std::size_t>(point.y / kCell)] = 1;
  }

  void flush() {
    constexpr std::ptrdiff_t kBridged = 3;
    for (auto first = std::ranges::find(occupied_, 1); first != occupied_.end();
         first = std::find(first, occupied_.end(), 1)) {
      auto last = first;
      for (auto next = first; next != occupied_.end() && next - last <= kBridged; ++next) {
        if (std::exchange(*next, 0) == 1) last = next;
      }
      const auto y_of = [&](auto cell) { return (static_cast<double>(cell - occupied_.begin()) + 0.5) * kCell; };
      canvas_.line({x_, y_of(first)}, {x_, y_of(last)}, colour_, kDot);
    }
  }

 private:
  Canvas& canvas_;
  Colour colour_;
  std::vector<std::uint8_t> occupied_;
  double x_ = -1;
};

// Chromosomes side by side; a lone one gets an axis in megabases.
struct GenomeAxis {
  std::vector<double> offsets;
  Scale scale;

  explicit GenomeAxis(const std::vector<ChromosomePoints>& chromosomes) {
    const auto first = [](const ChromosomePoints& c) { return c.points.front().position * 1e-6; };
    const auto length = [&](const ChromosomePoints& c) { return c.points.back().position * 1e-6 - first(c); };
    double total = 1e-5;
    for (const ChromosomePoints& chromosome : chromosomes) total += length(chromosome);
    const double gap = total * 0.006;
    if (chromosomes.size() == 1) {
      offsets = {0};
      scale = linear_scale(first(chromosomes[0]) - gap, first(chromosomes[0]) + total + gap,
                           fmt::format("Chromosome {}, Mb", chromosomes[0].name));
      return;
    }
    scale = {0, gap, "Chromosome", {}};
    for (const ChromosomePoints& chromosome : chromosomes) {
      offsets.push_back(scale.highest - first(chromosome));
      scale.ticks.emplace_back(scale.highest + length(chromosome) / 2, chromosome.name);
      scale.highest += length(chromosome) + gap;
    }
  }
};

}  // namespace

Figure manhattan_figure(const std::vector<ChromosomePoints>& chromosomes, const std::vector<LeadLabel>& leads,
                        const std::string& column) {
  constexpr double kWidth = 518;  // 183 mm, two journal columns
  constexpr double kHeight = 215;
  return {kWidth, kHeight, [&, column](Canvas& canvas) {
            const GenomeAxis axis(chromosomes);
            double highest = kGenomeWideSignificance + 0.7;
            for (const ChromosomePoints& c : chromosomes)
              highest =
                  std::max<double>(highest, std::ranges::max(c.points, {}, &ScanPoint::significance).significance);
            const Panel panel =
                panel_in(kWidth, kHeight, axis.scale, significance_scale(highest, significance_title(column)));
            const auto place = [&](std::size_t c, ScanPoint point) {
              return panel.at(axis.offsets[c] + point.position * 1e-6, point.significance);
            };

            for (std::size_t c = 0; c < chromosomes.size(); ++c) {
              DotColumn dots(canvas, kHeight, c % 2 == 0 ? kBlue : kSkyBlue);
              for (const ScanPoint& point : chromosomes[c].points) dots.add(place(c, point));
              dots.flush();
            }
            panel.paint_axes(canvas);
            canvas.dashed_line(panel.at(panel.x.lowest, kGenomeWideSignificance),
                               panel.at(panel.x.highest, kGenomeWideSignificance), kVermilion);
            std::vector<std::pair<Point, std::string>> labels;
            labels.reserve(leads.size());
            for (const LeadLabel& lead : leads) labels.emplace_back(place(lead.chromosome, lead.point), lead.text);
            paint_labels(canvas, panel, labels);
            for (const auto& [point, text] : labels) canvas.dot(point, 1.8 * kDot, kVermilion);
          }};
}

Figure qq_figure(const std::vector<Quantile>& quantiles, double lambda, const std::string& column) {
  constexpr double kSide = 252;  // 89 mm, one journal column
  return {kSide, kSide, [&quantiles, lambda, column](Canvas& canvas) {
            const double most_expected = std::ranges::max(quantiles, {}, &Quantile::expected).expected;
            double highest = most_expected;
            std::vector<Point> band;
            for (const Quantile& q : quantiles) highest = std::max({highest, q.observed, q.band_high});
            const Panel panel = panel_in(kSide, kSide, linear_scale(0, most_expected * 1.04, "Expected −log₁₀ p"),
                                         significance_scale(highest, "Observed " + significance_title(column)));
            band.reserve(2 * quantiles.size());
            for (const Quantile& q : quantiles) band.push_back(panel.at(q.expected, q.band_low));
            for (auto q = quantiles.rbegin(); q != quantiles.rend(); ++q)
              band.push_back(panel.at(q->expected, q->band_high));
            canvas.polygon(band, kPaleGrey);
            panel.paint_axes(canvas);
            canvas.line(panel.at(0, 0), panel.at(most_expected, most_expected), kVermilion);
            Point last{-1, -1};
            for (const Quantile& q : quantiles) {
              const Point point = panel.at(q.expected, q.observed);
              if (std::hypot(point.x - last.x, point.y - last.y) < 0.3) continue;
              canvas.dot(last = point, 1.2 * kDot, kBlue);
            }
            canvas.text({panel.top_left.x + 8, panel.top_left.y + 6}, fmt::format("λ = {:.3f}", lambda),
                        {.size = 8, .align = Align::left});
          }};
}

}  // namespace composcan::draw
