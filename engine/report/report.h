#pragma once

#include <optional>

#include "engine/after_scan/enrich.h"
#include "engine/after_scan/hits.h"
#include "engine/report/scan_plots.h"
#include "engine/survival/cox.h"

namespace composcan::engine {

struct ReportOptions {
  io::ResultsSource results;
  EnrichOptions enrichment;  // left out without a second study
  HitsOptions hits;
  ClinicalOptions clinical;  // left out without a table
};

// Everything that is said about a finished run, each part computed once.
struct Findings {
  Findings(const ReportOptions& options, Log& log);

  ReportOptions options;
  io::FinishedRun run;
  ScanSettings settings;
  std::unique_ptr<io::Results> results;
  ScanPlots plots;
  std::vector<std::pair<std::string, double>> lambdas;

  // Without its inputs a run has no clumps, and its leads are the best variants 500 kb apart.
  std::optional<ReopenedRun> inputs;
  std::string why_no_inputs;
  std::vector<Hit> hits;
  std::vector<std::pair<std::string, std::vector<Hit>>> interactions;  // by column, since p_value leaves them out

  std::vector<Enrichment> enrichments;
  std::optional<CellTypeCox> survival;
};

[[nodiscard]] std::string report_page(const Findings& findings);

// A paragraph for a paper.
[[nodiscard]] std::string methods_text(const Findings& findings);

}  // namespace composcan::engine
