#include <algorithm>

#include <fmt/format.h>

#include "draw/summary_figures.h"
#include "engine/association/ordination.h"
#include "engine/report/sections.h"

namespace composcan::engine {
namespace {

// A co-author knows the files by their names, and not by the folders of somebody else's machine.
// A note on a file starts with its path and a colon. A slash may also be part of a column's name, which is in quotes.
std::string without_folder(const std::string& note) {
  const std::size_t colon = note.rfind(": ", note.find(" '"));
  return colon == std::string::npos ? note : note.substr(note.rfind('/', colon) + 1);
}

draw::Figure shares_figure(const Composition& composition) {
  const Vector means = composition.proportions.colwise().mean();
  const std::vector<Index> order = sorted_by_key(index_range(means.size()), -means);
  std::vector<draw::ChartRow> rows(order.size());
  for (std::size_t k = 0; k < std::min(order.size(), draw::kMostChartRows); ++k) {
    const Vector percent = 100 * composition.proportions.col(order[k]);
    const auto at = [&](double level) { return stats::quantile({percent.begin(), percent.end()}, level); };
    rows[k] = {composition.cell_types[order[k]],
               at(0.5),
               at(0.05),
               at(0.95),
               at(0.25),
               at(0.75),
               false,
               fmt::format("mean {:.1f}%, in {:.0f}% of samples", percent.mean(),
                           100 * (percent.array() > 0).cast<double>().mean())};
  }
  return draw::row_chart(std::move(rows), 0, "Share, %");
}

}  // namespace

void add_cohort(io::HtmlPage& page, const Findings& findings) {
  const io::FinishedRun& run = *findings.run;
  page.heading("Samples and variants");
  page.paragraph(
      fmt::format("{} samples were in every input and were analysed. Step by step:", grouped(run.run.n_samples)));
  std::vector<std::string> notes;
  std::ranges::transform(run.run.notes, std::back_inserter(notes), without_folder);
  page.list(notes);
  const io::VariantCounts variants = run.variants();
  std::vector<io::HtmlPage::Row> counts{{"tested", grouped(variants.tested)}};
  for (const auto& [reason, count] : variants.skipped) counts.push_back({"skipped: " + reason, grouped(count)});
  page.table({"Variants", "Count"}, counts);
}

void add_composition(io::HtmlPage& page, const ScanCohort& cohort) {
  const stats::DistanceSet& distances = cohort.phenotypes.distances;
  if (!cohort.composition && distances.sources().empty()) return;
  page.heading("Composition");
  if (cohort.composition) {
    add_figure(page, shares_figure(*cohort.composition),
               "Each cell type's share, the most abundant first. A box has the median and quartiles, and its line runs "
               "from the 5th to the 95th percentile.");
  }
  if (distances.sources().empty()) return;
  const stats::DistanceSource& first = distances.sources().front();
  add_figure(
      page, ordination_figure(first.matrix, std::nullopt),
      fmt::format("Principal coordinates of the {} distance, with one dot for {}.", distances.names().front(),
                  first.anchors.empty() ? "each sample"
                                        : fmt::format("each of {} samples chosen at random", first.matrix.rows())));
}

}  // namespace composcan::engine
