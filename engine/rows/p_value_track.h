#pragma once

#include "engine/rows/labels.h"
#include "io/genes.h"
#include "stats/quantiles.h"
#include "support/scan_point.h"

namespace composcan::engine {

// One column of p-values along the genome.
class PValueTrack {
 public:
  PValueTrack(const io::Results& results, const std::string& column);

  // Call finish() once the collector has had all rows, and before anything else. It checks the genes' build.
  [[nodiscard]] io::RowCollector collector();
  void finish(const io::Genes& genes, Log& log);

  [[nodiscard]] std::size_t column_place() const { return p_column_; }
  [[nodiscard]] const ResultColumn& column() const { return results_.columns()[p_column_]; }

  // Their standard names, and their points under the names that figures give them.
  [[nodiscard]] const std::vector<std::string>& chromosomes() const { return names_; }
  [[nodiscard]] const std::vector<ChromosomePoints>& points() const { return all_.chromosomes; }
  [[nodiscard]] const ChromosomePoints& of_chromosome(const std::string& name) const;
  [[nodiscard]] std::size_t n_variants() const;
  [[nodiscard]] double lambda() const { return all_.counts.genomic_lambda(); }

  // A genome-wide significant variant.
  struct Peak {
    std::size_t chromosome;
    ScanPoint point;
    std::string id;
    std::string moved;
  };
  [[nodiscard]] const std::vector<Peak>& peaks() const { return all_.significant; }

 private:
  struct Block {
    std::vector<ChromosomePoints> chromosomes;
    std::vector<Peak> significant;
    stats::PValueCounts counts;
    std::size_t n_unusable = 0;
  };

  void add(Block& block, const io::Row& row) const;
  void append(const Block& block);

  const io::Results& results_;
  std::size_t p_column_;
  std::vector<LabelColumn> labels_;
  Block all_;
  std::vector<std::string> names_;
};

}  // namespace composcan::engine
