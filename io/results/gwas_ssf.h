#pragma once

#include <atomic>

#include "io/results/finished_run.h"

namespace composcan::io {

// One cell type's effects in the GWAS Catalog's summary-statistics format, GWAS-SSF 1.0.
class GwasSsf {
 public:
  // The results are those of the run.
  GwasSsf(const FinishedRun& run, const Results& results, std::string cell_type);

  [[nodiscard]] static std::vector<std::string> columns();

  // Leaves out the rows that the standard has no place for: other contigs, and alleles that are not bases.
  [[nodiscard]] std::string convert(std::string_view lines);

  // Writes the metadata beside the finished table.
  void finish(const std::filesystem::path& table, const RunRecord& run, Log& log) const;

 private:
  const Results& results_;
  bool reference_known_;  // to be the other allele
  std::string cell_type_;
  std::size_t beta_column_ = 0;
  std::size_t se_column_ = 0;
  std::size_t p_column_ = 0;
  std::atomic<std::uint64_t> n_left_out_ = 0;
};

}  // namespace composcan::io
