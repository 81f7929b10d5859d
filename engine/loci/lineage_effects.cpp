#include "engine/loci/lineage_effects.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "engine/composition/lineage_shares.h"
#include "stats/locus/fold_change.h"
#include "stats/scan/trait_regression.h"

namespace composcan::engine {
namespace {

// The mean of a few people would give away their genotypes to anybody who has the composition. So would leaving them
// out, as the other means would then tell theirs.
std::array<std::vector<Index>, 3> samples_by_genotype(const std::vector<float>& dosages) {
  constexpr std::size_t kFewestShown = 5;
  std::array<std::vector<Index>, 3> groups;
  for (Index i = 0; i < std::ssize(dosages); ++i) {
    if (!std::isnan(dosages[i])) groups[std::clamp(std::lround(dosages[i]), 0L, 2L)].push_back(i);
  }
  for (const std::size_t homozygous : {0, 2}) {
    if (groups[homozygous].size() < kFewestShown)
      std::ranges::copy(std::exchange(groups[homozygous], {}), std::back_inserter(groups[1]));
  }
  if (groups[1].empty() || groups[1].size() >= kFewestShown) return groups;
  if (groups[0].empty() || groups[2].empty()) return {};
  // As among inbred animals: the few heterozygotes count with the commoner homozygotes.
  std::ranges::copy(std::exchange(groups[1], {}),
                    std::back_inserter(groups[groups[0].size() > groups[2].size() ? 0 : 2]));
  return groups;
}

LineageEffect::Genotype mean_of(const Vector& shares) {
  if (shares.size() == 0) return {};
  const auto n = static_cast<double>(shares.size());
  return {static_cast<std::size_t>(shares.size()), shares.mean(),
          std::sqrt((shares.array() - shares.mean()).square().sum() / (n - 1) / n)};
}

}  // namespace

Lineages::Lineages(const ScanCohort& cohort) {
  if (!cohort.composition) return;
  const LineageShares all = lineage_shares(*cohort.composition);
  std::unordered_map<std::string, Index> column_of;
  for (const std::string& name : all.names) column_of.emplace(name, std::ssize(column_of));
  std::vector<Index> columns;
  std::vector<Index> place_of_column(all.names.size(), -1);
  for (const std::string& name : cohort.phenotypes.lineages.names) {
    place_of_column[column_of.at(name)] = std::ssize(columns);
    columns.push_back(column_of.at(name));
  }
  shares_ = {cohort.phenotypes.lineages.names, select_columns(all.values, columns)};
  for (Index above : columns) {
    do {
      above = all.parents[above];
    } while (above >= 0 && place_of_column[above] < 0);
    parents_.push_back(above < 0 ? -1 : place_of_column[above]);
  }
}

std::vector<LineageEffect> Lineages::effects_of(const stats::HeldDosages& variant, const stats::NullModel& model,
                                                const std::vector<const stats::HeldDosages*>& given) const {
  if (parents_.empty()) return {};
  const stats::ConditionalTests tests(model, given, {stats::test_kinds({"effects"})});
  const Matrix values = stats::test_variants(tests.suite(), {&variant, 1});
  const std::vector<stats::RatioEstimate> folds =
      stats::fold_changes(tests.suite().model(), shares_.values, variant.centred());
  const std::array<std::vector<Index>, 3> groups = samples_by_genotype(variant.values);
  std::vector<LineageEffect> effects;
  for (Index k = 0; k < std::ssize(parents_); ++k) {
    const double* own = values.data() + tests.suite().tests()[0].slot + k * stats::TraitRegression::kColumns;
    effects.push_back({shares_.names[k],
                       parents_[k],
                       own[0],
                       own[1],
                       own[2],
                       std::isnan(own[0]) ? stats::RatioEstimate() : folds[k],
                       {}});
    for (std::size_t g = 0; g < groups.size(); ++g) effects.back().genotypes[g] = mean_of(shares_.values(groups[g], k));
  }
  return effects;
}

std::vector<std::size_t> strongest_first(const std::vector<LineageEffect>& effects) {
  std::vector<std::size_t> order(effects.size());
  std::iota(order.begin(), order.end(), 0);
  // Of a lineage and its mirror image, the one that the scan tests comes first.
  std::ranges::stable_sort(order, {}, [&](std::size_t k) { return std::round(100 * std::fmin(effects[k].log_p, 1)); });
  return order;
}

}  // namespace composcan::engine
