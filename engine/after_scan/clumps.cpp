#include "engine/after_scan/clumps.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "engine/scan/variant_lookup.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

constexpr std::uint32_t kClumpRadius = 250'000;
constexpr double kClumpR2 = 0.5;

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
    const std::vector<std::string>& fields = at->second->fields;
    if (fields[io::kEffectAllele] == io::as_cell(variant.effect_allele) &&
        fields[io::kOtherAllele] == io::as_cell(variant.other_allele) &&
        fields[io::kVariantId] == io::as_cell(variant_id(variant))) {
      rows.push_back(at->second);
    }
  }
  return rows;
}

Places places_of(const std::vector<TopVariant*>& variants) {
  Places places;
  for (TopVariant* variant : variants)
    places[io::from_cell(variant->fields[io::kChromosome])].emplace(variant->position, variant);
  return places;
}

}  // namespace

void visit_dosages(const std::vector<TopVariant*>& variants, const ReopenedRun& run,
                   const std::function<void(TopVariant&, const Vector&)>& use) {
  if (variants.empty()) return;
  const Places places = places_of(variants);
  for (const io::GenotypeSource& source : run.sources()) {
    const auto take = [&](const io::Variant& variant, const io::Calls& calls) -> InOrder {
      const Prepared prepared = run.setup().prepare(source, variant, calls);
      if (prepared.skip) return {};
      return [&use, prepared, rows = rows_of(variant, places), g = with_mean_for_missing(calls.dosages)] {
        // Records that agree in everything else still differ in frequency.
        for (TopVariant* row : rows) {
          const double frequency = io::parse_exactly<double>(row->fields[io::kFrequency]).value_or(-1);
          if (std::abs(frequency - allele_frequency(prepared.summary)) > 1e-5) continue;
          row->stratum = prepared.stratum;
          use(*row, g);
        }
      };
    };
    visit_variants(source, run.setup().cohort().samples, regions_of(places),
                   {[&](const io::Variant& variant) { return !rows_of(variant, places).empty(); }, take});
  }
}

std::vector<TopVariant> top_rows(io::Results& results, const std::string& column, double threshold) {
  constexpr std::size_t kMostRows = 1'000'000;
  const std::size_t p_column = results.p_column(column);
  std::vector<TopVariant> top;
  results.read([&](const std::string& lines) -> InOrder {
    std::vector<TopVariant> found;
    results.for_each_row(lines, [&](const std::vector<std::string_view>& fields) {
      if (fields[p_column] == "NA" || io::parse_exactly<double>(fields[p_column]).value_or(0) > threshold) return;
      found.push_back(
          {{fields.begin(), fields.end()}, results.position(fields), io::parse_log_probability(fields[p_column])});
    });
    return [&, found = std::move(found)] {
      top.insert(top.end(), found.begin(), found.end());
      if (top.size() > kMostRows)
        throw Error("{}: over {} variants have p <= {}. Choose a smaller --p.", results.name(), kMostRows, threshold);
    };
  });
  std::ranges::stable_sort(top, {}, &TopVariant::log_p);
  return top;
}

std::vector<TopVariant> clump(std::vector<TopVariant> variants, const ReopenedRun& run) {
  const Index n = std::ssize(run.setup().cohort().samples);
  const Index n_held = std::min(n, kMostHeldSamples);
  require_memory(static_cast<double>(sizeof(double) * variants.size() * n_held),
                 fmt::format("Clumping {} variants", variants.size()));
  std::vector<TopVariant*> all(variants.size());
  std::iota(all.begin(), all.end(), variants.data());
  visit_dosages(all, run, [&](TopVariant& variant, const Vector& g) {
    variant.dosages = Vector::NullaryExpr(n_held, [&](Index i) { return g[i * n / n_held]; });
    variant.dosages.array() -= variant.dosages.mean();
  });
  Places places = places_of(all);
  if (const auto lost = std::ranges::find(variants, nullptr, &TopVariant::stratum); lost != variants.end()) {
    throw Error("The variant {} is no longer in the genotypes as it was. Scan again with --overwrite.",
                io::in_quotes(lost->fields[io::kVariantId]));
  }

  for (TopVariant& lead : variants) {
    if (lead.clump_size == 0) continue;
    const auto& neighbours = places[io::from_cell(lead.fields[io::kChromosome])];
    for (auto at = neighbours.lower_bound(lead.position - std::min(lead.position, kClumpRadius));
         at != neighbours.end() && at->first <= std::uint64_t{lead.position} + kClumpRadius; ++at) {
      TopVariant& other = *at->second;
      if (&other <= &lead || other.clump_size == 0) continue;
      const double product = lead.dosages.dot(other.dosages);
      if (product == 0 || product * product < kClumpR2 * lead.dosages.squaredNorm() * other.dosages.squaredNorm())
        continue;
      other.clump_size = 0;
      ++lead.clump_size;
    }
  }
  std::erase_if(variants, [](const TopVariant& variant) { return variant.clump_size == 0; });
  return variants;
}

}  // namespace composcan::engine
