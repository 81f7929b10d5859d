#include "engine/after_scan/hits.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "io/tables/text_output.h"
#include "stats/centring.h"
#include "stats/scan/adjusted_distance.h"
#include "stats/scan/hit_anatomy.h"
#include "stats/scan/splitting.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

// Names the hit's test, and returns its matrix.
std::size_t choose_test(Hit& hit, const std::vector<std::string>& columns, const stats::DistanceSet& distances) {
  std::size_t matrix = 0;
  double best = 1;
  for (std::size_t name = 0; name < distances.names().size(); ++name) {
    for (const char* test : {"distance_p", "kernel_p"}) {
      const auto column = std::ranges::find(columns, test + distances.suffix(name));
      if (column == columns.end()) continue;
      if (const double log_p = io::parse_log_probability(hit.variant.fields[column - columns.begin()]); log_p < best) {
        best = log_p;
        hit.test = *column;
        matrix = distances.matrix_of(name);
      }
    }
  }
  return matrix;
}

void name_moving_types(Hit& hit, const Composition& composition, const Vector& residual, const Matrix& basis) {
  constexpr double kClearT = 3;
  constexpr std::size_t kMostNamed = 3;
  const Vector t = stats::dosage_t_statistics(composition.proportions, residual, basis);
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

// The hits of one model and matrix. The first `n_permuted` of them get a permutation p.
void describe(const std::vector<Hit*>& hits, std::ptrdiff_t n_permuted, std::size_t matrix, const ScanSetup& setup,
              std::uint64_t seed) {
  const ScanCohort& cohort = setup.cohort();
  const std::vector<stats::Covariate>& covariates = hits[0]->variant.model->covariates();
  const Matrix basis = stats::orthonormal_basis(stats::design_columns(covariates, std::ssize(cohort.samples)));
  const auto residual_of = [&](const Hit* hit) -> Vector { return stats::residuals_of(hit->variant.dosages, basis); };
  for (Hit* hit : hits) {
    if (cohort.composition) name_moving_types(*hit, *cohort.composition, residual_of(hit), basis);
  }
  if (hits[0]->test.empty()) return;

  const Matrix& distances = cohort.distances.matrices()[matrix];
  const auto permute = [&](std::string_view test, const Matrix& a, stats::Gap gap) {
    parallel_for(n_permuted, [&](std::ptrdiff_t i) {
      if (!hits[i]->test.starts_with(test)) return;
      const Vector x = gap == stats::Gap::squared ? residual_of(hits[i]) : hits[i]->variant.dosages;
      hits[i]->permutation_p = stats::splitting_p(a, x, gap, random_for(hits[i]->variant, seed));
    });
  };
  Matrix a = stats::gower_matrix(distances, basis);
  parallel_for(std::ssize(hits),
               [&](std::ptrdiff_t i) { hits[i]->spread = stats::is_change_in_spread(a, residual_of(hits[i]), basis); });
  a *= -1;  // r' K r = sum_{i<j} -K_ij (r_i - r_j)^2, since K's rows sum to 0
  a.diagonal().setZero();
  permute("kernel", a, stats::Gap::squared);
  if (std::none_of(hits.begin(), hits.begin() + n_permuted,
                   [](const Hit* hit) { return hit->test.starts_with("distance"); }))
    return;
  a = Matrix();
  permute("distance",
          setup.settings().published() ? stats::pair_residuals(distances, covariates)
                                       : stats::adjusted_distance(distances, covariates, basis),
          stats::Gap::absolute);
}

}  // namespace

std::vector<Hit> find_hits(std::vector<TopVariant> top, const std::vector<std::string>& columns, const ReopenedRun& run,
                           const HitsOptions& options) {
  std::vector<Hit> hits;
  for (TopVariant& lead : clump(std::move(top), run)) hits.push_back({std::move(lead)});
  std::map<std::pair<const Model*, std::size_t>, std::vector<Hit*>> groups;
  for (Hit& hit : hits)
    groups[{hit.variant.model, choose_test(hit, columns, run.setup().cohort().distances)}].push_back(&hit);
  for (const auto& [key, group] : groups) {
    const auto n_permuted =
        std::ranges::count_if(group, [&](const Hit* hit) { return hit - hits.data() < options.most_permuted; });
    describe(group, n_permuted, key.second, run.setup(), options.seed);
  }
  return hits;
}

std::string hits_table(const std::vector<Hit>& hits, std::vector<std::string> columns) {
  io::RowWriter table;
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
        .text(hit.spread ? "spread" : "shift")
        .text(joined(hit.types_up))
        .text(joined(hit.types_down))
        .end_row();
  }
  return std::string(table.view());
}

}  // namespace composcan::engine
