#include "engine/composition/metric.h"

#include <map>
#include <utility>

#include "io/text.h"
#include "stats/traits/anchors.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

using Base = Metric::Base;

std::optional<Metric> parse_metric(const std::string& typed) {
  static const std::map<std::string_view, std::pair<Base, double>> kBases{
      {"gunifrac", {Base::generalised_unifrac, 0.5}}, {"weighted-unifrac", {Base::generalised_unifrac, 1}},
      {"unifrac", {Base::unweighted_unifrac, 0}},     {"euclidean", {Base::euclidean, 0}},
      {"correlation", {Base::correlation, 0}},        {"aitchison", {Base::aitchison, 0}},
      {"bray-curtis", {Base::bray_curtis, 0}}};
  const std::string lower = io::lower_case(typed);
  std::string_view form = lower;
  std::string_view alpha = io::take_field(form, '+');
  const auto base = kBases.find(io::take_field(alpha, ':'));
  if (base == kBases.end() || (!alpha.empty() && base->first != "gunifrac")) return std::nullopt;
  Metric metric{typed, base->second.first,
                alpha.empty() ? base->second.second : io::parse_exactly<double>(alpha).value_or(-1)};
  if (!(metric.alpha >= 0 && metric.alpha <= 1)) return std::nullopt;
  if (form.empty()) return metric;
  if (io::take_field(form, ':') != "knn") return std::nullopt;
  metric.neighbours = io::parse_exactly<Index>(io::take_field(form, ':')).value_or(0);
  metric.sigma = io::parse_exactly<double>(form).value_or(0);
  return metric.neighbours > 0 && metric.sigma > 1e-6 && metric.sigma < 1e6 ? std::optional(metric) : std::nullopt;
}

std::vector<std::string> with_nine_spelt_out(const std::vector<std::string>& typed) {
  std::vector<std::string> names;
  for (const std::string& name : typed) {
    names.push_back(name == "nine" ? "correlation" : name);
    if (name != "nine") continue;
    for (const std::string base : {"gunifrac", "euclidean"}) {
      names.insert(names.end(), {base, base + "+knn:40:0.2", base + "+knn:40:0.25", base + "+knn:40:0.5"});
    }
  }
  return names;
}

stats::MetricSpace space_of(const Composition& composition, const Metric& metric) {
  using stats::MetricSpace;
  const Matrix& p = composition.proportions;
  switch (metric.base) {
    case Base::euclidean:
    case Base::aitchison:
      return MetricSpace::euclidean(coordinates_of(composition, {.base = metric.base}));
    case Base::bray_curtis:
      return MetricSpace::bray_curtis(p);
    case Base::correlation:
      if (Index flattest = 0; (p.rowwise().maxCoeff() - p.rowwise().minCoeff()).minCoeff(&flattest) < 1e-12) {
        throw Error("{}, sample {}: all its cell types are equal, so it has no correlation. Use another --metric.",
                    composition.file, io::in_quotes(composition.ids[flattest].label()));
      }
      return MetricSpace::correlation(p);
    default:
      const auto [tree, node_of_type] =
          composition.tree->place(composition.cell_types, composition.file, CellTree::Lengths::required);
      Matrix nodes = stats::node_proportions(tree, p, node_of_type);
      if (metric.base == Base::unweighted_unifrac)
        return MetricSpace::unweighted_unifrac(std::move(nodes), tree.lengths);
      return MetricSpace::generalised_unifrac(std::move(nodes), tree.lengths, metric.alpha);
  }
}

}  // namespace

std::vector<Metric> parse_metrics(const std::vector<std::string>& typed, bool has_tree) {
  if (typed.empty()) return parse_metrics({has_tree ? "gunifrac" : "aitchison"}, has_tree);
  std::vector<Metric> metrics;
  for (const std::string& name : with_nine_spelt_out(typed)) {
    const auto metric = parse_metric(name);
    if (!metric) {
      throw Error(
          "--metric {} is unknown. Use gunifrac[:ALPHA] with ALPHA from 0 to 1, unifrac, weighted-unifrac, "
          "euclidean, correlation, aitchison or bray-curtis, each with +knn:K:SIGMA if wanted; or nine.",
          io::in_quotes(name));
    }
    if (!has_tree && (metric->base == Base::generalised_unifrac || metric->base == Base::unweighted_unifrac)) {
      throw Error("--metric {} needs a lineage. Give --tree FILE.nwk, or --tree lm22 for CIBERSORT's cell types.",
                  name);
    }
    metrics.push_back(*metric);
  }
  return metrics;
}

Matrix coordinates_of(const Composition& composition, const Metric& metric) {
  if (metric.neighbours > 0) return {};
  if (metric.base == Base::aitchison) return stats::centred_log_ratios(composition.positive());
  return metric.base == Base::euclidean ? composition.proportions : Matrix();
}

void add_anchored_distances(const Composition& composition, const std::vector<Metric>& metrics,
                            const std::vector<Index>& order, stats::DistanceSet& set) {
  const Index n = std::ssize(order);
  const std::vector<Index> anchors(order.begin(), order.begin() + stats::kAnchors);
  // Neighbours are sought among as many samples as 16 million distances allow.
  const Index n_candidates = std::min(n, std::max(2 * stats::kAnchors, (Index{1} << 24) / n));
  std::map<std::tuple<Base, double, Index>, Vector> known_radii;
  for (const Metric& metric : metrics) {
    const stats::MetricSpace space = space_of(composition, metric);
    Vector& radii = known_radii[{metric.base, metric.alpha, metric.neighbours}];
    if (metric.neighbours > 0 && radii.size() == 0)
      radii = stats::neighbourhood_radii(space, {order.begin(), order.begin() + n_candidates}, metric.neighbours);
    const Eigen::MatrixXf subset = space.subset(anchors);
    const auto to_anchors = [&](const std::vector<Index>& samples) {
      Matrix plain = space.to_subset(samples, subset);
      if (metric.neighbours == 0) return plain;
      return stats::nearest_neighbour_form(std::move(plain), select_entries(radii, anchors),
                                           select_entries(radii, samples), metric.sigma);
    };
    set.add(metric.name, stats::anchored_distances(n, anchors, to_anchors, coordinates_of(composition, metric)));
  }
}

const Matrix& MetricDistances::base(const Metric& metric) {
  if (remembered_ == std::pair(metric.base, metric.alpha)) return base_;
  base_ = Matrix();
  base_ = space_of(composition_, metric).all_pairs();
  remembered_ = {metric.base, metric.alpha};
  radii_neighbours_ = 0;
  return base_;
}

const Vector& MetricDistances::radii(const Metric& metric) {
  const Matrix& distances = base(metric);
  if (radii_neighbours_ != metric.neighbours) radii_ = stats::neighbourhood_radii(distances, metric.neighbours);
  radii_neighbours_ = metric.neighbours;
  return radii_;
}

Matrix MetricDistances::distances(const Metric& metric, bool last) {
  const Matrix& plain = base(metric);
  if (metric.neighbours > 0) return stats::nearest_neighbour_form(plain, radii(metric), radii(metric), metric.sigma);
  if (!last) return plain;
  remembered_.reset();
  return std::move(base_);
}

}  // namespace composcan::engine
