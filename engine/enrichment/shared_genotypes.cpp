#include "engine/enrichment/shared_genotypes.h"

#include <algorithm>
#include <set>

#include "stats/kinship/close_pairs.h"

namespace composcan::engine {
namespace {

constexpr std::size_t kMostMarkers = 768;
constexpr Index kFewestMarkers = 100;

using Markers = std::map<std::pair<std::string, std::uint32_t>, VariantKey>;

// SNVs whose alleles show their strand, evenly spaced and at least 100 kb apart.
Markers choose_markers(const VariantIndex& index, std::span<const std::uint32_t> shared) {
  constexpr std::uint32_t kSpacing = 100'000;
  std::vector<std::uint32_t> spaced;
  stats::Site last;
  for (const std::uint32_t variant : shared) {
    const stats::Site own = index.locus(variant);
    const VariantKey key = index.key(variant);
    if (own.chromosome == last.chromosome && own.position - last.position < kSpacing) continue;
    if (!key.alleles.is_snv() || Conventions().match(key, key).fit != Fit::exact) continue;
    spaced.push_back(variant);
    last = own;
  }
  Markers markers;
  const std::size_t count = std::min(kMostMarkers, spaced.size());
  for (std::size_t m = 0; m < count; ++m) {
    const std::uint32_t variant = spaced[m * spaced.size() / count];
    markers[{index.chromosome(variant), index.key(variant).position}] = index.key(variant);
  }
  return markers;
}

// Gives each marker's dosages of the index's effect allele, in the files' order.
void read_markers(const ReopenedRun& run, const Markers& markers,
                  const std::function<void(Markers::const_iterator, const std::vector<float>&)>& use) {
  std::vector<io::Region> regions;
  for (const auto& [place, key] : markers) regions.push_back({place.first, place.second, place.second});
  if (run.sources().front().is_plink()) regions.clear();  // it has no index that they could use
  const auto find = [&](const io::Variant& variant) {
    const auto marker = markers.find({std::string(variant.chromosome), variant.position});
    const VariantKey key{variant.position, {variant.other_allele, variant.effect_allele}};
    return std::pair(marker, marker == markers.end() ? Match() : Conventions().match(marker->second, key));
  };
  run.visit(
      regions, [&](const io::Variant& variant) { return find(variant).second.fit != Fit::none; },
      [&](const io::Variant& variant, const auto&, std::span<const float> own) -> InOrder {
        const auto [marker, match] = find(variant);
        std::vector<float> dosages(own.begin(), own.end());
        if (match.flipped) std::ranges::transform(own, dosages.begin(), [](float dosage) { return 2 - dosage; });
        return [&use, marker = marker, dosages = std::move(dosages)] { use(marker, dosages); };
      });
}

}  // namespace

std::optional<std::size_t> count_shared_by_genotypes(const ReopenedRun& first, const ReopenedRun& second,
                                                     const VariantIndex& index, std::span<const std::uint32_t> shared) {
  constexpr double kSamePerson = 0.42;  // of kinship; with so few markers, siblings may pass the usual 0.354
  const Markers markers = choose_markers(index, shared);
  if (std::ssize(markers) < kFewestMarkers) return std::nullopt;
  const Index n_first = std::ssize(first.scan().cohort().samples);
  const Index n = n_first + std::ssize(second.scan().cohort().samples);

  std::map<const VariantKey*, std::vector<std::uint8_t>> calls_of_first;
  constexpr std::uint8_t kMissing = 3;
  read_markers(first, markers, [&](Markers::const_iterator marker, const std::vector<float>& dosages) {
    std::vector<std::uint8_t>& calls = calls_of_first[&marker->second] = {};
    for (const float dosage : dosages)
      calls.push_back(std::isnan(dosage) ? kMissing : static_cast<std::uint8_t>(std::lround(dosage)));
  });
  stats::Panel panel(n, stats::Panel::Form::hard_calls);
  read_markers(second, markers, [&](Markers::const_iterator marker, const std::vector<float>& dosages) {
    const auto calls = calls_of_first.extract(&marker->second);
    if (!calls) return;
    std::vector<float> both;
    for (const std::uint8_t call : calls.mapped())
      both.push_back(call == kMissing ? std::nanf("") : static_cast<float>(call));
    both.insert(both.end(), dosages.begin(), dosages.end());
    panel.add(marker->first.first, panel.encode(both));
  });
  if (panel.size() < kFewestMarkers) return std::nullopt;

  std::array<std::set<Index>, 2> across;
  std::size_t n_within = 0;
  for (const stats::ClosePair& pair : stats::close_pairs(panel, 0).pairs) {
    if (pair.kinship < kSamePerson) continue;
    if ((pair.first < n_first) == (pair.second < n_first)) {
      ++n_within;
    } else {
      across[0].insert(pair.first);
      across[1].insert(pair.second);
    }
  }
  const std::size_t count = std::min(across[0].size(), across[1].size());
  // In a cross, or in inbred lines, different animals are alike by chance, within a run as often as between the two.
  return count > 0 && count <= 2 * n_within ? std::nullopt : std::optional(count);
}

}  // namespace composcan::engine
