#include "engine/kinship/relatives.h"

#include <algorithm>

#include "draw/summary_figures.h"
#include "engine/genotypes/read_panel.h"
#include "engine/samples/sample_join.h"
#include "io/input_file.h"
#include "io/tables/text_output.h"
#include "stats/kinship/reach.h"
#include "stats/sample_sizes.h"
#include "support/error.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

// Parent and child share an allele everywhere, but for errors. Siblings share none at about 2% of common variants.
const char* relationship_of(const stats::ClosePair& pair) {
  constexpr std::array kByDegree{"duplicate_or_twin", "siblings", "second_degree", "third_degree"};
  return pair.degree() == 1 && pair.ibs0 < 0.003 ? "parent_child" : kByDegree.at(pair.degree());
}

void write_id(io::RowWriter& table, const io::SampleId& id, bool with_family) {
  if (with_family) table.text(id.family.empty() ? "0" : id.family);
  table.text(id.individual);
}

}  // namespace

Relatives find_relatives(const RelativesOptions& options, Log& log) {
  const std::string file = io::display_name(options.sources.front().path);
  if (io::files_of(options.sources.front()).empty())
    throw Error("{}: kinship cannot come from a pipe. Save the genotypes as a file.", file);
  SampleJoin join(io::open_genotypes(options.sources.front())->samples(), file, log);
  join.select(options.lists);
  join.refuse_repeats();
  Relatives relatives{join.samples()};
  const auto n = static_cast<double>(relatives.samples.size());
  if (options.pcs >= n) throw Error("--pcs {}: there are only {} samples. Ask for fewer.", options.pcs, n);
  const bool sparse = n > stats::kLargestDenseCohort;
  if (!sparse && options.pcs > 0) require_memory(16 * n * n, fmt::format("The components of {} samples", n));
  const stats::Panel panel =
      read_panel(options.sources, relatives.samples, sparse ? stats::kFamilyModelPanel : stats::kDenseModelPanel);
  if (reach_of(panel) == stats::Reach::region) {
    throw Error("{}: its {} common variants cover too little of the genome for kinship. Give all chromosomes' files.",
                file, panel.size());
  }
  relatives.close = stats::close_pairs(panel, 3);
  std::ranges::stable_sort(relatives.close.pairs, std::greater(), &stats::ClosePair::kinship);
  std::array<int, 4> counts{};
  for (const stats::ClosePair& pair : relatives.close.pairs) ++counts.at(pair.degree());
  log.note(
      "{} variants; pairs with a kinship above {:.3f}: {} duplicates or identical twins, and {}, {} and {} of the "
      "first, second and third degree",
      panel.size(), relatives.close.cut, counts[0], counts[1], counts[2], counts[3]);
  if (options.pcs > 0)
    relatives.components = sparse
                               ? stats::principal_components(panel, options.pcs)
                               : stats::principal_components(panel.sum_of_products(panel.variants_of()), options.pcs);
  return relatives;
}

std::string pairs_table(const Relatives& relatives) {
  const bool with_family = io::has_families(relatives.samples);
  io::RowWriter table;
  write_id(table, {"FID1", "IID1"}, with_family);
  write_id(table, {"FID2", "IID2"}, with_family);
  table.row({"kinship", "ibs0", "degree", "relationship"});
  for (const stats::ClosePair& pair : relatives.close.pairs) {
    for (const Index sample : {pair.first, pair.second}) write_id(table, relatives.samples[sample], with_family);
    table.number(pair.kinship).number(pair.ibs0).integer(pair.degree()).text(relationship_of(pair)).end_row();
  }
  return std::string(table.view());
}

std::string components_table(const Relatives& relatives, Index count) {
  const bool with_family = io::has_families(relatives.samples);
  io::RowWriter table;
  write_id(table, {"FID", "IID"}, with_family);
  for (Index k = 1; k <= count; ++k) table.text(fmt::format("PC{}", k));
  table.end_row();
  for (Index i = 0; i < std::ssize(relatives.samples); ++i) {
    write_id(table, relatives.samples[i], with_family);
    for (const double score : relatives.components.scores.row(i).head(count)) table.number(score);
    table.end_row();
  }
  return std::string(table.view());
}

draw::Figure components_figure(const Relatives& relatives) {
  const stats::PrincipalComponents& components = relatives.components;
  std::vector<draw::Point> points;
  for (Index i = 0; i < components.scores.rows(); ++i)
    points.push_back({components.scores(i, 0), components.scores(i, 1)});
  const auto title = [&](int k) { return fmt::format("PC{} ({:.1f}%)", k + 1, 100 * components.shares[k]); };
  return draw::scatter_figure({{{"", draw::kBlue}, points}}, title(0), title(1));
}

}  // namespace composcan::engine
