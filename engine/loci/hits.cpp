#include "engine/loci/hits.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "engine/loci/hit_anatomy.h"
#include "engine/loci/hit_permutations.h"
#include "engine/loci/locus_picture.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace composcan::engine {
namespace {

class HitFinder {
 public:
  HitFinder(const HitSources& sources, const HitsOptions& options, const std::vector<Locus>& loci)
      : sources_(sources), options_(options), loci_(loci), hits_(loci.size()) {
    if (options.effects && !loci.empty()) lineages_.emplace(sources.run.scan().cohort());
  }

  void add_batch(const std::vector<std::size_t>& places, const std::vector<HeldLocus>& held) {
    std::map<const Stratum*, std::vector<std::size_t>> by_stratum;
    for (std::size_t k = 0; k < places.size(); ++k) by_stratum[loci_[places[k]].leads[0]->stratum].push_back(k);
    const std::vector<std::pair<const Stratum*, std::vector<std::size_t>>> strata(by_stratum.begin(), by_stratum.end());
    const auto add_stratum = [&](std::ptrdiff_t s) {
      const std::shared_ptr<const stats::TestSuite> tests = strata[s].first->tests();
      const HitAnatomy anatomy(*tests, sources_.results, sources_.scan.column().name, sources_.run.scan().cohort());
      const std::vector<std::size_t>& own = strata[s].second;
      parallel_for(std::ssize(own),
                   [&](std::ptrdiff_t k) { add_locus(places[own[k]], held[own[k]], *tests, anatomy); });
    };
    // Under a mixed model the time goes into each stratum's set-up, and otherwise into the loci.
    const ScanModel& model = sources_.run.scan().model();
    if (model.kinship().record().mixed && std::ssize(model.cohort().samples) <= stats::kMostHeldSamples) {
      parallel_for(std::ssize(strata), add_stratum);
    } else {
      for (std::ptrdiff_t s = 0; s < std::ssize(strata); ++s) add_stratum(s);
    }
  }

  [[nodiscard]] std::vector<Hit> hits() && {
    std::vector<Hit> all;
    for (std::vector<Hit>& own : hits_) std::ranges::move(own, std::back_inserter(all));
    std::ranges::stable_sort(all, {}, [](const Hit& hit) { return std::fmin(hit.variant.log_p, 0); });
    return all;
  }

 private:
  void add_locus(std::size_t place, const HeldLocus& held, const stats::TestSuite& tests, const HitAnatomy& anatomy) {
    const Locus& locus = loci_[place];
    const FineMapping mapping(locus, held, tests, sources_.scan, options_.p);
    std::vector<Hit>& hits = hits_[place];
    std::vector<Index> variants = held.leads;
    for (const TopVariant* lead : locus.leads) hits.push_back({*lead});
    for (const stats::LocusSignals::Signal& signal : mapping.signals()) {
      if (std::ranges::count(variants, signal.variant) > 0) continue;
      variants.push_back(signal.variant);
      hits.push_back({mapping.row_of(signal.variant)});
    }
    for (std::size_t k = 0; k < hits.size(); ++k) {
      Hit& hit = hits[k];
      const Vector g = held.dosages[variants[k]].centred();
      anatomy.describe(hit, held.dosages[variants[k]]);
      hit.locus = place + 1;
      hit.conditional_log_p = mapping.conditional_log_p(variants[k]);
      if (const io::Gene* gene = sources_.genes.nearest(locus.region.chromosome, hit.variant.key.position))
        hit.nearest_gene = gene->name;
      if (sources_.hazards) hit.hazard = sources_.hazards->of(g, tests.model());
    }
    const bool drawn = place < options_.n_drawn_loci && locus.leads[0]->log_p <= kLogGenomeWideP;
    for (std::size_t s = 0; s < mapping.signals().size(); ++s) {
      const Index variant = mapping.signals()[s].variant;
      Hit& hit = hits[std::ranges::find(variants, variant) - variants.begin()];
      hit.conditional_log_p = mapping.signals().size() == 1 ? hit.variant.log_p : mapping.signals()[s].log_p;
      hit.signal = {mapping.credible_set(s)};
      if (lineages_)
        hit.signal->effects = lineages_->effects_of(held.dosages[variant], tests.model(), mapping.other_signals(s));
      if (drawn && (s == 0 || hit.conditional_log_p <= kLogGenomeWideP))
        hit.signal->figure = locus_picture(mapping.region(variant, sources_.genes), hit.variant, hit.signal->effects);
    }
    progress_.advance(held.rows.size(), static_cast<double>(++n_done_) / static_cast<double>(loci_.size()));
  }

  const HitSources& sources_;
  const HitsOptions& options_;
  const std::vector<Locus>& loci_;
  std::optional<Lineages> lineages_;
  std::vector<std::vector<Hit>> hits_;  // of each locus
  Progress progress_{"fine-mapping"};
  std::atomic<std::size_t> n_done_ = 0;
};

// A misplaced variant, or LD over a very long range, makes one signal look like two loci. The weaker copy is no signal,
// and if its locus has no other, that joins the stronger's. Returns the number of loci.
std::size_t join_distant_copies(std::vector<Hit>& hits, Log& log) {
  constexpr std::size_t kMostCompared = 200;
  constexpr double kCopyR2 = 0.8;
  constexpr double kProxyR2 = 0.5;
  std::vector<const Hit*> signals;
  std::map<std::size_t, std::size_t> joined;  // locus to locus
  for (Hit& hit : hits) {
    if (!hit.signal || hit.variant.dosages.size() == 0 || signals.size() == kMostCompared) continue;
    const auto ld = [&](const Hit* other) {
      return other->locus == hit.locus ? 0 : squared_correlation(hit.variant.dosages, other->variant.dosages);
    };
    const auto closest = std::ranges::max_element(signals, {}, ld);
    const double r2 = signals.empty() ? 0 : ld(*closest);
    if (r2 >= kProxyR2) {
      log.note("{} is far from {}, but has r² = {:.2f} with it, so they {} one signal; one of them may be misplaced",
               hit.variant.key.id, (*closest)->variant.key.id, r2, r2 >= kCopyR2 ? "count as" : "may be");
    }
    if (r2 < kCopyR2) {
      signals.push_back(&hit);
      continue;
    }
    joined.emplace(hit.locus, (*closest)->locus);
    hit.signal.reset();
    hit.conditional_log_p = std::nan("");
  }
  for (const Hit& hit : hits) {
    if (hit.signal) joined.erase(hit.locus);
  }
  std::map<std::size_t, std::size_t> numbers;
  for (Hit& hit : hits) {
    if (joined.contains(hit.locus)) hit.locus = joined.at(hit.locus);
    numbers[hit.locus];
  }
  for (std::size_t next = 1; auto& [locus, number] : numbers) number = next++;
  for (Hit& hit : hits) hit.locus = numbers.at(hit.locus);
  return numbers.size();
}

}  // namespace

std::vector<Hit> find_hits(std::vector<TopVariant> top, const HitSources& sources, const HitsOptions& options,
                           Log& log) {
  const std::vector<TopVariant> leads = clump(std::move(top), sources.run, options.clumps);
  const std::vector<Locus> loci = loci_of(leads, sources.scan, options.clumps);
  HitFinder finder(sources, options, loci);
  for_each_batch_of_loci(loci, sources.run, sources.results,
                         [&](const std::vector<std::size_t>& places, const std::vector<HeldLocus>& held) {
                           finder.add_batch(places, held);
                         });
  std::vector<Hit> hits = std::move(finder).hits();
  const std::size_t n_loci = join_distant_copies(hits, log);
  log.note("{} lead variants with p <= {}, at {} loci", leads.size(), options.p, n_loci);
  std::map<std::size_t, std::size_t> n_signals;
  for (const Hit& hit : hits) {
    if (hit.signal && ++n_signals[hit.locus] == FineMapping::kMostSignals)
      log.note("locus {} has {} signals, at which the search stops", hit.locus, FineMapping::kMostSignals);
  }
  add_permutation_p(hits, sources.run.scan().model(), options);
  return hits;
}

}  // namespace composcan::engine
