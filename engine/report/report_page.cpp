#include <set>

#include <fmt/format.h>

#include "draw/summary_figures.h"
#include "engine/report/labels.h"
#include "engine/report/report.h"
#include "io/chromosome.h"
#include "io/html_page.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/low_rank.h"
#include "stats/scan/splitting.h"

namespace composcan::engine {
namespace {

using io::HtmlPage;

void add_figure(HtmlPage& page, const draw::Figure& figure, std::string_view caption) {
  page.figure(draw::render(figure, draw::Format::svg), figure.width, caption);
}

// Two digits, however small.
std::string short_p(double log_p) {
  if (log_p > -600) return fmt::format("{:.2g}", std::exp(log_p));
  const std::string text = io::probability_text(log_p);
  return text.substr(0, std::min<std::size_t>(3, text.find('e'))) + text.substr(text.find('e'));
}

void add_summary(HtmlPage& page, const Findings& f) {
  const auto n_significant =
      std::ranges::count_if(f.hits, [](const Hit& hit) { return hit.variant.log_p <= std::log(5e-8); });
  page.paragraph(fmt::format(
      "{} variants on chromosomes {} were tested in {} samples. Lead variants with p ≤ 5e-8: {}.",
      f.run.variants().tested, io::abbreviate_chromosomes(f.run.chromosomes), f.run.run.n_samples, n_significant));
  if (f.options.results.partial)
    page.paragraph("This report was made with --partial, so parts of the run may be absent from it.");
  add_figure(page, f.plots.manhattan(), "Manhattan plot of the combined p-value. The dashed line is 5e-8.");
}

void add_leads(HtmlPage& page, const Findings& f) {
  constexpr std::size_t kMostShown = 100;
  page.heading("Lead variants");
  if (!f.inputs)
    page.paragraph("The run's inputs could not be read again, so these are the best variants 500 kb apart. " +
                   f.why_no_inputs);
  if (f.hits.empty()) return page.paragraph(fmt::format("No variant has p ≤ {:g}.", f.options.hits.p));
  HtmlPage::Row header{"Variant", "Position", "Effect/other", "Freq.", "p", "Lineage"};
  const std::vector<LabelColumn> labels = label_columns(*f.results);
  if (f.inputs)
    header.insert(header.end(), {"Best test", "Perm. p", "Clump", "Kind", "Cell types, with the effect allele"});
  const auto moved = [](const char* way, const std::vector<std::string>& types) {
    return types.empty() ? "" : fmt::format("{}: {}. ", way, fmt::join(types, ", "));
  };
  std::vector<HtmlPage::Row> rows;
  for (const Hit& hit : std::span(f.hits).first(std::min(f.hits.size(), kMostShown))) {
    const std::vector<std::string>& v = hit.variant.fields;
    const std::string permuted =
        std::isnan(hit.permutation_p)
            ? ""
            : fmt::format("{}{:.1e}", hit.permutation_p <= stats::kSmallestSplittingP ? "≤" : "", hit.permutation_p);
    rows.push_back({v[io::kVariantId], v[io::kChromosome] + ':' + v[io::kPosition],
                    v[io::kEffectAllele] + " / " + v[io::kOtherAllele],
                    fmt::format("{:.3g}", io::parse_exactly<double>(v[io::kFrequency]).value_or(std::nan(""))),
                    short_p(hit.variant.log_p), what_moved(labels, v), hit.test, permuted,
                    std::to_string(hit.variant.clump_size), hit.kind(),
                    moved("More", hit.types_up) + moved("Fewer", hit.types_down)});
    rows.back().resize(header.size());
  }
  page.table(header, rows);
  page.paragraph(
      fmt::format("The best {} of {} leads with p ≤ {:g}. Leads with p > 5e-8 are not genome-wide significant. The "
                  "lineage is named where the lineage test has p ≤ 1e-5 and carries the signal. The permutation p is "
                  "of the best test alone, "
                  "and is not adjusted for that choice.",
                  rows.size(), f.hits.size(), f.options.hits.p));
}

void add_interactions(HtmlPage& page, const Findings& f) {
  constexpr std::size_t kMostShown = 100;
  page.heading("Interaction with " + f.settings.interaction);
  std::vector<HtmlPage::Row> rows;
  for (const auto& [column, leads] : f.interactions) {
    for (const Hit& hit : std::span(leads).first(std::min(leads.size(), kMostShown))) {
      const std::vector<std::string>& v = hit.variant.fields;
      rows.push_back({v[io::kVariantId], v[io::kChromosome] + ':' + v[io::kPosition],
                      v[io::kEffectAllele] + " / " + v[io::kOtherAllele], column, short_p(hit.variant.log_p)});
    }
  }
  if (rows.empty())
    return page.paragraph(fmt::format("No variant has an interaction with p ≤ {:g}.", f.options.hits.p));
  page.table({"Variant", "Position", "Effect/other", "Test", "p"}, rows);
  page.paragraph(fmt::format(
      "The best variants 500 kb apart with p ≤ {:g}. The combined p-value above does not include this test.",
      f.options.hits.p));
}

void add_kinship(HtmlPage& page, const io::KinshipRecord& kinship) {
  constexpr std::size_t kMostShown = 40;
  page.heading("Relatives and structure");
  page.paragraph(kinship.summary);
  if (!kinship.mixed) return;
  page.paragraph(
      "Lead variants have no permutation p, because relatives cannot trade places. With the tested chromosome "
      "left out of the kinship, the true effects of many variants keep λ above 1.");
  std::vector<std::pair<std::string, double>> traits(kinship.heritabilities.begin(), kinship.heritabilities.end());
  std::ranges::stable_sort(traits, std::greater(), &std::pair<std::string, double>::second);
  traits.resize(std::min(traits.size(), kMostShown));
  std::vector<HtmlPage::Row> rows;
  for (const auto& [name, value] : traits) rows.push_back({name, fmt::format("{:.2f}", value)});
  page.table({"Trait", "Heritability, shared environment included"}, rows);
}

void add_calibration(HtmlPage& page, const Findings& f) {
  page.heading("Calibration");
  add_figure(
      page, f.plots.qq(),
      "QQ plot of the combined p-value. The band holds 95% of independent null variants; LD widens the true one.");
  std::vector<HtmlPage::Row> rows;
  for (const auto& [column, lambda] : f.lambdas) rows.push_back({column, fmt::format("{:.3f}", lambda)});
  page.table({"Test", "Genomic λ"}, rows);
  page.paragraph(
      "A λ well above 1 points to population structure or relatedness. Judge by the single tests: their combination is "
      "exact in the tail, and less so at the median.");
}

void add_samples(HtmlPage& page, const stats::DistanceSet& distances) {
  const stats::PrincipalCoordinates coordinates = stats::principal_coordinates(distances.sources().front().matrix);
  std::vector<draw::Point> points;
  for (Index i = 0; i < coordinates.points.rows(); ++i)
    points.push_back({coordinates.points(i, 0), coordinates.points(i, 1)});
  std::ranges::sort(points, {}, &draw::Point::x);  // the order of drawing would otherwise tell who is who
  const auto title = [&](int axis) {
    return fmt::format("Coordinate {} ({:.0f}%)", axis + 1, 100 * coordinates.shares[axis]);
  };
  page.heading("Samples");
  add_figure(page, draw::scatter_figure(points, title(0), title(1)),
             fmt::format("Principal coordinates of the {} distance, one dot {}.", distances.names().front(),
                         distances.sources().front().anchors.empty()
                             ? "a sample"
                             : fmt::format("for each of {} samples chosen at random", points.size())));
}

void add_enrichment(HtmlPage& page, const Findings& f) {
  page.heading("Enrichment");
  page.paragraph(enrichment_verdict(f.enrichments));
  std::vector<HtmlPage::Row> rows;
  for (const Enrichment& e : f.enrichments) {
    rows.push_back({e.column, std::to_string(e.second_p.size()), std::to_string(e.observed),
                    fmt::format("{:.1f}", e.expected), short_p(e.binomial_log_p), std::to_string(e.leads),
                    std::to_string(e.leads_observed), short_p(std::log(e.shift_p))});
  }
  page.table({"Test", "Top variants matched", "Significant", "Expected", "Binomial p", "Leads", "Significant leads",
              "Shift p"},
             rows);
  add_figure(page, enrichment_figure(std::span(f.enrichments).first(std::min<std::size_t>(f.enrichments.size(), 3))),
             fmt::format("The p-values of the top variants in {}. The test assumes that the studies share no people.",
                         f.options.enrichment.against.path.filename().string()));
}

void add_survival(HtmlPage& page, const CellTypeCox& cox) {
  page.heading("Survival");
  add_figure(page, forest_figure(cox),
             fmt::format("Cox regression of {} people with {} events, one cell type at a time, adjusted for {}. Lines "
                         "are 95% intervals.",
                         cox.n_samples, cox.n_events,
                         cox.covariates.empty() ? "nothing" : fmt::format("{}", fmt::join(cox.covariates, ", "))));
}

void add_provenance(HtmlPage& page, const io::FinishedRun& run) {
  page.heading("What was run");
  std::set<std::string> genotypes;
  for (const io::JobRecord& job : run.jobs) genotypes.insert(job.source.path.filename());
  std::vector<HtmlPage::Row> settings{{"program", "composcan " + run.run.program_version},
                                      {"genotypes", fmt::format("{}", fmt::join(genotypes, ", "))}};
  for (const io::Settings& group : {run.run.inputs, run.run.settings}) {
    for (const auto& [flag, values] : group) {
      if (!values.empty()) settings.push_back({"--" + flag, fmt::format("{}", fmt::join(values, ", "))});
    }
  }
  page.table({"Setting", "Value"}, settings);
  page.heading("What was kept");
  page.list(run.run.notes);
  const io::VariantCounts variants = run.variants();
  std::vector<HtmlPage::Row> counts{{"tested", std::to_string(variants.tested)}};
  for (const auto& [reason, count] : variants.skipped) counts.push_back({"skipped: " + reason, std::to_string(count)});
  page.table({"Variants", "Count"}, counts);
}

}  // namespace

std::string report_page(const Findings& findings) {
  HtmlPage page("Genome scan of cell-type composition");
  add_summary(page, findings);
  add_leads(page, findings);
  if (!findings.interactions.empty()) add_interactions(page, findings);
  add_kinship(page, findings.run.run.kinship);
  add_calibration(page, findings);
  if (findings.inputs && !findings.inputs->setup().cohort().phenotypes.distances.names().empty())
    add_samples(page, findings.inputs->setup().cohort().phenotypes.distances);
  if (!findings.enrichments.empty()) add_enrichment(page, findings);
  if (findings.survival) add_survival(page, *findings.survival);
  add_provenance(page, findings.run);
  page.heading("Methods");
  page.quotation(methods_text(findings));
  return page.text();
}

}  // namespace composcan::engine
