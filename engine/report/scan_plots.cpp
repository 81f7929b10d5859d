#include "engine/report/scan_plots.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/report/labels.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/enrichment.h"
#include "stats/quantiles.h"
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

struct ScanPlots::Block {
  std::vector<draw::ChromosomePoints> chromosomes;
  std::vector<draw::LeadLabel> significant;
  stats::PValueCounts counts;
  std::size_t n_unusable = 0;
};

ScanPlots::ScanPlots(io::Results& results, const std::string& column, Log& log) {
  const std::size_t p_column = results.p_column(column);
  column_ = results.columns()[p_column].name;
  const std::vector<LabelColumn> labels = label_columns(results);
  const auto logs =
      std::ranges::find_if(results.columns(), [](const auto& c) { return c.name == "neg_log_10_p_value"; });
  stats::PValueCounts counts;
  std::size_t n_unusable = 0;
  results.read([&](const std::string& lines) -> InOrder {
    Block block;
    results.for_each_row(lines, [&](const std::vector<std::string_view>& fields) {
      double log_p = io::parse_log_probability(fields[p_column]);
      // R turns a p below 1e-308 into 0.
      if (std::isinf(log_p) && column_ == "p_value" && logs != results.columns().end()) {
        log_p = -std::numbers::ln10 *
                io::parse_exactly<double>(fields[logs - results.columns().begin()]).value_or(std::nan(""));
      }
      if (!(log_p <= 0 && log_p > -1e30)) {
        ++block.n_unusable;
        return;
      }
      if (block.chromosomes.empty() || block.chromosomes.back().name != fields[io::kChromosome]) {
        block.chromosomes.push_back({std::string(fields[io::kChromosome]), {}});
      }
      const draw::ScanPoint point{results.position(fields), static_cast<float>(-log_p / std::numbers::ln10)};
      block.chromosomes.back().points.push_back(point);
      block.counts.add(std::exp(log_p));
      if (point.significance >= draw::kGenomeWideSignificance) {
        const std::string what = what_moved(labels, fields);
        const std::string id(fields[io::kVariantId]);
        block.significant.push_back({block.chromosomes.size() - 1, point, what.empty() ? id : id + " (" + what + ")"});
      }
    });
    return [&, block = std::move(block)] {
      append(block);
      counts += block.counts;
      n_unusable += block.n_unusable;
    };
  });
  if (chromosomes_.empty())
    throw Error("{}: the column {} holds no p-value. Choose another with --column.", results.name(),
                io::in_quotes(column_));
  if (n_unusable > 0) log.note("{} variants are not drawn: their {} is NA, 0 or no p-value", n_unusable, column_);
  name_for_figures(chromosomes_, results.karyotype());
  lambda_ = counts.genomic_lambda();
  log.note("{}: lambda = {:.3f}", column_, lambda_);
  choose_leads();
  find_quantiles();
}

void ScanPlots::append(const Block& block) {
  for (std::size_t c = 0; c < block.chromosomes.size(); ++c) {
    const draw::ChromosomePoints& added = block.chromosomes[c];
    if (chromosomes_.empty() || chromosomes_.back().name != added.name) chromosomes_.push_back({added.name, {}});
    chromosomes_.back().points.insert(chromosomes_.back().points.end(), added.points.begin(), added.points.end());
    for (const draw::LeadLabel& label : block.significant) {
      if (label.chromosome == c) leads_.push_back({chromosomes_.size() - 1, label.point, label.text});
    }
  }
}

void ScanPlots::choose_leads() {
  constexpr std::uint32_t kLocusRadius = 1'000'000;
  constexpr std::size_t kMostLabels = 25;
  std::ranges::stable_sort(leads_, std::greater(),
                           [](const draw::LeadLabel& label) { return label.point.significance; });
  std::vector<stats::Locus> loci;
  loci.reserve(leads_.size());
  for (const draw::LeadLabel& label : leads_)
    loci.push_back({static_cast<std::uint32_t>(label.chromosome), label.point.position});
  std::vector<draw::LeadLabel> kept;
  for (const std::size_t lead : stats::thin_to_leads(loci, kLocusRadius)) {
    if (kept.size() < kMostLabels) kept.push_back(leads_[lead]);
  }
  leads_ = std::move(kept);
}

// Only the small p-values are sorted. The rest are counted in bins narrower than a dot.
void ScanPlots::find_quantiles() {
  constexpr float kBin = 0.004F;
  std::vector<double> counts(750);
  std::vector<float> tail;
  double n = 0;
  for (const draw::ChromosomePoints& chromosome : chromosomes_) {
    n += static_cast<double>(chromosome.points.size());
    for (const draw::ScanPoint& point : chromosome.points) {
      const float bin = point.significance / kBin;
      bin < static_cast<float>(counts.size()) ? void(++counts[static_cast<std::size_t>(bin)])
                                              : tail.push_back(point.significance);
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

std::vector<std::pair<std::string, double>> genomic_lambdas(io::Results& results) {
  const std::vector<std::size_t> columns = results.p_columns({});
  std::vector<stats::PValueCounts> totals(columns.size());
  results.read([&](const std::string& lines) -> InOrder {
    std::vector<stats::PValueCounts> counts(columns.size());
    results.for_each_row(lines, [&](const std::vector<std::string_view>& fields) {
      for (std::size_t c = 0; c < columns.size(); ++c) {
        if (fields[columns[c]] != "NA")
          counts[c].add(std::clamp(io::parse_exactly<double>(fields[columns[c]]).value_or(0), 0.0, 1.0));
      }
    });
    return [&totals, counts = std::move(counts)] {
      for (std::size_t c = 0; c < counts.size(); ++c) totals[c] += counts[c];
    };
  });
  std::vector<std::pair<std::string, double>> lambdas;
  for (std::size_t c = 0; c < columns.size(); ++c)
    lambdas.emplace_back(results.columns()[columns[c]].name, totals[c].genomic_lambda());
  return lambdas;
}

}  // namespace composcan::engine
