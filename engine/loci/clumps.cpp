#include "engine/loci/clumps.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/genotypes/variant_lookup.h"
#include "io/text.h"
#include "stats/locus/conditional_tests.h"
#include "support/error.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

// By chromosome, then position.
using Places = std::map<std::string, std::multimap<std::uint32_t, TopVariant*>, std::less<>>;

// Readers try every region on every record, so a chromosome gets a few wide ones.
std::vector<io::Region> regions_of(const Places& places) {
  constexpr std::uint32_t kBridged = 2'000'000;
  constexpr std::size_t kFewVariants = 20;
  std::vector<io::Region> regions;
  for (const auto& [chromosome, variants] : places) {
    for (const auto& [position, variant] : variants) {
      const bool bridged = !regions.empty() && regions.back().chromosome == chromosome &&
                           (variants.size() > kFewVariants || position - regions.back().last < kBridged);
      if (!bridged) regions.push_back({chromosome, position});
      regions.back().last = position;
    }
  }
  return regions;
}

std::vector<TopVariant*> rows_of(const io::Variant& variant, const Places& places) {
  std::vector<TopVariant*> rows;
  const auto chromosome = places.find(variant.chromosome);
  if (chromosome == places.end()) return rows;
  for (auto [at, end] = chromosome->second.equal_range(variant.position); at != end; ++at) {
    if (at->second->key.has_names_of(variant, variant_id(variant))) rows.push_back(at->second);
  }
  return rows;
}

void read_dosages(const Places& places, const ReopenedRun& run) {
  const Index n = std::ssize(run.scan().cohort().samples);
  const Index n_held = std::min(n, stats::kMostHeldSamples);
  const auto wants = [&](const io::Variant& variant) { return !rows_of(variant, places).empty(); };
  run.visit(
      regions_of(places), wants,
      [&](const io::Variant& variant, const FilteredVariant& prepared, std::span<const float> dosages) -> InOrder {
        std::vector<TopVariant*> rows = rows_of(variant, places);
        std::erase_if(rows, [&](const TopVariant* row) { return !is_record_of(row->key, variant, prepared); });
        const Vector g = stats::with_mean_for_missing(dosages);
        Vector held = Vector::NullaryExpr(n_held, [&](Index i) { return g[i * n / n_held]; });
        held.array() -= held.mean();
        return [rows = std::move(rows), held = std::move(held), stratum = prepared.stratum] {
          for (TopVariant* row : rows) {
            row->stratum = stratum;
            row->dosages = held;
          }
        };
      });
}

}  // namespace

double squared_correlation(const Vector& a, const Vector& b) {
  const double product = a.dot(b);
  return product == 0 ? 0 : product * product / (a.squaredNorm() * b.squaredNorm());
}

std::vector<TopVariant> clump(std::vector<TopVariant> variants, const ReopenedRun& run, const ClumpOptions& options) {
  if (variants.empty()) return variants;
  const Index n_held = std::min(std::ssize(run.scan().cohort().samples), stats::kMostHeldSamples);
  require_memory(static_cast<double>(sizeof(double) * variants.size() * n_held),
                 fmt::format("Clumping {} variants", variants.size()));
  Places places;
  for (TopVariant& variant : variants) places[variant.key.chromosome].emplace(variant.key.position, &variant);
  read_dosages(places, run);
  if (const auto lost = std::ranges::find(variants, nullptr, &TopVariant::stratum); lost != variants.end())
    throw Error("The variant {} is no longer in the genotypes as it was. Scan again with --overwrite.",
                io::in_quotes(lost->key.id));

  for (TopVariant& lead : variants) {
    if (lead.clump_size == 0) continue;
    const auto& neighbours = places[lead.key.chromosome];
    for (auto at = neighbours.lower_bound(lead.key.position - std::min(lead.key.position, options.radius()));
         at != neighbours.end() && at->first <= std::uint64_t{lead.key.position} + options.radius(); ++at) {
      TopVariant& other = *at->second;
      if (&other <= &lead || other.clump_size == 0 || squared_correlation(lead.dosages, other.dosages) < options.r2)
        continue;
      other.clump_size = 0;
      ++lead.clump_size;
    }
  }
  std::erase_if(variants, [](const TopVariant& variant) { return variant.clump_size == 0; });
  return variants;
}

}  // namespace composcan::engine
