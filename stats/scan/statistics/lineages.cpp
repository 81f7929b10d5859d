// Does one cell type or one branch of the tree move? A t test of each, combined by the Cauchy method.

#include <cmath>

#include "stats/centring.h"
#include "stats/loops/cauchy_terms.h"
#include "stats/scan/trait_regression.h"

namespace composcan::stats {
namespace {

// Those that are tested, less any that the covariates explain.
NamedColumns varying_lineages(const Traits& traits) {
  const LineageTraits& all = traits.phenotypes().lineages;
  NamedColumns varying{{}, Matrix(traits.basis().rows(), 0)};
  if (all.n_tested == 0) return varying;
  const Vector lengths = unit_residuals(all.values.leftCols(all.n_tested), traits.basis()).second;
  std::vector<Index> kept;
  for (Index k = 0; k < all.n_tested; ++k) {
    if (std::isnan(lengths[k])) continue;
    kept.push_back(k);
    varying.names.push_back(without_spaces(all.names[k]));
  }
  varying.values = all.values(Eigen::all, kept);
  return varying;
}

class LineagesTest final : public VariantTest {
 public:
  explicit LineagesTest(const TestSetup& setup) : LineagesTest(setup.model, varying_lineages(setup.model.traits())) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    return {{{"lineage_p", ColumnKind::p_value, "lineage"}, true},
            {{"lineage", ColumnKind::label, "lineage"}, false, names_}};
  }

  [[nodiscard]] Runner runner() const override {
    return [this](VariantBatch& batch, Values values) {
      CauchySums sums{};
      for (std::size_t v = 0; v < batch.size(); ++v) {
        if (v % kLanes == 0)
          batch.loops().sum_cauchy_terms(batch.correlations(v / kLanes) + regression_.traits().first, names_.size(),
                                         series_, &sums);
        if (!batch.collinear(v)) finish(batch, v, sums, values[v]);
      }
    };
  }

  // A small combined p is the harmonic mean of its parts, and 1 / p is about |rho| (1 - rho^2)^(-degrees / 2).
  [[nodiscard]] Permuter permuter(std::size_t) const override {
    const auto power = static_cast<float>((model_.degrees() - 1) / 2);
    return model_.permuter(regression_.traits().directions, [power](const Vector& correlations) {
      thread_local Eigen::ArrayXf sizes, logs;
      sizes = correlations.array().abs().cast<float>().min(0.999999F);
      logs = -power * (1 - sizes.square()).log();
      const float largest = logs.maxCoeff();
      return double{largest} + std::log(double{(sizes * (logs - largest).exp()).sum()});
    });
  }

  [[nodiscard]] double cost_of_swap() const override { return 8 * static_cast<double>(names_.size()); }

 private:
  LineagesTest(NullModel& model, NamedColumns lineages)
      : model_(model),
        names_(std::move(lineages.names)),
        regression_(model, lineages.values),
        series_(cauchy_series([this](double rho) { return regression_.log_p(rho); }, kLogNotableP)) {}

  // The vector loop has summed the terms with p >= 0.01. The others need their guards.
  void finish(VariantBatch& batch, std::size_t v, const CauchySums& sums, double* out) const {
    const std::size_t lane = v % kLanes;
    const Index count = std::ssize(names_);
    CauchyCombination combination;
    out[1] = count > 0 ? sums.strongest.of[lane] : std::nan("");
    Index n_guarded = 0;
    double smallest = 0;
    for (Index k = 0; k < count && sums.largest.of[lane] > series_.largest_correlation; ++k) {
      if (!(std::abs(regression_.correlation(batch, v, k)) > series_.largest_correlation)) continue;
      const double log_p = regression_.log_p(batch, v, k);
      combination.add(log_p);
      ++n_guarded;
      if (log_p < smallest) out[1] = static_cast<double>(k);
      smallest = std::min(smallest, log_p);
    }
    combination.add_terms(sums.terms.of[lane], static_cast<double>(count - n_guarded));
    out[0] = combination.log_p();
  }

  const NullModel& model_;
  std::vector<std::string> names_;
  TraitRegression regression_;
  CauchySeries series_;
};

}  // namespace

extern const TestKind kLineages{
    .name = "lineages",
    .use = TestKind::Use::by_default,
    .input = TestKind::Input::composition,
    .make = make_test<LineagesTest>,
    .method =
        "The normal score of each cell type's and lineage's share was regressed on the dosage, and these tests were "
        "combined into one.",
    .pooling = Pooling::lineages,
    .finds = Finds::shift,
    .guarded = true,
    .conditional = true};

}  // namespace composcan::stats
