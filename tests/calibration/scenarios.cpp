#include "tests/calibration/scenarios.h"

#include "engine/composition/metric.h"
#include "io/lm22.h"
#include "io/text.h"
#include "stats/scan/variant_tester.h"
#include "stats/simulation/tissue.h"
#include "support/parallel.h"

namespace composcan::test {
namespace {

class DataSet {
 public:
  DataSet(const Scenario& scenario, int index)
      : scenario_(scenario), random_(7, index), n_(scenario.n_samples), dosages_(n_) {
    population_ = Vector::NullaryExpr(
        n_, [&](Index i) { return scenario.cline ? random_.uniform() : static_cast<double>(i % 2); });
    stats::TissueEffects effects(n_);
    effects.shift(population_, 0, scenario.population_shift);
    effects.widen(population_, scenario.population_spread);
    if (has_signal()) {
      draw_variant();
      const Vector g = Eigen::Map<Eigen::VectorXf>(dosages_.data(), n_).cast<double>();
      effects.shift(g, 0, scenario.shift_per_allele);
      effects.widen(g, scenario.spread_per_allele);
    }
    engine::Composition composition{.proportions = stats::simulate_tissue(effects, random_),
                                    .tree = std::make_shared<engine::CellTree>("lm22")};
    for (std::string_view lines = io::lm22_names(); !lines.empty(); io::take_field(lines, '\n'))
      composition.cell_types.emplace_back(io::take_field(lines, '\t'));
    Matrix d = engine::MetricDistances(composition).distances(engine::parse_metrics({}, true)[0], true);
    if (scenario.outlier) {
      d.col(0).tail(n_ - 1).array() += 3;
      d.row(0) = d.col(0).transpose().eval();
    }
    phenotypes_.distances.add("d", {std::move(d)});
  }

  // Adds the number of variants at or below each level.
  void count(int n_variants, const std::vector<double>& levels, Rates& counts) {
    const std::vector<stats::Covariate> covariates{{"population", population_, {}}};
    phenotypes_.interaction = population_;
    const stats::Traits traits(phenotypes_, covariates, n_);
    const auto exact = std::make_unique<stats::TestSuite>(
        traits, stats::TestPlan{stats::test_kinds({"distance", "kernel", "interaction"})});
    phenotypes_.interaction.reset();
    const auto published =
        std::make_unique<stats::TestSuite>(traits, stats::TestPlan{stats::test_kinds({"microbiomegwas"})});
    const auto exact_tester = std::make_unique<stats::VariantTester>(*exact);
    const auto published_tester = std::make_unique<stats::VariantTester>(*published);
    for (int variant = 1; variant <= n_variants; ++variant) {
      if (!has_signal()) draw_variant();
      exact_tester->add(dosages_, summary());
      if (scenario_.poorly_imputed)
        std::ranges::transform(dosages_, dosages_.begin(), [](float g) { return std::round(g); });
      if (summary().highest > summary().lowest) published_tester->add(dosages_, summary());
      if (variant % 2048 != 0 && variant != n_variants) continue;
      tally("", *exact, exact_tester->finish(), levels, counts);
      tally("published ", *published, published_tester->finish(), levels, counts);
    }
  }

 private:
  [[nodiscard]] bool has_signal() const { return scenario_.shift_per_allele != 1 || scenario_.spread_per_allele != 1; }
  [[nodiscard]] stats::DosageSummary summary() const {
    return stats::loops_for<stats::LaneLoops>().summarise(dosages_.data(), n_);
  }

  // Until one passes the default filters: a minor allele frequency of 0.05 and a count of 10.
  void draw_variant() {
    for (double count = 0; std::min(count, 2.0 * n_ - count) < std::max(10.0, 0.1 * n_); count = summary().sum) {
      const double f = has_signal() ? 0.3 : 0.05 + 0.45 * random_.uniform();
      const double sd = std::sqrt(scenario_.fst * f * (1 - f));
      const double first = std::clamp(f + sd * random_.normal(), 0.0, 1.0);
      const double second = std::clamp(f + sd * random_.normal(), 0.0, 1.0);
      for (int i = 0; i < n_; ++i) {
        const double own = first + (second - first) * population_[i];
        dosages_[i] = static_cast<float>(haplotype(own) + haplotype(own));
      }
    }
  }

  // A poorly imputed haplotype lies anywhere between its allele and the frequency, for an R2 of about a third.
  double haplotype(double frequency) {
    const double allele = random_.uniform() < frequency ? 1 : 0;
    return scenario_.poorly_imputed ? frequency + random_.uniform() * (allele - frequency) : allele;
  }

  static void tally(const std::string& prefix, const stats::TestSuite& tests, std::span<const double> values,
                    const std::vector<double>& levels, Rates& counts) {
    for (const stats::TestSuite::Column& column : tests.columns()) {
      if (column.kind != ColumnKind::p_value) continue;
      std::vector<double>& row = counts[prefix + column.name];
      row.resize(levels.size());
      for (std::size_t level = 0; level < levels.size(); ++level) {
        const double bar = std::log(levels[level]);
        for (std::size_t i = column.slot; i < values.size(); i += tests.n_slots())
          row[level] += values[i] <= bar ? 1 : 0;
      }
    }
  }

  const Scenario& scenario_;
  Random random_;
  int n_;
  Vector population_;
  std::vector<float> dosages_;
  stats::Phenotypes phenotypes_;
};

}  // namespace

std::vector<Scenario> null_scenarios() {
  return {{.name = "plain null"},
          {.name = "covariate shifts the composition", .population_shift = 2},
          {.name = "two populations differ in mean", .fst = 0.05, .population_shift = 2},
          {.name = "two populations differ in spread", .fst = 0.05, .population_spread = 1.5},
          {.name = "a cline in both", .fst = 0.05, .cline = true, .population_shift = 2, .population_spread = 1.5},
          {.name = "spread differs with the interacting covariate", .population_spread = 2},
          {.name = "poor imputation", .poorly_imputed = true},
          {.name = "one outlier", .outlier = true},
          {.name = "50 samples", .n_samples = 50}};
}

std::vector<Scenario> signal_scenarios() {
  return {{.name = "myeloid share x 1.3 an allele", .shift_per_allele = 1.3},
          {.name = "myeloid share x 1.45 an allele", .shift_per_allele = 1.45},
          {.name = "spread x 1.15 an allele", .spread_per_allele = 1.15},
          {.name = "spread x 1.25 an allele", .spread_per_allele = 1.25}};
}

Rates rejection_rates(const Scenario& scenario, int n_data_sets, int variants_each, const std::vector<double>& levels) {
  std::vector<Rates> counts(n_data_sets);
  parallel_for(n_data_sets, [&](std::ptrdiff_t index) {
    DataSet(scenario, static_cast<int>(index)).count(variants_each, levels, counts[index]);
  });
  Rates rates;
  for (const Rates& of_data_set : counts) {
    for (const auto& [column, row] : of_data_set) {
      rates[column].resize(levels.size());
      for (std::size_t level = 0; level < levels.size(); ++level)
        rates[column][level] += row[level] / n_data_sets / variants_each;
    }
  }
  return rates;
}

}  // namespace composcan::test
