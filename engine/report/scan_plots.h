#pragma once

#include "draw/genome_figures.h"
#include "io/results/results.h"

namespace composcan::engine {

// One column of p-values, read for plotting. The figures point into it.
class ScanPlots {
 public:
  ScanPlots(io::Results& results, const std::string& column, Log& log);

  [[nodiscard]] draw::Figure manhattan() const { return draw::manhattan_figure(chromosomes_, leads_, column_); }
  [[nodiscard]] draw::Figure qq() const { return draw::qq_figure(quantiles_, lambda_, column_); }

 private:
  struct Block;

  void append(const Block& block);
  void choose_leads();
  void find_quantiles();

  std::string column_;
  std::vector<draw::ChromosomePoints> chromosomes_;
  std::vector<draw::LeadLabel> leads_;
  std::vector<draw::Quantile> quantiles_;
  double lambda_ = 0;
};

// For each column of p-values, by name.
[[nodiscard]] std::vector<std::pair<std::string, double>> genomic_lambdas(io::Results& results);

}  // namespace composcan::engine
