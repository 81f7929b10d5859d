#include "tests/calibration/simulated_scan.h"

#include <numeric>
#include <utility>

#include "engine/composition/lineage_shares.h"
#include "engine/composition/metric.h"
#include "io/lm22.h"
#include "io/text.h"

namespace composcan::test {

std::vector<std::string> lm22_types() {
  std::vector<std::string> types;
  for (std::string_view lines = io::lm22_names(); !lines.empty(); io::take_field(lines, '\n'))
    types.emplace_back(io::take_field(lines, '\t'));
  return types;
}

stats::Phenotypes phenotypes_of(const Matrix& proportions) {
  engine::Composition composition{.cell_types = lm22_types(),
                                  .proportions = proportions,
                                  .without_zeros = proportions.array() + 1e-4,
                                  .tree = std::make_shared<engine::CellTree>("lm22")};
  Log quiet;
  const engine::LineageShares shares = engine::lineage_shares(composition);
  stats::Phenotypes phenotypes{.lineages = stats::lineage_traits(shares),
                               .log_ratios = engine::log_ratios(composition, "", quiet),
                               .shares = {{proportions, shares.parents}}};
  phenotypes.distances.add("d",
                           {engine::MetricDistances(composition).distances(engine::parse_metrics({}, true)[0], true)});
  return phenotypes;
}

stats::Phenotypes as_large(stats::Phenotypes phenotypes, Index n_anchors) {
  const stats::DistanceSet dense = std::exchange(phenotypes.distances, {});
  const Matrix& d = dense.sources()[0].matrix;
  std::vector<Index> anchors(d.rows());
  std::iota(anchors.begin(), anchors.end(), 0);
  Random(1).shuffle(std::span(anchors));
  anchors.resize(n_anchors);
  phenotypes.distances.add(
      "d", stats::anchored_distances(d.rows(), anchors,
                                     [&](const std::vector<Index>& samples) -> Matrix { return d(anchors, samples); }));
  phenotypes.large = true;
  return phenotypes;
}

const std::vector<std::string>& default_tests() {
  static const std::vector<std::string> kTests{"distance", "kernel", "spread", "lineages", "profile"};
  return kTests;
}

SimulatedScan::SimulatedScan(const stats::Traits& traits, const std::vector<std::string>& tests,
                             stats::SharedCovariance kinship)
    : suite_(traits, {stats::test_kinds(tests)}, std::move(kinship)), tester_(suite_) {}

void SimulatedScan::add(const Vector& dosages) {
  narrow_ = dosages.cast<float>();
  const std::span<const float> row(narrow_.data(), narrow_.size());
  const stats::DosageSummary summary = stats::loops_for<stats::LaneLoops>().summarise(row.data(), row.size());
  if (summary.highest > summary.lowest) tester_.add(row, summary);
}

LogPs SimulatedScan::finish() {
  const std::span<const double> values = tester_.finish();
  LogPs log_ps;
  for (const stats::TestSuite::Column& column : suite_.columns()) {
    if (column.kind != ColumnKind::p_value) continue;
    std::vector<double>& own = log_ps[column.name];
    for (std::size_t i = column.slot; i < values.size(); i += suite_.n_slots()) own.push_back(values[i]);
  }
  return log_ps;
}

void tally(const std::string& prefix, const LogPs& log_ps, const std::vector<double>& levels, Rates& counts) {
  for (const auto& [column, values] : log_ps) {
    std::vector<double>& row = counts[prefix + column];
    row.resize(levels.size() + 1);
    for (std::size_t level = 0; level < row.size(); ++level) {
      const double bar = level < levels.size() ? std::log(levels[level]) : 0;
      row[level] += static_cast<double>(std::ranges::count_if(values, [bar](double log_p) { return log_p <= bar; }));
    }
  }
}

Rates pooled_rates(const std::vector<Rates>& tallies) {
  Rates rates;
  for (const Rates& of_study : tallies) {
    for (const auto& [column, row] : of_study) {
      rates[column].resize(row.size());
      std::ranges::transform(rates[column], row, rates[column].begin(), std::plus());
    }
  }
  for (auto& [column, row] : rates) {
    const double tested = row.back();
    row.pop_back();
    for (double& rate : row) rate /= tested;
  }
  return rates;
}

Vector draw_genotypes(const Vector& frequencies, Random& random) {
  Vector g(frequencies.size());
  const double* f = frequencies.data();
  for (double& dosage : std::span(g.data(), g.size())) {
    const std::uint64_t bits = random.bits();
    const auto bar = static_cast<std::int64_t>(*f++ * 0x1p32);
    dosage = static_cast<int>(static_cast<std::int64_t>(bits >> 32) < bar) +
             static_cast<int>(static_cast<std::int64_t>(bits & 0xffffffff) < bar);
  }
  return g;
}

}  // namespace composcan::test
