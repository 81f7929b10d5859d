#include <algorithm>

#include <fmt/format.h>

#include "engine/report/sections.h"
#include "io/tables/text_output.h"
#include "io/text.h"

namespace composcan::engine {
namespace {

using io::HtmlPage;
using io::short_probability;

constexpr std::size_t kMostLeads = 100;
constexpr std::size_t kMostLineages = 8;

struct HitColumn {
  std::string title;
  std::function<std::string(const Hit&)> cell;
};

// Leaves out the columns that are empty.
void add_table(HtmlPage& page, const std::vector<HitColumn>& columns, const std::vector<const Hit*>& hits) {
  HtmlPage::Row header;
  std::vector<HtmlPage::Row> rows(hits.size());
  for (const HitColumn& column : columns) {
    if (std::ranges::all_of(hits, [&](const Hit* hit) { return column.cell(*hit).empty(); })) continue;
    header.push_back(column.title);
    for (std::size_t r = 0; r < hits.size(); ++r) rows[r].push_back(column.cell(*hits[r]));
  }
  page.table(header, rows);
}

std::vector<const Hit*> chosen(const std::vector<Hit>& hits, const std::function<bool(const Hit&)>& wanted) {
  std::vector<const Hit*> found;
  for (const Hit& hit : hits) {
    if (found.size() < kMostLeads && wanted(hit)) found.push_back(&hit);
  }
  return found;
}

double number(const Hit& hit, std::size_t column) { return hit.variant.row.number(column); }
std::string position_of(const Hit& hit) { return hit.variant.key.chromosome + ':' + grouped(hit.variant.key.position); }

const HitColumn kVariant{"Variant", [](const Hit& hit) { return hit.variant.key.id; }};
const HitColumn kPosition{"Position", position_of};
const HitColumn kGene{"Nearest gene", [](const Hit& hit) { return hit.nearest_gene; }};
const HitColumn kAlleles{"Effect / other", [](const Hit& hit) {
                           return hit.variant.key.effect_allele + " / " + hit.variant.key.other_allele;
                         }};
const HitColumn kFrequency{"Freq.", [](const Hit& hit) { return fmt::format("{:.2g}", hit.variant.key.frequency); }};
const HitColumn kP{"p", [](const Hit& hit) { return short_probability(hit.variant.log_p); }};

std::string permutation_cell(const Hit& hit) {
  if (std::isnan(hit.permutation_p)) return "";
  return fmt::format("{}{:.0e}", hit.permutation_p <= stats::kSmallestSplittingP ? "≤" : "", hit.permutation_p);
}

std::string what_it_does(const Hit& hit, const Findings& f) {
  if (hit.spread.value_or(false)) {
    const std::optional<std::size_t> slope = f.column("spread_beta");
    return !slope ? "changes the variation" : number(hit, *slope) > 0 ? "more variation" : "less variation";
  }
  if (!hit.signal || hit.signal->effects.empty()) return what_moved(label_columns(*f.results), hit.variant.row);
  const LineageEffect& best = hit.signal->effects[strongest_first(hit.signal->effects)[0]];
  if (!(best.log_p < std::log(1e-3))) return "several cell types";
  return std::isnan(best.fold.log_ratio) ? best.name : fmt::format("{} × {:.2f}", best.name, best.fold.ratio());
}

void add_effects(HtmlPage& page, const Hit& hit) {
  std::vector<HtmlPage::Row> rows;
  for (const std::size_t k : strongest_first(hit.signal->effects)) {
    const LineageEffect& e = hit.signal->effects[k];
    if (rows.size() == kMostLineages || (!rows.empty() && !(e.log_p < std::log(0.01)))) break;
    rows.push_back({e.name, e.fold.text(), short_probability(e.log_p)});
    for (const LineageEffect::Genotype& g : e.genotypes)
      rows.back().push_back(g.n == 0 ? "" : fmt::format("{:.3g}%", 100 * g.mean_share));
  }
  if (!rows.empty())
    page.table({"Cell type or lineage", "Fold change (95% interval)", "p", "Share, 0 copies", "1 copy", "2 copies"},
               rows);
}

void add_signal(HtmlPage& page, const Hit& hit) {
  constexpr std::size_t kMostNamed = 5;
  const std::vector<CredibleVariant>& set = hit.signal->credible;
  std::vector<std::string> members;
  for (const CredibleVariant& member : std::span(set).first(std::min(set.size(), kMostNamed)))
    members.push_back(fmt::format("{} ({:.2f})", member.id, member.posterior));
  add_figure(page, *hit.signal->figure,
             fmt::format("{}, with the effect allele {}. Its 95% credible set, with posterior probabilities: {}{}.",
                         kVariant.cell(hit), hit.variant.key.effect_allele, fmt::join(members, ", "),
                         set.size() > kMostNamed ? fmt::format(" and {} more", set.size() - kMostNamed) : ""));
  add_effects(page, hit);
}

void add_locus(HtmlPage& page, const Findings& f, const Hit& lead) {
  page.subheading(fmt::format("Locus {}: {}{}", lead.locus, position_of(lead),
                              lead.nearest_gene.empty() ? "" : ", near " + lead.nearest_gene));
  const std::vector<const Hit*> signals =
      chosen(f.hits, [&](const Hit& hit) { return hit.locus == lead.locus && hit.signal; });
  const HitColumn conditional{"p given the others", [&](const Hit& hit) {
                                return signals.size() > 1 ? short_probability(hit.conditional_log_p) : "";
                              }};
  add_table(page,
            {kVariant,
             kPosition,
             kAlleles,
             kFrequency,
             kP,
             conditional,
             {"Best test", &Hit::test},
             {"Permutation p", permutation_cell}},
            signals);
  for (const Hit* hit : signals) {
    if (hit->signal->figure) add_signal(page, *hit);
  }
}

// From the columns of --effects, where the genotypes cannot be read.
void add_locus_of_rows(HtmlPage& page, const Findings& f, const Hit& lead) {
  std::vector<std::pair<double, HtmlPage::Row>> lineages;
  for (std::size_t c = 0; c < f.results->columns().size(); ++c) {
    const ResultColumn& column = f.results->columns()[c];
    const std::optional<std::size_t> se = f.column("effect_se." + column.trait);
    if (!column.is_lineage_effect() || !se || std::isnan(number(lead, c))) continue;
    const double half = stats::kZ95 * number(lead, *se);
    lineages.push_back({-std::abs(number(lead, c)) / half,
                        {column.trait, fmt::format("{:.2f} ({:.2f} to {:.2f})", number(lead, c), number(lead, c) - half,
                                                   number(lead, c) + half)}});
  }
  std::ranges::sort(lineages);
  std::vector<HtmlPage::Row> rows;
  for (const auto& lineage : std::span(lineages).first(std::min(lineages.size(), kMostLineages)))
    rows.push_back(lineage.second);
  page.subheading(fmt::format("Locus {}: {}{}", lead.locus, kVariant.cell(lead),
                              lead.nearest_gene.empty() ? "" : ", near " + lead.nearest_gene));
  page.table({"Cell type or lineage",
              fmt::format("Standard deviations per {} allele (95% interval)", lead.variant.key.effect_allele)},
             rows);
}

}  // namespace

void add_leads(HtmlPage& page, const Findings& f) {
  page.heading("Lead variants");
  if (f.run && !f.inputs)
    page.paragraph("The run's inputs could not be read again, as one of them is gone or was a pipe.");
  if (f.hits.empty()) return page.paragraph(fmt::format("No variant has p ≤ {:g}.", f.options.hits.p));
  add_lead_table(page, f);
}

void add_lead_table(HtmlPage& page, const Findings& f) {
  std::vector<HitColumn> columns{
      {"Locus", [](const Hit& hit) { return std::to_string(hit.locus); }},
      kVariant,
      kPosition,
      kGene,
      kAlleles,
      kFrequency,
      kP,
      {"Credible set", [](const Hit& hit) { return hit.signal ? std::to_string(hit.signal->credible.size()) : ""; }},
      {f.inputs ? "Each effect allele" : "Lineage", [&](const Hit& hit) { return what_it_does(hit, f); }}};
  if (const auto beta = f.column("beta"), se = f.column("standard_error"); beta && se) {
    columns.push_back({"Hazard ratio (95% interval)", [=](const Hit& hit) {
                         return stats::RatioEstimate{number(hit, *beta), number(hit, *se)}.text();
                       }});
  }
  if (const auto direction = f.column("direction"), heterogeneity = f.column("heterogeneity_p");
      direction && heterogeneity) {
    columns.push_back({"Direction", [=](const Hit& hit) { return std::string(hit.variant.row.cell(*direction)); }});
    columns.push_back(
        {"Heterogeneity p", [=](const Hit& hit) { return short_probability(hit.variant.row.log_p(*heterogeneity)); }});
  }
  const std::vector<const Hit*> shown = chosen(f.hits, [&](const Hit& hit) { return !f.inputs || hit.signal; });
  add_table(page, columns, shown);
  page.paragraph(fmt::format(
      "{}{} with p ≤ {:g}. Only those with p ≤ 5e-8 are genome-wide significant.",
      shown.size() == kMostLeads ? fmt::format("The table stops at {} rows. ", kMostLeads) : "",
      f.inputs ? "These are the independent signals at the loci" : "These are the best variants 500 kb apart",
      f.options.hits.p));
}

void add_loci(HtmlPage& page, const Findings& f) {
  std::size_t n_loci = 0;
  const std::vector<const Hit*> leads = chosen(f.hits, [&](const Hit& hit) {
    return hit.variant.log_p <= kLogGenomeWideP && hit.locus <= f.options.hits.n_drawn_loci && hit.locus > n_loci &&
           ++n_loci > 0;
  });
  if (leads.empty() || (!f.inputs && std::ranges::none_of(f.results->columns(), &ResultColumn::is_lineage_effect)))
    return;
  page.heading("Loci");
  if (f.inputs && f.inputs->scan().cohort().composition) {
    page.paragraph(fmt::format(
        "Each genome-wide significant locus is drawn, up to {}. Diamonds are the independent signals. A fold change is "
        "the factor by "
        "which each effect allele multiplies a cell type or lineage relative to all other cells, adjusted for the "
        "covariates and the "
        "other signals. Orange rises and blue falls. Lines are 95% intervals, and mean shares are not adjusted.",
        f.options.hits.n_drawn_loci));
  }
  for (const Hit* lead : leads) (f.inputs ? add_locus : add_locus_of_rows)(page, f, *lead);
}

void add_interactions(HtmlPage& page, const Findings& f) {
  page.heading(f.run ? "Interaction with " + f.settings.interaction : "Interaction");
  page.paragraph(fmt::format(
      "The combined p-value does not include this test. Listed are the best variants 500 kb apart with p ≤ {:g}.",
      f.options.hits.p));
  for (const auto& [column, leads] : f.interactions) {
    if (leads.empty()) {
      page.paragraph(fmt::format("No variant has such a value of {}.", column));
    } else {
      add_table(page, {kVariant, kPosition, kGene, kAlleles, {column, kP.cell}},
                chosen(leads, [](const Hit&) { return true; }));
    }
  }
}

void add_lead_hazards(HtmlPage& page, const Findings& f) {
  const std::vector<const Hit*> signals =
      chosen(f.hits, [](const Hit& hit) { return hit.signal && hit.variant.log_p <= kLogGenomeWideP; });
  if (signals.empty()) return;
  add_table(page,
            {kVariant,
             kGene,
             kAlleles,
             {"Hazard ratio (95% interval)", [](const Hit& hit) { return hit.hazard.text(); }},
             {"p", [](const Hit& hit) { return short_probability(hit.hazard.log_p()); }}},
            signals);
  page.paragraph(
      fmt::format("The hazard ratio of each effect allele of the genome-wide significant signals, in {} people with {} "
                  "events. The p-values are not adjusted for the number of signals.",
                  grouped(f.hazards->outcomes().size()),
                  grouped(std::ranges::count_if(f.hazards->outcomes(), &stats::Outcome::died))));
}

}  // namespace composcan::engine
