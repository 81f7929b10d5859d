#include "engine/loci/locus_view.h"

#include <algorithm>
#include <unordered_set>

#include "engine/figure_file.h"
#include "engine/genotypes/variant_lookup.h"
#include "engine/loci/locus_picture.h"
#include "engine/scan/result_row.h"
#include "io/text.h"
#include "stats/scan/trait_regression.h"
#include "stats/scan/variant_tester.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

TopVariant the_one(std::vector<TopVariant> rows, const VariantName& name, const io::Results& results) {
  if (rows.empty())
    throw Error("{}: no tested variant is named {}. Give an ID from the table of hits, or chromosome:position.",
                results.name(), io::in_quotes(name.text()));
  if (rows.size() > 1) {
    const io::RowKey& key = rows[0].key;
    throw Error("{}: {} variants are named {}. Name one with its alleles, such as {}_{}_{}_{}.", results.name(),
                rows.size(), io::in_quotes(name.text()), key.chromosome, key.position, key.other_allele,
                key.effect_allele);
  }
  return std::move(rows[0]);
}

// The leads of the variant's chromosome, best first. The variant is one of them, whatever its p and its LD.
std::vector<TopVariant> leads_with(const TopVariant& variant, std::vector<TopVariant> top, const ReopenedRun& run,
                                   const ClumpOptions& options) {
  std::erase_if(top, [&](const TopVariant& other) { return other.key.chromosome != variant.key.chromosome; });
  std::vector<TopVariant> leads = clump(std::move(top), run, options);
  if (std::ranges::count(leads, variant.key, &TopVariant::key) == 0)
    leads.insert(std::ranges::upper_bound(leads, variant.log_p, {}, &TopVariant::log_p),
                 clump({variant}, run, options)[0]);
  return leads;
}

std::size_t lineage_for_table(const std::vector<LineageEffect>& effects, const std::string& asked) {
  if (effects.empty())
    throw Error("--table needs cell types, and this run had distances alone. Scan the locus with --composition.");
  if (asked.empty()) return strongest_first(effects)[0];
  std::vector<std::string> names;
  std::ranges::transform(effects, std::back_inserter(names), &LineageEffect::name);
  const std::optional<std::size_t> place = io::find_name(names, asked);
  if (!place)
    throw Error("--lineage {} was not tested. Choose among {}.", io::in_quotes(asked), io::listed(names, 100));
  return *place;
}

// All variants are streamed, since a large cohort holds only the best of them.
std::string effects_on(std::size_t lineage, const Locus& locus, const Vector& lead, const stats::NullModel& model,
                       const ReopenedRun& run) {
  const stats::ConditionalTests tests(model, {}, {stats::test_kinds({"effects"})});
  stats::VariantTester tester(tests.suite());
  std::vector<std::pair<std::string, double>> variants;  // their leading cells, and r with the lead
  std::unordered_set<std::string> seen;
  const auto was_tested = [&](const io::Variant& variant) {
    return std::ranges::binary_search(locus.points, variant.position, {}, &ScanPoint::position);
  };
  run.visit(
      {locus.region}, was_tested,
      [&](const io::Variant& variant, const FilteredVariant& prepared, std::span<const float> dosages) -> InOrder {
        io::RowWriter row;
        write_leading_cells(variant, prepared, row);
        stats::HeldDosages held{{dosages.begin(), dosages.end()}, prepared.summary};
        const double r = held.centred().normalized().dot(lead.normalized());
        return [&, r, cells = std::string(row.view().substr(0, row.view().size() - 1)), held = std::move(held)] {
          if (!seen.insert(cells).second) return;
          variants.emplace_back(cells, r);
          tester.add(held.values, held.summary);
        };
      });

  io::RowWriter table;
  std::vector<std::string> header(io::kLeadingColumns.begin(), io::kLeadingColumns.end());
  header.insert(header.end(), {"lineage", "beta", "standard_error", "z", "p_value", "r_with_lead"});
  table.row(header);
  const std::string name = stats::without_spaces(model.traits().phenotypes().lineages.names[lineage]);
  std::span<const double> values = tester.finish();
  for (const auto& [cells, r] : variants) {
    const double* own = &values[tests.suite().tests()[0].slot + lineage * stats::TraitRegression::kColumns];
    if (!std::isnan(values[stats::TestSuite::kLogP]))
      table.written(cells)
          .text(name)
          .number(own[0])
          .number(own[1])
          .number(own[0] / own[1])
          .probability(own[2])
          .number(r)
          .end_row();
    values = values.subspan(tests.suite().n_slots());
  }
  return std::string(table.view());
}

}  // namespace

void show_locus(const LocusOptions& options, Log& log) {
  const io::FinishedRun finished = io::check_run(options.results, log);
  const ReopenedRun run(finished);
  const std::unique_ptr<io::Results> results = io::results_of(finished);
  const HitsOptions& hits = options.hits;
  const io::Genes genes(hits.genes, results->karyotype(), run.scan().settings().genome_build);
  const VariantName name(options.variant, results->karyotype());
  PValueTrack scan(*results, hits.column);
  TopRows top(*results, hits.column, hits.p);
  TopRows named(*results, hits.column, 1, [&, id = io::as_cell(options.variant)](const io::Row& row) {
    return row.variant().id == id || name.contains(row.variant());
  });
  results->collect({scan.collector(), top.collector(), named.collector()});
  scan.finish(genes, log);

  const TopVariant variant = the_one(std::move(named).best_first(), name, *results);
  const std::vector<TopVariant> leads = leads_with(variant, std::move(top).best_first(), run, hits.clumps);
  const TopVariant* lead = &*std::ranges::find(leads, variant.key, &TopVariant::key);
  std::vector<Locus> loci = loci_of(leads, scan, hits.clumps);
  std::erase_if(loci, [lead](const Locus& locus) { return std::ranges::count(locus.leads, lead) == 0; });
  const Locus& locus = loci[0];
  const std::shared_ptr<const stats::TestSuite> tests = lead->stratum->tests();
  for_each_batch_of_loci(loci, run, *results, [&](const std::vector<std::size_t>&, const std::vector<HeldLocus>& held) {
    const FineMapping mapping(locus, held[0], *tests, scan, hits.p);
    const Index place = held[0].leads[std::ranges::find(locus.leads, lead) - locus.leads.begin()];
    const stats::HeldDosages& dosages = held[0].dosages[place];
    const std::vector<LineageEffect> effects =
        Lineages(run.scan().cohort())
            .effects_of(dosages, tests->model(), mapping.other_signals(mapping.closest_signal(place)));
    log.note("{}:{}-{} has {} variants", locus.region.chromosome, locus.region.first, locus.region.last,
             locus.points.size());
    if (!options.table.empty())
      io::write_file(options.table, effects_on(lineage_for_table(effects, options.lineage), locus, dosages.centred(),
                                               tests->model(), run));
    write_figure(options.picture, locus_picture(mapping.region(place, genes), variant, effects));
  });
}

}  // namespace composcan::engine
