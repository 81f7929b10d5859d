#pragma once

#include "draw/genome_figures.h"
#include "engine/rows/labels.h"
#include "io/genes.h"
#include "stats/quantiles.h"

namespace composcan::engine {

// One column of p-values along the genome. The figures point into it.
class ScanPlots {
 public:
  ScanPlots(const io::Results& results, const std::string& column);

  // Call finish() once the collector has had all rows, and before anything else. Peaks are labelled with their nearest
  // gene, or else with their best variant.
  [[nodiscard]] io::RowCollector collector();
  void finish(const io::Genes& genes, Log& log);

  [[nodiscard]] const std::string& column() const { return column_; }
  [[nodiscard]] std::size_t column_place() const { return p_column_; }
  // By their standard names.
  [[nodiscard]] const std::vector<std::string>& chromosomes() const { return names_; }
  [[nodiscard]] const draw::ChromosomePoints& of_chromosome(const std::string& name) const;
  [[nodiscard]] std::size_t n_variants() const;

  [[nodiscard]] draw::Figure manhattan() const { return draw::manhattan_figure(all_.chromosomes, leads_, column_); }
  [[nodiscard]] draw::Figure qq() const { return draw::qq_figure(quantiles_, all_.counts.genomic_lambda(), column_); }

 private:
  struct Peak : draw::LeadLabel {
    std::string moved;
  };
  struct Block {
    std::vector<draw::ChromosomePoints> chromosomes;
    std::vector<Peak> significant;
    stats::PValueCounts counts;
    std::size_t n_unusable = 0;
  };

  void add(Block& block, const io::RowFields& fields) const;
  void append(const Block& block);
  void choose_leads(const io::Genes& genes);
  void find_quantiles();

  const io::Results& results_;
  std::size_t p_column_;
  std::string column_;
  std::vector<LabelColumn> labels_;
  Block all_;
  std::vector<std::string> names_;
  std::vector<draw::LeadLabel> leads_;
  std::vector<draw::Quantile> quantiles_;
};

}  // namespace composcan::engine
