#include "draw/locus_figure.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "draw/axes.h"

namespace composcan::draw {
namespace {

constexpr double kFigureWidth = 518;
constexpr double kLeft = 42;
constexpr double kRegionRight = 276;  // beside a tree
constexpr double kRegionBottom = 165;
constexpr double kGeneRow = 12;
constexpr std::size_t kMostGeneRows = 5;
constexpr double kSharesHeight = 105;
constexpr double kTreeRow = 9.5;
constexpr double kSmall = 6.5;

constexpr std::array kLdColours{kBlue, kSkyBlue, kGreen, kOrange, kVermilion};

Colour ld_colour(float r2) {
  return std::isnan(r2) ? kPaleGrey : kLdColours[std::min(static_cast<std::size_t>(5 * r2), std::size_t{4})];
}

Point place(const Panel& panel, ScanPoint point) { return panel.at(point.position * 1e-6, point.significance); }

void paint_diamond(Canvas& canvas, Point c, double radius, Colour colour) {
  canvas.polygon(std::array{Point{c.x, c.y - radius}, Point{c.x + radius, c.y}, Point{c.x, c.y + radius},
                            Point{c.x - radius, c.y}},
                 colour);
}

void paint_variants(Canvas& canvas, const Panel& panel, const Region& region) {
  const auto paint = [&](bool credible, std::optional<Colour> only, double diameter, Colour colour) {
    std::vector<Point> centres;
    for (const RegionalVariant& v : region.variants) {
      if (v.credible == credible && (!only || ld_colour(v.r2) == only)) centres.push_back(place(panel, v.point));
    }
    canvas.dots(centres, diameter, colour);
  };
  for (const bool credible : {false, true}) {
    if (credible) paint(true, std::nullopt, 5.2, kInk);
    paint(credible, kPaleGrey, 3.4, kPaleGrey);
    for (const Colour colour : kLdColours) paint(credible, colour, 3.4, colour);
  }
  std::vector<std::pair<Point, std::string>> labels;
  for (const LeadLabel& signal : region.signals) labels.emplace_back(place(panel, signal.point), signal.text);
  paint_labels(canvas, panel, labels);
  for (const auto& label : labels) {
    paint_diamond(canvas, label.first, 4.6, kInk);
    paint_diamond(canvas, label.first, 3.4, &label == labels.data() ? kPurple : kWhite);
  }
}

void paint_key(Canvas& canvas, double y) {
  double x = kLeft;
  const auto word = [&](const std::string& text) {
    canvas.text({x, y}, text, {.size = kSmall, .align = Align::left});
    x += canvas.text_width(text, kSmall) + 3;
  };
  word("r² with the lead: 0");
  for (const Colour colour : kLdColours) {
    canvas.box({x, y - 2.5}, {x + 11, y + 2.5}, colour);
    x += 11;
  }
  x += 3;
  word("1");
  canvas.dot({x + 10, y}, 5.2, kInk);
  canvas.dot({x + 10, y}, 3.4, kWhite);
  x += 16;
  word("95% credible set");
}

// Genes that code for a protein choose their row first, and of those the nearest to the lead.
void paint_genes(Canvas& canvas, const Panel& panel, const Region& region, double top) {
  std::vector<TrackGene> genes = region.genes;
  std::ranges::stable_sort(genes, {}, [lead = region.signals[0].point.position](const TrackGene& gene) {
    const std::int64_t distance = std::abs(std::int64_t{lead} - std::clamp(lead, gene.first, gene.last));
    return std::pair(distance > 0 && !gene.coding, distance);
  });
  std::array<std::vector<std::pair<double, double>>, kMostGeneRows> rows;
  std::size_t n_hidden = 0;
  const auto x_of = [&](std::uint32_t position) {
    return std::clamp(panel.at(position * 1e-6, 0).x, panel.top_left.x, panel.bottom_right.x);
  };
  for (const TrackGene& gene : genes) {
    const std::string name = canvas.fitted(gene.name, 60, 6);
    const std::string label = gene.reverse ? "←" + name : name + "→";
    const double half = canvas.text_width(label, 6) / 2;
    const double centre =
        std::clamp((x_of(gene.first) + x_of(gene.last)) / 2, panel.top_left.x + half, panel.bottom_right.x - half);
    const double left = std::min(x_of(gene.first), centre - half) - 2;
    const double right = std::max(x_of(gene.last), centre + half) + 2;
    auto* const row = std::ranges::find_if(rows, [&](const auto& taken) {
      return std::ranges::none_of(taken, [&](const auto& other) { return other.first < right && left < other.second; });
    });
    if (row == rows.end()) {
      ++n_hidden;
      continue;
    }
    row->emplace_back(left, right);
    const double y = top + kGeneRow * static_cast<double>(row - rows.begin());
    const Colour colour = gene.coding ? kInk : kGrey;
    canvas.text({centre, y}, label, {.size = 6, .colour = colour});
    canvas.box({x_of(gene.first) - 0.3, y + 4}, {x_of(gene.last) + 0.3, y + 6}, colour);
  }
  if (n_hidden == 0) return;
  canvas.text({kLeft - 4, top}, fmt::format("{} more", n_hidden), {.size = 6, .align = Align::right, .colour = kGrey});
  canvas.text({kLeft - 4, top + 7}, n_hidden == 1 ? "gene" : "genes",
              {.size = 6, .align = Align::right, .colour = kGrey});
}

void paint_region(Canvas& canvas, const Region& region, double right, double axis_y) {
  const auto [first, last] =
      std::ranges::minmax(region.variants, {}, [](const RegionalVariant& v) { return v.point.position; });
  const double highest = std::ranges::max(region.variants, {}, [](const RegionalVariant& v) {
                           return v.point.significance;
                         }).point.significance;
  Panel panel{{kLeft, 26},
              {right, kRegionBottom},
              padded_scale(first.point.position * 1e-6, last.point.position * 1e-6,
                           fmt::format("Chromosome {}, Mb", region.chromosome), 6),
              linear_scale(0, 1.08 * std::max(highest, kGenomeWideSignificance), significance_title(region.column), 6)};
  panel.paint_y_axis(canvas);
  canvas.line(panel.at(panel.x.lowest, 0), panel.bottom_right, kGrey, 0.3);
  canvas.dashed_line(panel.at(panel.x.lowest, kGenomeWideSignificance),
                     panel.at(panel.x.highest, kGenomeWideSignificance), kGrey);
  paint_key(canvas, 9);
  paint_variants(canvas, panel, region);
  paint_genes(canvas, panel, region, kRegionBottom + 9);
  panel.bottom_right.y = axis_y;
  panel.paint_x_axis(canvas);
}

void paint_shares(Canvas& canvas, const SharesByGenotype& shares, double left, double right, double top, bool first) {
  double highest = 0;
  Scale genotypes{-0.6, static_cast<double>(shares.genotypes.size()) - 0.4, "", {}};
  for (const SharesByGenotype::Genotype& genotype : shares.genotypes) {
    highest = std::max(highest, 100 * (genotype.mean + genotype.half_interval));
    genotypes.ticks.emplace_back(genotypes.ticks.size(), "");
  }
  const Panel panel{{left, top + 12},
                    {right, top + kSharesHeight - 24},
                    genotypes,
                    linear_scale(0, 1.05 * highest, first ? "Mean share, %" : "", 4)};
  canvas.text({(left + right) / 2 - 5, top + 3}, canvas.fitted(shares.name, right - left + 20, kSmall),
              {.size = kSmall});
  for (std::size_t g = 0; g < shares.genotypes.size(); ++g) {
    const SharesByGenotype::Genotype& own = shares.genotypes[g];
    const auto x = static_cast<double>(g);
    canvas.box(panel.at(x - 0.33, 0), panel.at(x + 0.33, 100 * own.mean), kSkyBlue);
    canvas.line(panel.at(x, 100 * std::max(own.mean - own.half_interval, 0.0)),
                panel.at(x, 100 * (own.mean + own.half_interval)));
    canvas.text({panel.at(x, 0).x, panel.bottom_right.y + 8}, own.name, {.size = 6});
    canvas.text({panel.at(x, 0).x, panel.bottom_right.y + 16}, std::to_string(own.n), {.size = 5, .colour = kGrey});
  }
  if (first)
    canvas.text({left - 5, panel.bottom_right.y + 16}, "samples", {.size = 5, .align = Align::right, .colour = kGrey});
  panel.paint_axes(canvas);
}

// An indented tree, with each lineage's fold change on its line.
void paint_tree(Canvas& canvas, const LocusPicture& picture, double left) {
  constexpr double kNarrowestForest = 76;
  constexpr double kFullColourZ = 5;
  const std::vector<TreeRow>& tree = picture.tree;
  double lowest = 0;
  double highest = 0;
  double widest_name = 0;
  std::vector<double> depths;
  for (const TreeRow& row : tree) {
    depths.push_back(row.parent < 0 ? 0 : depths[row.parent] + 1);
    widest_name = std::max(widest_name, canvas.text_width(row.name, kSmall));
    // One very wide interval must not squeeze the rest.
    lowest = std::fmin(lowest, row.log_fold - std::min(row.half_interval, 0.7));
    highest = std::fmax(highest, row.log_fold + std::min(row.half_interval, 0.7));
  }
  const auto count = static_cast<double>(tree.size());
  const Panel panel{{std::min(left + widest_name + 44, kFigureWidth - kNarrowestForest - 12), 20},
                    {kFigureWidth - 12, 20 + kTreeRow * (count + 0.5)},
                    ratio_scale(lowest, highest, "Fold change"),
                    {count - 0.25, -0.75, "", {}}};
  const double indent = std::min(6.0, 30 / std::max(std::ranges::max(depths), 1.0));
  const auto node = [&](std::size_t r) {
    return Point{left + 3 + indent * depths[r], panel.at(0, static_cast<double>(r)).y};
  };
  const std::string chosen =
      tree.size() < picture.n_lineages ? fmt::format(" ({} of {} lineages)", tree.size(), picture.n_lineages) : "";
  canvas.text({left, 9}, fmt::format("Effect of each {} allele{}", canvas.fitted(picture.effect_allele, 40), chosen),
              {.align = Align::left});
  panel.paint_x_axis(canvas);
  canvas.dashed_line(panel.at(0, panel.y.lowest), panel.at(0, panel.y.highest), kGrey);
  for (std::size_t r = 0; r < tree.size(); ++r) {
    if (tree[r].parent >= 0)
      canvas.path(std::array{node(tree[r].parent), Point{node(tree[r].parent).x, node(r).y}, node(r)}, kGrey, 0.5);
  }
  for (std::size_t r = 0; r < tree.size(); ++r) {
    const TreeRow& row = tree[r];
    const auto mark = [&](Point centre, double diameter) {
      canvas.dot(centre, diameter + 0.7, kGrey);
      canvas.dot(centre, diameter, diverging_colour(row.z / kFullColourZ));
    };
    mark(node(r), 5);
    canvas.text({node(r).x + 5.5, node(r).y}, canvas.fitted(row.name, panel.top_left.x - node(r).x - 8, kSmall),
                {.size = kSmall, .align = Align::left});
    if (std::isnan(row.log_fold)) continue;
    const auto at = [&](double value) {
      return Point{panel.at(std::clamp(value, panel.x.lowest, panel.x.highest), 0).x, node(r).y};
    };
    canvas.line(at(row.log_fold - row.half_interval), at(row.log_fold + row.half_interval));
    mark(at(row.log_fold), 3.6);
  }
}

}  // namespace

Figure locus_figure(LocusPicture picture) {
  const double axis_y = kRegionBottom + (picture.region.genes.empty() ? 0 : kGeneRow * kMostGeneRows + 8);
  const double shares_top = axis_y + 36;
  const double height = std::max(shares_top + (picture.shares.empty() ? 0 : kSharesHeight),
                                 56 + kTreeRow * static_cast<double>(picture.tree.size()));
  const auto paint = [=, picture = std::move(picture)](Canvas& canvas) {
    paint_region(canvas, picture.region, picture.tree.empty() ? kFigureWidth - 12 : kRegionRight, axis_y);
    for (std::size_t s = 0; s < picture.shares.size(); ++s) {
      const double left = kLeft + 87 * static_cast<double>(s);
      paint_shares(canvas, picture.shares[s], left, left + 60, shares_top, s == 0);
    }
    if (!picture.tree.empty()) paint_tree(canvas, picture, kRegionRight + 16);
  };
  return {kFigureWidth, height, paint};
}

}  // namespace composcan::draw
