#include "engine/loci/hit_tables.h"

#include <fmt/format.h>

#include "io/tables/text_output.h"

namespace composcan::engine {
namespace {

std::string or_missing(const std::string& text) { return text.empty() ? "NA" : text; }

std::string joined(const std::vector<std::string>& names) {
  return or_missing(fmt::format("{}", fmt::join(names, "; ")));
}

}  // namespace

std::string hits_table(const std::vector<Hit>& hits, const io::Results& results, bool with_hazards) {
  io::RowWriter table;
  std::vector<std::string> columns = io::names_of(results.columns());
  // It goes last here too, so that a script finds the other columns in the same places for a run without it.
  const std::size_t n_last = columns.back() == io::kHweColumn ? 1 : 0;
  columns.insert(columns.end() - n_last,
                 {"test", "permutation_p", "permutation_p_is_bound", "clump_size", "kind", "cell_types_up",
                  "cell_types_down", "locus", "independent", "conditional_p", "credible_size", "nearest_gene"});
  if (with_hazards)
    columns.insert(columns.end() - n_last, {"hazard_ratio", "survival_p", "hazard_ratio_low", "hazard_ratio_high"});
  table.row(columns);
  for (const Hit& hit : hits) {
    const std::size_t last = results.columns().size() - 1;
    table.written(hit.variant.row.cells(0, last - n_last));
    table.text(or_missing(hit.test))
        .number(hit.permutation_p)
        .integer(hit.permutation_p <= stats::kSmallestSplittingP ? 1 : 0);
    table.integer(hit.variant.clump_size).text(hit.kind()).text(joined(hit.types_up)).text(joined(hit.types_down));
    table.integer(hit.locus).integer(hit.signal ? 1 : 0).probability(hit.conditional_log_p);
    table.text(hit.signal ? std::to_string(hit.signal->credible.size()) : "NA").text(or_missing(hit.nearest_gene));
    if (with_hazards)
      table.number(hit.hazard.ratio())
          .probability(hit.hazard.log_p())
          .number(hit.hazard.low())
          .number(hit.hazard.high());
    if (n_last > 0) table.written(hit.variant.row.cell(last));
    table.end_row();
  }
  return std::string(table.view());
}

std::string effects_table(const std::vector<Hit>& hits) {
  io::RowWriter table;
  table.row({"variant_id", "lineage", "effect", "se", "p_value", "fold_change", "fold_change_low", "fold_change_high",
             "mean_share_0", "mean_share_1", "mean_share_2", "n_0", "n_1", "n_2", "effect_allele", "locus"});
  for (const Hit& hit : hits) {
    if (!hit.signal) continue;
    for (const std::size_t k : strongest_first(hit.signal->effects)) {
      const LineageEffect& e = hit.signal->effects[k];
      table.text(hit.variant.key.id)
          .text(stats::without_spaces(e.name))
          .number(e.effect)
          .number(e.se)
          .probability(e.log_p);
      table.number(e.fold.ratio()).number(e.fold.low()).number(e.fold.high());
      // More digits would not be significant, and could tell who has which genotype.
      for (const LineageEffect::Genotype& g : e.genotypes)
        table.written(g.n == 0 ? "NA" : fmt::format("{:.3g}", g.mean_share));
      for (const LineageEffect::Genotype& g : e.genotypes) table.integer(g.n);
      table.text(hit.variant.key.effect_allele).integer(hit.locus).end_row();
    }
  }
  return std::string(table.view());
}

std::string credible_sets_table(const std::vector<Hit>& hits) {
  io::RowWriter table;
  table.row({"lead", "variant_id", "posterior", "chromosome", "base_pair_location", "locus"});
  for (const Hit& hit : hits) {
    if (!hit.signal) continue;
    for (const CredibleVariant& member : hit.signal->credible) {
      table.text(hit.variant.key.id).text(member.id).number(member.posterior);
      table.text(hit.variant.key.chromosome).integer(member.position).integer(hit.locus).end_row();
    }
  }
  return std::string(table.view());
}

}  // namespace composcan::engine
