#pragma once

#include <map>
#include <optional>

#include "engine/enrichment/enrich.h"
#include "engine/loci/hits.h"
#include "engine/rows/scan_plots.h"
#include "engine/survival/cox.h"

namespace composcan::engine {

struct ReportOptions {
  io::ResultsSource results;
  EnrichOptions enrichment;  // left out without a second study
  HitsOptions hits;
  ClinicalOptions clinical;  // left out without a table

  // Of a study, whose report needs all of its inputs.
  std::optional<io::FinishedRun> study_run;  // with the files that the study names
  std::filesystem::path own_survival_scan;   // from the clinical table
  std::filesystem::path cache;
};

enum class EnrichedIn : std::uint8_t { second_study, own_survival_scan };

// Everything that is said about a scan, each part computed once.
struct Findings {
  enum class Depth : std::uint8_t { rows_alone, with_inputs };
  Findings(const ReportOptions& options, Log& log, Depth depth = Depth::with_inputs);

  ReportOptions options;
  std::optional<io::FinishedRun> run;  // a merged file or a meta-analysis has none
  ScanSettings settings;               // of the run
  std::unique_ptr<io::Results> results;
  io::Genes genes;
  PValueTrack track;
  std::optional<ScanPlots> plots;
  std::vector<std::pair<std::string, double>> lambdas;
  // Without the run's inputs there are no clumps or signals, and the hits are the best variants 500 kb apart.
  std::optional<ReopenedRun> inputs;
  std::optional<LeadHazards> hazards;
  std::vector<Hit> hits;
  std::vector<std::pair<std::string, std::vector<Hit>>> interactions;  // by column, since p_value leaves them out
  std::map<EnrichedIn, Enrichments> enrichments;
  std::unique_ptr<const Findings> survival_scan;  // without its inputs
  std::optional<CellTypeCox> survival;
  draw::Figure survival_curves;

  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const { return results->find_column(name); }
  [[nodiscard]] bool is_of_survival() const { return column("hazard_ratio").has_value(); }
  [[nodiscard]] bool is_meta_analysis() const { return column("n_studies").has_value(); }

 private:
  void open_inputs(Log& log);
  void fit_survival(Log& log);
};

[[nodiscard]] std::string report_page(const Findings& findings);

// A paragraph for a paper.
[[nodiscard]] std::string methods_text(const Findings& findings);

}  // namespace composcan::engine
