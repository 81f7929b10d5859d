#pragma once

#include "draw/canvas.h"
#include "io/results/results.h"
#include "io/tables/summary_statistics.h"

namespace composcan::engine {

// Lead variants are this far apart where there are no genotypes to clump by.
inline constexpr std::uint32_t kLeadRadius = 500'000;

struct EnrichOptions {
  io::SummarySource against;
  std::int64_t top = 20'000;
  double alpha = 0.05;
  std::vector<std::string> columns;  // none: every column of p-values
};

// Are one column's top variants significant in the second study more often than others?
struct Enrichment {
  std::string column;
  std::size_t top = 0;
  std::vector<float> second_p;  // of the top variants that the second study has
  std::size_t observed = 0;
  double expected = 0;
  double binomial_log_p = 0;
  std::size_t leads = 0;
  std::size_t leads_observed = 0;
  double shift_p = 1;
};

class EnrichmentTest {
 public:
  // The results and the options must outlive it.
  EnrichmentTest(const io::Results& results, const EnrichOptions& options);
  ~EnrichmentTest();

  // Call finish() once the collector has had all of the scan's rows.
  [[nodiscard]] io::RowCollector collector();
  [[nodiscard]] std::vector<Enrichment> finish(Log& log);

 private:
  struct Scan;

  const io::Results& results_;
  const EnrichOptions& options_;
  io::SummaryStatistics summary_;
  std::unique_ptr<Scan> scan_;
};

[[nodiscard]] std::string enrichment_table(const std::vector<Enrichment>& enrichments);

[[nodiscard]] draw::Figure enrichment_figure(std::span<const Enrichment> enrichments);

// One sentence, from the shift test of the first column.
[[nodiscard]] std::string enrichment_verdict(const std::vector<Enrichment>& enrichments);

}  // namespace composcan::engine
