#pragma once

#include <cmath>

#include "draw/canvas.h"
#include "engine/enrichment/second_scan.h"
#include "io/tables/summary_statistics.h"

namespace composcan::engine {

// Lead variants are this far apart where there are no genotypes to clump by.
inline constexpr std::uint32_t kLeadRadius = 500'000;

struct EnrichOptions {
  io::SummarySource against;  // or a run's directory
  std::int64_t top = 20'000;
  double alpha = 0.05;
  std::vector<std::string> columns;  // none: every column of p-values
  bool disjoint = false;             // the user states that the studies share no people
};

enum class Verdict : std::uint8_t { enriched, not_enriched, undecided };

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
  double adjusted_log_p = std::nan("");  // allows for shared people
  double genome_log_p = std::nan("");
  Verdict verdict = Verdict::undecided;
};

// Of all columns, in one second study.
struct Enrichments {
  std::string study;
  Overlap overlap;
  std::vector<Enrichment> columns;
};

class EnrichmentTest {
 public:
  // The results and the options must outlive it.
  EnrichmentTest(const io::Results& results, const EnrichOptions& options);
  ~EnrichmentTest();

  // Call against() once the collector has had all of the scan's rows.
  [[nodiscard]] io::RowCollector collector();
  // `scan` is where the results came from.
  [[nodiscard]] Enrichments against(const io::SummarySource& second, bool disjoint, const io::ResultsSource& scan,
                                    Log& log);

 private:
  struct Scan;

  const io::Results& results_;
  const EnrichOptions& options_;
  std::unique_ptr<Scan> scan_;
};

// Throws if it has no columns that we know, so that the mistake shows before a long reading.
void check_second_study(const io::SummarySource& second);

// In enrichment_output.cpp.
[[nodiscard]] std::string_view name_of(Verdict verdict);
[[nodiscard]] std::string enrichment_table(const Enrichments& enrichments);
[[nodiscard]] draw::Figure enrichment_figure(std::span<const Enrichment> enrichments);
// The first column's verdict, and what it rests on.
[[nodiscard]] std::string enrichment_verdict(const Enrichments& enrichments);

}  // namespace composcan::engine
