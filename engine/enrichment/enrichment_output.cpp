#include "draw/summary_figures.h"
#include "engine/enrichment/enrich.h"
#include "io/tables/text_output.h"

namespace composcan::engine {
namespace {

std::string reason_for(const Enrichment& e, const Overlap& overlap) {
  const std::string adjusted = io::short_probability(e.adjusted_log_p);
  const std::string agreement = fmt::format(
      "The studies agree all along the genome (genome p = {}), as they would if they shared people, and that could "
      "explain an excess of leads.",
      io::short_probability(e.genome_log_p));
  if (overlap.is_empty() && e.verdict == Verdict::undecided)
    return agreement + " Given the directories of two runs, enrich compares their genotypes and settles it.";
  switch (overlap.kind) {
    case Overlap::Kind::stated_none:
      return fmt::format(
          "This rests on the shift test (p = {:.2g}), and on the statement that the studies share no people.",
          e.shift_p);
    case Overlap::Kind::none:
      return fmt::format("This rests on the shift test (p = {:.2g}), and on the two scans having no {} in common.",
                         e.shift_p, overlap.genotypes_compared ? "person, by ID or by genotypes," : "sample ID");
    case Overlap::Kind::adjusted:
      if (e.verdict == Verdict::undecided)
        return fmt::format("The {} people in both scans are too few to adjust survival for composition.",
                           overlap.n_shared);
      return fmt::format(
          "{} people are in both scans, so this rests on the shift test of survival beyond what their composition "
          "explains "
          "(adjusted p = {}). An effect on survival that runs wholly through composition can be shown only in other "
          "people.",
          overlap.n_shared, adjusted);
    default:
      const std::string advice =
          overlap.n_shared == 0
              ? "If the studies share no people, pass --disjoint."
              : fmt::format(
                    "Genotypes show {} people in both scans. With the same IDs in both, they are adjusted for exactly.",
                    overlap.n_shared);
      if (std::isnan(e.adjusted_log_p))
        return fmt::format("There are too few variants to allow for shared people. {}", advice);
      if (e.verdict == Verdict::undecided) return agreement + ' ' + advice;
      return fmt::format(
          "The studies may share people, so this rests on the leads' excess over the trend along the whole genome "
          "(adjusted p = {}). {}",
          adjusted, advice);
  }
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::enriched ? "enriched" : verdict == Verdict::not_enriched ? "not_enriched" : "undecided";
}

std::string enrichment_table(const Enrichments& enrichments) {
  io::RowWriter table;
  table.row({"column", "top", "matched", "observed", "expected", "binomial_p", "leads", "leads_observed", "shift_p",
             "adjusted_p", "genome_p", "verdict", "shared_people"});
  for (const Enrichment& e : enrichments.columns) {
    table.text(e.column).integer(e.top).integer(e.second_p.size()).integer(e.observed).number<12>(e.expected);
    table.probability(e.binomial_log_p).integer(e.leads).integer(e.leads_observed).number(e.shift_p);
    table.probability(e.adjusted_log_p).probability(e.genome_log_p).text(name_of(e.verdict));
    const Overlap& overlap = enrichments.overlap;
    table
        .text(overlap.kind == Overlap::Kind::unknown && overlap.n_shared == 0 ? "NA" : std::to_string(overlap.n_shared))
        .end_row();
  }
  return std::string(table.view());
}

draw::Figure enrichment_figure(std::span<const Enrichment> enrichments) {
  std::vector<draw::Sample> samples;
  for (const Enrichment& e : enrichments) samples.push_back({e.column, {e.second_p.begin(), e.second_p.end()}});
  return draw::p_value_histograms(std::move(samples), "p in the second study");
}

std::string enrichment_verdict(const Enrichments& enrichments) {
  const Enrichment& first = enrichments.columns.front();
  const std::string subject = fmt::format("top variants by {} are", first.column);
  const std::string verdict =
      first.verdict == Verdict::undecided
          ? fmt::format("It is undecided whether the {} enriched", subject)
          : fmt::format("The {} {}enriched", subject, first.verdict == Verdict::enriched ? "" : "not shown to be ");
  return fmt::format("{} in {}. {} The binomial p ignores LD and is no basis for a claim.", verdict, enrichments.study,
                     reason_for(first, enrichments.overlap));
}

}  // namespace composcan::engine
