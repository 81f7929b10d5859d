#include "engine/association/follow_up.h"

#include <algorithm>

#include "draw/summary_figures.h"
#include "io/tables/text_output.h"
#include "stats/association/weighted_codak.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

// dcor with all types less dcor without each.
Vector leave_one_out(const AssociationOptions& options, const Composition& composition, const Metric& metric,
                     const stats::TestDesign& design) {
  if (composition.cell_types.size() < 3)
    throw Error("{}: leaving one out needs three cell types or more.", composition.file);
  const auto dcor_of = [&](const Composition& types) {
    return options.codak(MetricDistances(types).distances(metric, true), design).dcor();
  };
  Vector scores = Vector::Constant(std::ssize(composition.cell_types), dcor_of(composition));
  parallel_for(scores.size(), [&](Index type) { scores[type] -= dcor_of(composition.without_type(type)); });
  return scores;
}

}  // namespace

RankedTypes rank_cell_types(const AssociationOptions& options, const Composition& composition, const Metric& metric,
                            const stats::TestDesign& design, Log& log) {
  const bool weighted = options.follow_up == "weighted";
  Vector scores;
  Vector weights;
  double gamma = 0;
  double dcor = 0;
  if (weighted) {
    const stats::WeightedCodak codak(composition.positive(), design.predictor);
    scores = codak.betas();
    gamma = codak.best_gamma();
    weights = codak.weights(gamma);
    dcor = codak.dcor(gamma);
    log.note("weighted dcor {:.4f} at gamma = {:.4g}; the search inflates it, so it is no test", dcor, gamma);
  } else {
    scores = leave_one_out(options, composition, metric, design);
  }

  io::RowWriter table;
  std::vector<std::string> header{"rank", "cell_type", "score"};
  if (weighted) header.insert(header.end(), {"weight", "gamma", "weighted_dcor"});
  table.row(header);
  std::vector<draw::ChartRow> rows;
  for (const Index type : sorted_by_key(index_range(scores.size()), -scores)) {
    const double score = scores[type];
    rows.push_back({.name = composition.cell_types[type],
                    .value = score,
                    .low = std::min(score, 0.0),
                    .high = std::max(score, 0.0)});
    table.integer(std::ssize(rows)).text(composition.cell_types[type]).number<12>(score);
    if (weighted) table.number<12>(weights[type]).number(gamma).number<12>(dcor);
    table.end_row();
  }
  return {std::string(table.view()),
          draw::row_chart(std::move(rows), 0,
                          weighted ? "dcor of the cell type alone" : "Fall in dcor without the cell type")};
}

}  // namespace composcan::engine
