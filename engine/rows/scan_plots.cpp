#include "engine/rows/scan_plots.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/enrichment.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

// A merged file does not state its species, but no human's has a chromosome X or 26.
void name_for_figures(std::vector<draw::ChromosomePoints>& chromosomes, const io::Karyotype& karyotype) {
  const auto is_another_species = [](const draw::ChromosomePoints& c) { return c.name == "X" || c.name == "26"; };
  if (karyotype.autosomes == 0 && std::ranges::any_of(chromosomes, is_another_species)) return;
  for (draw::ChromosomePoints& chromosome : chromosomes)
    chromosome.name = std::string(karyotype.for_figures(chromosome.name));
}

}  // namespace

ScanPlots::ScanPlots(const io::Results& results, const std::string& column)
    : results_(results),
      p_column_(results.p_column(column)),
      column_(results.columns()[p_column_].name),
      labels_(label_columns(results)) {}

io::RowCollector ScanPlots::collector() {
  return io::row_collector(
      Block(), [this](Block& block, const io::RowFields& fields) { add(block, fields); },
      [this](const Block& block) { append(block); });
}

void ScanPlots::add(Block& block, const io::RowFields& fields) const {
  double log_p = io::parse_log_probability(fields[p_column_]);
  // R turns a p below 1e-308 into 0.
  if (std::isinf(log_p) && column_ == "p_value") {
    const auto logs = std::ranges::find(results_.columns(), "neg_log_10_p_value", &ResultColumn::name);
    if (logs != results_.columns().end())
      log_p = -std::numbers::ln10 *
              io::parse_exactly<double>(fields[logs - results_.columns().begin()]).value_or(std::nan(""));
  }
  if (!(log_p <= 0 && log_p > -1e30)) {
    ++block.n_unusable;
    return;
  }
  if (block.chromosomes.empty() || block.chromosomes.back().name != fields[io::kChromosome])
    block.chromosomes.push_back({std::string(fields[io::kChromosome]), {}});
  const draw::ScanPoint point{results_.position(fields), static_cast<float>(-log_p / std::numbers::ln10)};
  block.chromosomes.back().points.push_back(point);
  block.counts.add(std::exp(log_p));
  if (point.significance >= draw::kGenomeWideSignificance)
    block.significant.push_back(
        {{block.chromosomes.size() - 1, point, io::from_cell(fields[io::kVariantId])}, what_moved(labels_, fields)});
}

void ScanPlots::append(const Block& block) {
  std::vector<draw::ChromosomePoints>& chromosomes = all_.chromosomes;
  for (std::size_t c = 0; c < block.chromosomes.size(); ++c) {
    const draw::ChromosomePoints& added = block.chromosomes[c];
    if (chromosomes.empty() || chromosomes.back().name != added.name) chromosomes.push_back({added.name, {}});
    chromosomes.back().points.insert(chromosomes.back().points.end(), added.points.begin(), added.points.end());
    for (const Peak& peak : block.significant) {
      if (peak.chromosome == c) all_.significant.emplace_back(peak).chromosome = chromosomes.size() - 1;
    }
  }
  all_.counts += block.counts;
  all_.n_unusable += block.n_unusable;
}

void ScanPlots::finish(const io::Genes& genes, Log& log) {
  if (all_.chromosomes.empty())
    throw Error("{}: the column {} holds no p-value. Choose another with --column.", results_.name(),
                io::in_quotes(column_));
  if (all_.n_unusable > 0)
    log.note("{} variants are left out: their {} is NA, 0 or no p-value", all_.n_unusable, column_);
  io::LastPositions last_positions;
  for (const draw::ChromosomePoints& chromosome : all_.chromosomes)
    last_positions[names_.emplace_back(io::from_cell(chromosome.name))] = chromosome.points.back().position;
  genes.check_against(last_positions, log);
  name_for_figures(all_.chromosomes, results_.karyotype());
  log.note("{}: lambda = {:.3f}", column_, all_.counts.genomic_lambda());
  choose_leads(genes);
  find_quantiles();
}

const draw::ChromosomePoints& ScanPlots::of_chromosome(const std::string& name) const {
  return all_.chromosomes.at(std::ranges::find(names_, name) - names_.begin());
}

std::size_t ScanPlots::n_variants() const {
  std::size_t count = all_.n_unusable;
  for (const draw::ChromosomePoints& chromosome : all_.chromosomes) count += chromosome.points.size();
  return count;
}

void ScanPlots::choose_leads(const io::Genes& genes) {
  constexpr std::uint32_t kLocusRadius = 1'000'000;
  constexpr std::size_t kMostLabels = 25;
  std::vector<Peak> peaks = std::move(all_.significant);
  std::ranges::stable_sort(peaks, std::greater(), [](const Peak& peak) { return peak.point.significance; });
  std::vector<stats::Site> loci;
  for (const Peak& peak : peaks) loci.push_back({static_cast<std::uint32_t>(peak.chromosome), peak.point.position});
  for (const std::size_t lead : stats::thin_to_leads(loci, kLocusRadius)) {
    if (leads_.size() == kMostLabels) break;
    const Peak& peak = peaks[lead];
    const io::Gene* gene = genes.nearest(names_[peak.chromosome], peak.point.position);
    const std::string& name = gene != nullptr ? gene->name : peak.text;
    leads_.push_back({peak.chromosome, peak.point, peak.moved.empty() ? name : name + " (" + peak.moved + ")"});
  }
}

// Only the small p-values are sorted. The rest are counted in bins narrower than a dot.
void ScanPlots::find_quantiles() {
  constexpr float kBin = 0.004F;
  std::vector<double> counts(750);
  std::vector<float> tail;
  double n = 0;
  for (const draw::ChromosomePoints& chromosome : all_.chromosomes) {
    n += static_cast<double>(chromosome.points.size());
    for (const draw::ScanPoint& point : chromosome.points) {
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
