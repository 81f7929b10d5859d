#include "engine/rows/p_value_track.h"

#include <algorithm>
#include <numbers>

#include "io/chromosome.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

// A merged file does not state its species, but no human's has a chromosome X or 26.
void name_for_figures(std::vector<ChromosomePoints>& chromosomes, const io::Karyotype& karyotype) {
  const auto is_another_species = [](const ChromosomePoints& c) { return c.name == "X" || c.name == "26"; };
  if (karyotype.autosomes == 0 && std::ranges::any_of(chromosomes, is_another_species)) return;
  for (ChromosomePoints& chromosome : chromosomes)
    chromosome.name = std::string(karyotype.for_figures(chromosome.name));
}

}  // namespace

PValueTrack::PValueTrack(const io::Results& results, const std::string& column)
    : results_(results),
      p_column_(results.p_column(column)),

      labels_(label_columns(results)) {}

io::RowCollector PValueTrack::collector() {
  return io::row_collector(
      Block(), [this](Block& block, const io::Row& row) { add(block, row); },
      [this](const Block& block) { append(block); });
}

void PValueTrack::add(Block& block, const io::Row& row) const {
  double log_p = row.log_p(p_column_);
  // R turns a p below 1e-308 into 0.
  if (std::isinf(log_p) && column().name == "p_value") {
    if (const auto logs = results_.find_column("neg_log_10_p_value")) log_p = -std::numbers::ln10 * row.number(*logs);
  }
  if (!(log_p <= 0 && log_p > -1e30)) {
    ++block.n_unusable;
    return;
  }
  if (block.chromosomes.empty() || block.chromosomes.back().name != row.variant().chromosome)
    block.chromosomes.push_back({std::string(row.variant().chromosome), {}});
  const ScanPoint point{row.position(), static_cast<float>(-log_p / std::numbers::ln10)};
  block.chromosomes.back().points.push_back(point);
  block.counts.add(std::exp(log_p));
  if (point.significance >= kGenomeWideSignificance)
    block.significant.push_back(
        {block.chromosomes.size() - 1, point, row.text(io::kVariantId), what_moved(labels_, row)});
}

void PValueTrack::append(const Block& block) {
  std::vector<ChromosomePoints>& chromosomes = all_.chromosomes;
  for (std::size_t c = 0; c < block.chromosomes.size(); ++c) {
    const ChromosomePoints& added = block.chromosomes[c];
    if (chromosomes.empty() || chromosomes.back().name != added.name) chromosomes.push_back({added.name, {}});
    chromosomes.back().points.insert(chromosomes.back().points.end(), added.points.begin(), added.points.end());
    for (const Peak& peak : block.significant) {
      if (peak.chromosome == c) all_.significant.emplace_back(peak).chromosome = chromosomes.size() - 1;
    }
  }
  all_.counts += block.counts;
  all_.n_unusable += block.n_unusable;
}

void PValueTrack::finish(const io::Genes& genes, Log& log) {
  if (all_.chromosomes.empty())
    throw Error("{}: the column {} holds no p-value. Choose another with --column.", results_.name(),
                io::in_quotes(column().name));
  if (all_.n_unusable > 0)
    log.note("{} variants are left out: their {} is NA, 0 or no p-value", all_.n_unusable, column().name);
  io::LastPositions last_positions;
  for (const ChromosomePoints& chromosome : all_.chromosomes)
    last_positions[names_.emplace_back(io::from_cell(chromosome.name))] = chromosome.points.back().position;
  genes.check_against(last_positions, log);
  name_for_figures(all_.chromosomes, results_.karyotype());
  log.note("{}: lambda = {:.3f}", column().name, lambda());
}

const ChromosomePoints& PValueTrack::of_chromosome(const std::string& name) const {
  return all_.chromosomes.at(std::ranges::find(names_, name) - names_.begin());
}

std::size_t PValueTrack::n_variants() const {
  std::size_t count = all_.n_unusable;
  for (const ChromosomePoints& chromosome : all_.chromosomes) count += chromosome.points.size();
  return count;
}

}  // namespace composcan::engine
