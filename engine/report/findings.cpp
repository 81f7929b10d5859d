#include <map>

#include "engine/report/report.h"
#include "stats/enrichment.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

std::vector<Hit> leads_by_distance(const std::vector<TopVariant>& top) {
  std::map<std::string, std::uint32_t> numbers;
  std::vector<stats::Locus> loci;
  loci.reserve(top.size());
  for (const TopVariant& variant : top)
    loci.push_back({numbers.emplace(variant.fields[io::kChromosome], numbers.size()).first->second, variant.position});
  std::vector<Hit> hits;
  for (const std::size_t lead : stats::thin_to_leads(loci, kLeadRadius)) hits.push_back({top[lead]});
  return hits;
}

}  // namespace

Findings::Findings(const ReportOptions& report_options, Log& log)
    : options(report_options),
      run(io::check_run(options.results, log)),
      settings(recorded_settings(run.run, run.directory)),
      results(io::results_of(run)),
      plots(*results, "p_value", log),
      lambdas(genomic_lambdas(*results)) {
  const std::vector<TopVariant> top = top_rows(*results, "p_value", options.hits.p);
  try {
    hits = find_hits(top, *results, inputs.emplace(run), options.hits);
  } catch (const Error& error) {
    inputs.reset();
    why_no_inputs = error.what();
    log.note("the report has no clumps, cell types or sample plot: {}", why_no_inputs);
    hits = leads_by_distance(top);
  }
  if (!settings.interaction.empty()) {
    for (const std::size_t column : results->p_columns({"interaction_p"})) {
      const std::string& name = results->columns()[column].name;
      interactions.emplace_back(name, leads_by_distance(top_rows(*results, name, options.hits.p)));
    }
  }
  if (!options.enrichment.against.path.empty()) enrichments = test_enrichment(*results, options.enrichment, log);
  if (options.clinical.path.empty()) return;
  if (settings.cohort.distances.composition.path.empty()) {
    throw Error("{}: the survival section needs cell types, and this run had distances alone. Leave out --clinical.",
                options.clinical.path.string());
  }
  if (options.clinical.ids.empty()) options.clinical.ids = settings.cohort.ids;
  options.clinical.lists = settings.cohort.lists;
  options.clinical.ids_of_lists = settings.cohort.ids;
  survival = cell_type_cox(settings.cohort.distances.composition, options.clinical, settings.reference_type, log);
}

}  // namespace composcan::engine
