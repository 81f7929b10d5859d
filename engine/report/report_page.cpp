#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/report/sections.h"
#include "io/chromosome.h"
#include "io/tables/text_output.h"

namespace composcan::engine {
namespace {

using io::HtmlPage;

void add_summary(HtmlPage& page, const Findings& f) {
  std::set<std::size_t> loci;
  std::size_t n_signals = 0;
  for (const Hit& hit : f.hits) {
    if (hit.variant.log_p <= kLogGenomeWideP) loci.insert(hit.locus);
    if (hit.signal && hit.conditional_log_p <= kLogGenomeWideP) ++n_signals;
  }
  const std::string found = loci.empty()       ? "No locus is"
                            : loci.size() == 1 ? "One locus is"
                                               : fmt::format("{} loci are", loci.size());
  page.paragraph(fmt::format(
      "{} variants on chromosomes {} were tested{}. {} genome-wide significant (p ≤ 5e-8){}.",
      grouped(f.track.n_variants()), io::abbreviate_chromosomes(f.track.chromosomes()),
      f.run ? fmt::format(" in {} samples", grouped(f.run->run.n_samples)) : "", found,
      n_signals > loci.size() ? fmt::format(", with {} independent signals at that level", n_signals) : ""));
  if (f.options.results.partial)
    page.paragraph("This report was made with --partial, so parts of the run may be absent from it.");
  add_figure(page, f.plots->manhattan(), "Manhattan plot of p_value. The dashed line is 5e-8.");
}

void add_heritabilities(HtmlPage& page, const io::KinshipRecord& kinship) {
  constexpr std::size_t kMostShown = 12;
  page.paragraph(
      "Under the mixed model, lead variants have no permutation p, because relatives are not exchangeable. The tested "
      "chromosome is left out of the kinship, so the true effects of many variants can keep λ above 1.");
  std::vector<std::pair<std::string, double>> traits(kinship.heritabilities.begin(), kinship.heritabilities.end());
  std::ranges::stable_sort(traits, std::greater(), &std::pair<std::string, double>::second);
  traits.resize(std::min(traits.size(), kMostShown));
  std::vector<HtmlPage::Row> rows;
  for (const auto& [name, value] : traits) rows.push_back({name, fmt::format("{:.2f}", value)});
  page.table({"Most heritable traits", "Heritability, shared environment included"}, rows);
}

void add_inflation(HtmlPage& page, const Findings& f) {
  page.heading(f.run ? "Relatives and inflation" : "Inflation");
  if (f.run) page.paragraph(f.run->run.kinship.summary);
  add_figure(page, f.plots->qq(),
             "QQ plot of p_value. The band holds 95% of independent null variants; with LD the true band "
             "is wider.");
  std::vector<HtmlPage::Row> rows;
  for (const auto& [column, lambda] : f.lambdas) rows.push_back({column, fmt::format("{:.3f}", lambda)});
  page.table({"Test", "Genomic λ"}, rows);
  page.paragraph(
      "A λ well above 1 points to population structure or relatives. Judge by the single tests: p_value and lineage_p "
      "combine "
      "several, which is exact for small p-values but not at the median.");
  if (f.run && f.run->run.kinship.mixed) add_heritabilities(page, f.run->run.kinship);
}

void add_enrichment(HtmlPage& page, const Enrichments& enrichments) {
  page.paragraph(enrichment_verdict(enrichments));
  std::vector<HtmlPage::Row> rows;
  for (const Enrichment& e : enrichments.columns) {
    std::string verdict(name_of(e.verdict));
    std::ranges::replace(verdict, '_', ' ');
    rows.push_back({e.column, verdict, fmt::format("{} of {}", grouped(e.leads_observed), grouped(e.leads)),
                    io::short_probability(std::log(e.shift_p)), io::short_probability(e.adjusted_log_p),
                    io::short_probability(e.genome_log_p),
                    fmt::format("{} of {}", grouped(e.observed), grouped(e.second_p.size())),
                    io::short_probability(e.binomial_log_p)});
  }
  page.table({"Test", "Verdict", "Significant leads", "Shift p", "Adjusted p", "Genome p", "Significant top variants",
              "Binomial p"},
             rows);
  add_figure(page, enrichment_figure(std::span(enrichments.columns).first(std::min<std::size_t>(rows.size(), 3))),
             fmt::format("The p-values of the top variants in {}, not adjusted for shared people.", enrichments.study));
}

void add_survival_scan(HtmlPage& page, const Findings& scan) {
  add_figure(page, scan.plots->manhattan(),
             fmt::format("The scan of survival in {} people, with a genomic λ of {:.2f}. {}",
                         grouped(scan.run->run.n_samples), scan.lambdas.front().second, scan.run->run.kinship.summary));
  if (!scan.hits.empty()) add_lead_table(page, scan);
}

void add_survival(HtmlPage& page, const Findings& f) {
  page.heading("Survival");
  if (f.survival) {
    const CellTypeCox& cox = *f.survival;
    add_figure(
        page, forest_figure(cox),
        fmt::format("Cox regression of {} people with {} events, one cell type at a time, {}. Lines are 95% intervals.",
                    grouped(cox.n_samples), grouped(cox.n_events),
                    cox.covariates.empty() ? "without covariates"
                                           : fmt::format("adjusted for {}", fmt::join(cox.covariates, ", "))));
    add_figure(page, f.survival_curves,
               "Kaplan-Meier curves by thirds of the cell type with the smallest p. The log-rank p is not adjusted for "
               "that choice.");
  }
  if (f.hazards) add_lead_hazards(page, f);
  if (f.survival_scan) add_survival_scan(page, *f.survival_scan);
}

void add_settings(HtmlPage& page, const io::FinishedRun& run) {
  page.heading("Settings");
  std::set<std::string> genotypes;
  for (const io::JobRecord& job : run.jobs) genotypes.insert(job.source.path.filename());
  std::vector<HtmlPage::Row> rows{{"program", "composcan " + run.run.program_version},
                                  {"genotypes", fmt::format("{}", fmt::join(genotypes, ", "))}};
  for (const auto& [flag, paths] : run.run.inputs) {
    for (const std::string& path : paths) rows.push_back({"--" + flag, std::filesystem::path(path).filename()});
  }
  for (const auto& [flag, values] : run.run.settings) {
    if (!values.empty()) rows.push_back({"--" + flag, fmt::format("{}", fmt::join(values, ", "))});
  }
  page.table({"Setting", "Value"}, rows);
}

}  // namespace

std::string grouped(std::size_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string report_page(const Findings& f) {
  HtmlPage page(f.is_meta_analysis() ? "Meta-analysis of cell-type composition"
                : f.is_of_survival() ? "Genome scan of survival"
                                     : "Genome scan of cell-type composition");
  add_summary(page, f);
  add_leads(page, f);
  add_loci(page, f);
  if (!f.interactions.empty()) add_interactions(page, f);
  if (f.survival || f.hazards) add_survival(page, f);
  if (!f.enrichments.empty()) page.heading("Enrichment");
  for (const auto& [kind, enrichments] : f.enrichments) add_enrichment(page, enrichments);
  if (f.run) add_cohort(page, f);
  if (f.inputs) add_composition(page, f.inputs->scan().cohort());
  add_inflation(page, f);
  page.heading("Methods");
  page.quotation(methods_text(f));
  if (f.run) add_settings(page, *f.run);
  return page.text();
}

}  // namespace composcan::engine
