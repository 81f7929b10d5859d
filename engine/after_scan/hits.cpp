#include "engine/after_scan/hits.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "io/tables/text_output.h"
#include "stats/centring.h"
#include "stats/scan/hit_anatomy.h"
#include "stats/scan/splitting.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

using Column = stats::TestSuite::Column;
using Finds = stats::TestKind::Finds;

// Reads a hit's row by the columns of its tests.
class HitRow {
 public:
  HitRow(const Hit& hit, const io::Results& results, const stats::TestSuite& tests) {
    for (const Column& column : tests.columns()) {
      const auto place = std::ranges::find(results.columns(), column.name, &ResultColumn::name);
      if (column.kind != ColumnKind::p_value || column.owner == nullptr || place == results.columns().end()) continue;
      const double log_p = io::parse_log_probability(hit.variant.fields[place - results.columns().begin()]);
      if (!std::isnan(log_p)) p_values_.emplace_back(log_p, &column);
    }
    std::ranges::stable_sort(p_values_, {}, &std::pair<double, const Column*>::first);
  }

  // Of the columns that are wanted, the one with the smallest p. Null if there is none.
  [[nodiscard]] const Column* best(const std::function<bool(const Column&)>& wanted) const {
    const auto found = std::ranges::find_if(p_values_, [&](const auto& p) { return wanted(*p.second); });
    return found == p_values_.end() ? nullptr : found->second;
  }

 private:
  std::vector<std::pair<double, const Column*>> p_values_;
};

void name_moving_types(Hit& hit, const Composition& composition, const Vector& t) {
  constexpr double kClearT = 3;
  constexpr std::size_t kMostNamed = 3;
  std::vector<Index> order(t.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index type) { return -std::abs(t[type]); });
  for (const Index type : order) {
    std::vector<std::string>& named = t[type] > 0 ? hit.types_up : hit.types_down;
    if (named.size() < kMostNamed && (type == order[0] || std::abs(t[type]) >= kClearT))
      named.push_back(composition.cell_types[type]);
  }
}

Random random_for(const TopVariant& variant, std::uint64_t seed) {
  io::Digest key(io::Digest::Hash::crc32);
  for (const std::size_t column : {io::kChromosome, io::kPosition, io::kEffectAllele, io::kOtherAllele})
    key.add(variant.fields[column]);
  return Random(seed, key.value());
}

// Where tests of both kinds ran, the better one tells a change in spread from a shift.
std::optional<bool> spread_by_tests(const HitRow& row) {
  const auto finding = [](std::initializer_list<Finds> kinds) {
    return [kinds](const Column& column) { return std::ranges::count(kinds, column.owner->kind->finds) > 0; };
  };
  if (row.best(finding({Finds::shift})) == nullptr || row.best(finding({Finds::spread})) == nullptr)
    return std::nullopt;
  return row.best(finding({Finds::shift, Finds::spread}))->owner->kind->finds == Finds::spread;
}

void name_moving_types(const std::vector<Hit*>& hits, const ReopenedRun& run, const stats::NullModel& model) {
  const std::optional<Composition>& composition = run.setup().cohort().composition;
  if (!composition) return;
  const auto t_of = model.t_statistics(composition->proportions);
  if (composition->proportions.rows() <= kMostHeldSamples) {
    for (Hit* hit : hits) name_moving_types(*hit, *composition, t_of(hit->variant.dosages));
    return;
  }
  std::map<const TopVariant*, Vector> t;
  std::vector<TopVariant*> leads(hits.size());
  std::ranges::transform(hits, leads.begin(), [](Hit* hit) { return &hit->variant; });
  visit_dosages(leads, run, [&](const TopVariant& lead, const Vector& g) { t[&lead] = t_of(g); });
  for (Hit* hit : hits) name_moving_types(*hit, *composition, t.at(&hit->variant));
}

// The hits of one stratum. Those before `end_of_permuted` get a permutation p.
void describe(const std::vector<Hit*>& hits, const Hit* end_of_permuted, const io::Results& results,
              const ReopenedRun& run, const HitsOptions& options) {
  const ScanCohort& cohort = run.setup().cohort();
  const stats::Traits& traits = hits[0]->variant.stratum->traits();
  const std::shared_ptr<const stats::TestSuite> tests = hits[0]->variant.stratum->tests();
  const std::string& asked = results.columns()[results.p_column(options.column)].name;
  const auto residual_of = [&](const Hit* hit) -> Vector {
    return stats::residuals_of(hit->variant.dosages, traits.basis());
  };

  name_moving_types(hits, run, tests->model());
  // Each group shares an n x n matrix.
  std::map<const Column*, std::vector<Hit*>> to_permute;
  std::map<std::size_t, std::vector<Hit*>> to_dissect;
  for (Hit* hit : hits) {
    const HitRow row(*hit, results, *tests);
    const Column* test = row.best([&](const Column& c) { return asked == "p_value" ? c.combined : c.name == asked; });
    if (test == nullptr) continue;
    hit->test = test->name;
    // Relatives cannot trade places, and permuting them would confirm false hits.
    if (hit < end_of_permuted && tests->model().kinship() == nullptr && std::ssize(cohort.samples) <= kMostHeldSamples)
      to_permute[test].push_back(hit);
    hit->spread = spread_by_tests(row);
    if (!hit->spread && !cohort.phenotypes.large && !cohort.phenotypes.distances.sources().empty())
      to_dissect[test->owner->source].push_back(hit);
  }
  for (const auto& entry : to_dissect) {
    const Matrix kernel = traits.kernel(entry.first);
    parallel_for(std::ssize(entry.second), [&](std::ptrdiff_t i) {
      entry.second[i]->spread = stats::is_change_in_spread(kernel, residual_of(entry.second[i]), traits.basis());
    });
  }
  for (const auto& entry : to_permute) {
    const stats::TestSuite::PlacedTest& owner = *entry.first->owner;
    const stats::Permuter permuter = owner.test->permuter(entry.first->slot - owner.slot);
    parallel_for(permuter ? std::ssize(entry.second) : 0, [&](std::ptrdiff_t i) {
      const TopVariant& variant = entry.second[i]->variant;
      entry.second[i]->permutation_p = permuter(variant.dosages, random_for(variant, options.seed));
    });
  }
}

}  // namespace

std::vector<Hit> find_hits(std::vector<TopVariant> top, const io::Results& results, const ReopenedRun& run,
                           const HitsOptions& options) {
  std::vector<Hit> hits;
  for (TopVariant& lead : clump(std::move(top), run)) hits.push_back({std::move(lead)});
  std::map<const Stratum*, std::vector<Hit*>> strata;
  for (Hit& hit : hits) strata[hit.variant.stratum].push_back(&hit);
  const Hit* end_of_permuted = hits.data() + std::min(options.most_permuted, std::ssize(hits));
  std::vector<std::vector<Hit*>> groups;
  for (auto& [stratum, own] : strata) groups.push_back(std::move(own));
  const auto describe_group = [&](std::ptrdiff_t g) { describe(groups[g], end_of_permuted, results, run, options); };
  // Under a mixed model the time goes into each stratum's set-up, and otherwise into its hits' permutations.
  if (run.setup().kinship().mixed && std::ssize(run.setup().cohort().samples) <= kMostHeldSamples) {
    parallel_for(std::ssize(groups), describe_group);
  } else {
    for (std::ptrdiff_t g = 0; g < std::ssize(groups); ++g) describe_group(g);
  }
  return hits;
}

std::string hits_table(const std::vector<Hit>& hits, const io::Results& results) {
  io::RowWriter table;
  std::vector<std::string> columns = io::names_of(results.columns());
  columns.insert(columns.end(), {"test", "permutation_p", "permutation_p_is_bound", "clump_size", "kind",
                                 "cell_types_up", "cell_types_down"});
  table.row(columns);
  const auto joined = [](const std::vector<std::string>& names) {
    return names.empty() ? "NA" : fmt::format("{}", fmt::join(names, "; "));
  };
  for (const Hit& hit : hits) {
    for (const std::string& field : hit.variant.fields) table.written(field);
    table.text(hit.test.empty() ? "NA" : hit.test)
        .number(hit.permutation_p)
        .integer(hit.permutation_p <= stats::kSmallestSplittingP ? 1 : 0);
    table.integer(hit.variant.clump_size)
        .text(hit.kind())
        .text(joined(hit.types_up))
        .text(joined(hit.types_down))
        .end_row();
  }
  return std::string(table.view());
}

}  // namespace composcan::engine
