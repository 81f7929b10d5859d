#include <deque>
#include <map>

#include "engine/report/report.h"
#include "engine/setup/recorded_settings.h"
#include "engine/survival/curves.h"
#include "io/text.h"
#include "stats/enrichment.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

constexpr std::size_t kMostDrawnLoci = 20;

std::vector<Hit> leads_by_distance(const std::vector<TopVariant>& top, const io::Genes& genes) {
  std::map<std::string, std::uint32_t> numbers;
  std::vector<stats::Site> loci;
  loci.reserve(top.size());
  for (const TopVariant& variant : top)
    loci.push_back({numbers.emplace(variant.key.chromosome, numbers.size()).first->second, variant.key.position});
  std::vector<Hit> hits;
  for (const std::size_t lead : stats::thin_to_leads(loci, kLeadRadius)) {
    const io::Gene* gene = genes.nearest(top[lead].key.chromosome, top[lead].key.position);
    hits.push_back({.variant = top[lead], .locus = hits.size() + 1, .nearest_gene = gene != nullptr ? gene->name : ""});
  }
  return hits;
}

// The genomic inflation of each test, apart from those of single lineages.
class Lambdas {
 public:
  explicit Lambdas(const io::Results& results) : results_(results), columns_(results.p_columns({})) {
    std::erase_if(columns_, [&](std::size_t c) { return results.columns()[c].pooling == Pooling::lineage_effect; });
    totals_.resize(columns_.size());
  }

  [[nodiscard]] io::RowCollector collector() {
    const auto add = [this](Counts& counts, const io::Row& row) {
      for (std::size_t c = 0; c < columns_.size(); ++c) {
        if (const double p = row.p(columns_[c]); !std::isnan(p)) counts[c].add(std::clamp(p, 0.0, 1.0));
      }
    };
    return io::row_collector(totals_, add, [this](const Counts& counts) {
      for (std::size_t c = 0; c < counts.size(); ++c) totals_[c] += counts[c];
    });
  }

  [[nodiscard]] std::vector<std::pair<std::string, double>> by_name() const {
    std::vector<std::pair<std::string, double>> lambdas;
    for (std::size_t c = 0; c < columns_.size(); ++c)
      lambdas.emplace_back(results_.columns()[columns_[c]].name, totals_[c].genomic_lambda());
    return lambdas;
  }

 private:
  using Counts = std::vector<stats::PValueCounts>;

  const io::Results& results_;
  std::vector<std::size_t> columns_;
  Counts totals_;
};

std::optional<io::FinishedRun> run_of(const ReportOptions& options, Log& log) {
  if (options.study_run || !std::filesystem::is_directory(options.results.path)) return options.study_run;
  return io::check_run(options.results, log);
}

}  // namespace

Findings::Findings(const ReportOptions& report_options, Log& log, Depth depth)
    : options(report_options),
      run(run_of(options, log)),
      settings(run ? recorded_settings(run->run, run->directory) : ScanSettings()),
      results(run ? io::results_of(*run) : io::open_results(options.results, log)),
      genes(options.hits.genes, results->karyotype(), settings.genome_build),
      track(*results, "p_value") {
  options.hits.effects = true;
  options.hits.n_drawn_loci = kMostDrawnLoci;
  if (depth == Depth::with_inputs) open_inputs(log);
  std::map<EnrichedIn, io::SummarySource> second_studies{{EnrichedIn::second_study, options.enrichment.against},
                                                         {EnrichedIn::own_survival_scan, {options.own_survival_scan}}};
  std::erase_if(second_studies, [](const auto& study) { return study.second.path.empty(); });
  for (const auto& [kind, second] : second_studies) check_second_study(second);
  if (!options.clinical.path.empty()) fit_survival(log);

  Lambdas inflation(*results);
  TopRows top(*results, "p_value", options.hits.p);
  std::vector<io::RowCollector> collectors{track.collector(), inflation.collector(), top.collector()};
  std::deque<TopRows> top_interactions;
  for (const ResultColumn& own : results->columns()) {
    if (own.kind != ColumnKind::p_value || own.finds != Finds::interaction) continue;
    collectors.push_back(top_interactions.emplace_back(*results, own.name, options.hits.p).collector());
    interactions.push_back({own.name, {}});
  }
  std::optional<EnrichmentTest> enrichment;
  if (!second_studies.empty()) collectors.push_back(enrichment.emplace(*results, options.enrichment).collector());
  results->collect(collectors);

  track.finish(genes, log);
  plots.emplace(track, genes);
  lambdas = inflation.by_name();
  for (const auto& [kind, second] : second_studies) {
    const bool is_own = kind == EnrichedIn::own_survival_scan;
    enrichments[kind] = enrichment->against(second, options.enrichment.disjoint && !is_own, options.results, log);
    if (!is_own) continue;
    enrichments[kind].study = "the study's own scan of survival";
    Log quiet;
    survival_scan = std::make_unique<Findings>(ReportOptions{.results = {.path = second.path}, .hits = options.hits},
                                               quiet, Depth::rows_alone);
  }
  for (std::size_t k = 0; k < interactions.size(); ++k)
    interactions[k].second = leads_by_distance(std::move(top_interactions[k]).best_first(), genes);
  const std::vector<TopVariant> best = std::move(top).best_first();
  hits = inputs ? find_hits(best, {*results, track, *inputs, genes, hazards}, options.hits, log)
                : leads_by_distance(best, genes);
}

void Findings::open_inputs(Log& log) {
  if (!run) return;
  const bool from_pipe = std::ranges::count(run->jobs, "", &io::JobRecord::fingerprint) > 0;
  if (options.study_run ? from_pipe : !inputs_are_at_hand(run->directory)) {
    log.note(
        "the report has no signals, effects or pictures of loci, as an input that run.json or a job lists is gone or "
        "was a pipe");
    return;
  }
  inputs.emplace(*run, options.cache);
  if (!options.clinical.path.empty()) hazards.emplace(options.clinical, inputs->scan(), log);
}

void Findings::fit_survival(Log& log) {
  if (settings.cohort.distances.composition.path.empty()) {
    if (hazards) return;
    throw Error("{}: the survival section needs the run's directory and its inputs. Leave out --clinical.",
                options.clinical.path.string());
  }
  if (options.clinical.ids.empty()) options.clinical.ids = settings.cohort.ids;
  options.clinical.lists = settings.cohort.lists;
  options.clinical.ids_of_lists = settings.cohort.ids;
  const ClinicalCohort cohort(settings.cohort.distances.composition, options.clinical, log);
  survival = cell_type_cox(cohort, settings.reference_type, log);
  survival_curves = curves_figure(cohort, options.clinical, survival->best_type());
}

}  // namespace composcan::engine
