#include "engine/rows/scan_plots.h"

#include <algorithm>

#include "stats/enrichment.h"

namespace composcan::engine {

void ScanPlots::choose_leads(const io::Genes& genes) {
  constexpr std::uint32_t kLocusRadius = 1'000'000;
  constexpr std::size_t kMostLabels = 25;
  using Peak = PValueTrack::Peak;
  std::vector<Peak> peaks = track_.peaks();
  std::ranges::stable_sort(peaks, std::greater(), [](const Peak& peak) { return peak.point.significance; });
  std::vector<stats::Site> loci;
  for (const Peak& peak : peaks) loci.push_back({static_cast<std::uint32_t>(peak.chromosome), peak.point.position});
  for (const std::size_t lead : stats::thin_to_leads(loci, kLocusRadius)) {
    if (leads_.size() == kMostLabels) break;
    const Peak& peak = peaks[lead];
    const io::Gene* gene = genes.nearest(track_.chromosomes()[peak.chromosome], peak.point.position);
    const std::string& name = gene != nullptr ? gene->name : peak.id;
    leads_.push_back({peak.chromosome, peak.point, peak.moved.empty() ? name : name + " (" + peak.moved + ")"});
  }
}

// Only the small p-values are sorted. The rest are counted in bins narrower than a dot.
void ScanPlots::find_quantiles() {
  constexpr float kBin = 0.004F;
  std::vector<double> counts(750);
  std::vector<float> tail;
  double n = 0;
  for (const ChromosomePoints& chromosome : track_.points()) {
    n += static_cast<double>(chromosome.points.size());
    for (const ScanPoint& point : chromosome.points) {
      const float bin = point.significance / kBin;
      if (bin < static_cast<float>(counts.size())) {
        ++counts[static_cast<std::size_t>(bin)];
      } else {
        tail.push_back(point.significance);
      }
    }
  }
  std::ranges::sort(tail, std::greater());
  const auto add = [&](double rank, double observed) {
    quantiles_.push_back({-std::log10((rank - 0.5) / n), observed, stats::order_statistic(rank, n, 0.975),
                          stats::order_statistic(rank, n, 0.025)});
  };
  for (std::size_t rank = 1; rank <= tail.size(); rank += 1 + rank / 200)
    add(static_cast<double>(rank), tail[rank - 1]);
  auto above = static_cast<double>(tail.size());
  for (std::size_t bin = counts.size(); bin-- > 0; above += counts[bin]) {
    if (counts[bin] > 0) add(above + (counts[bin] + 1) / 2, (static_cast<double>(bin) + 0.5) * kBin);
  }
}

}  // namespace composcan::engine
