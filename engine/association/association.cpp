#include "engine/association/association.h"

#include "engine/association/follow_up.h"
#include "engine/association/ordination.h"
#include "engine/figure_file.h"
#include "engine/samples/covariates.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/association/distance_correlation.h"
#include "stats/association/permanova.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

void validate(const AssociationOptions& o) {
  const bool adjusted = !o.covariate_names.empty();
  if (o.method != "codak" && (o.kernel != "gower" || o.adjust != "freedman-lane" || !o.follow_up.empty())) {
    throw Error("--kernel, --adjust and --follow-up belong to --method codak. Leave them out, or use that method.");
  }
  if (o.method == "dcor" && adjusted)
    throw Error("--method dcor takes no covariates. Use --strata, or --method codak or permanova.");
  if (o.adjust != "freedman-lane" && !adjusted)
    throw Error("--adjust {} needs covariates. Name them with --covar-name.", o.adjust);
  if (o.follow_up == "weighted" && adjusted)
    throw Error("--follow-up weighted takes no covariates. Use --follow-up leave-one-out.");
  if (!o.follow_up.empty() && o.distances.composition.path.empty())
    throw Error("--follow-up needs cell types. Give --composition.");
}

// Narrows the join to the samples that have all that the design needs.
stats::TestDesign design_for(const std::string& predictor, const AssociationOptions& options, const io::Table& table,
                             SampleJoin& join, Log& log) {
  std::vector<const io::Column*> covariates = choose_columns(table, options.covariate_names);
  const io::Column& column = table.column(predictor);
  if (std::erase(covariates, &column) > 0)
    log.note("{} is the predictor here, and so no covariate", io::in_quotes(column.name));
  std::vector<const io::Column*> needed = covariates;
  needed.push_back(&column);
  for (const std::string& name : {options.strata, options.subject}) {
    if (!name.empty()) needed.push_back(&table.column(name));
  }
  drop_incomplete(join, SampleJoin::kOwnTable, table, needed);
  const Rows rows = join.rows(SampleJoin::kOwnTable);
  if (rows.size() < 4)
    throw Error("{}: only {} samples have {} and all else. A test needs four.", table.file, rows.size(),
                io::in_quotes(predictor));
  const auto groups = [&](const std::string& name) {
    return name.empty() ? std::vector<int>{}
                        : stats::combinations({make_categories(table, table.column(name), rows)}, std::ssize(rows));
  };
  const stats::Covariate values = make_covariate(table, column, rows);
  log.note("predictor {}: {}", io::in_quotes(column.name),
           values.categorical() ? "categories " + io::listed(values.levels) : "numeric");
  return {values, make_covariates(table, covariates, rows, log), groups(options.strata), groups(options.subject)};
}

struct TestRow {
  std::string predictor;
  std::string distance;
  std::string scheme;
  Index n;
  stats::AssociationResult result;
};

TestRow run_test(const AssociationOptions& options, const std::string& name, const Matrix& distances,
                 const stats::TestDesign& design, Log& log) {
  if (!(distances.maxCoeff() > 0))
    throw Error("The distance '{}' is 0 between all samples, so there is nothing to test.", name);
  TestRow row{design.predictor.name, name, stats::permutation_scheme(design).description, design.n(), {}};
  if (options.method == "codak") {
    const stats::Codak codak = options.codak(distances, design);
    if (codak.repaired()) log.note("{}: the kernel's negative eigenvalues were set to 0", name);
    row.result = codak.test(options.permutations);
    row.scheme = stats::permutation_scheme(codak.design()).description;
  } else {
    row.result = (options.method == "dcor" ? stats::distance_correlation : stats::permanova)(distances, design,
                                                                                             options.permutations);
  }
  if (row.result.permutations.count == 1 && row.result.permutations.exact) {
    throw Error(
        "The predictor {} cannot move: it is constant wherever samples may trade places ({}). Change --strata or "
        "--subject.",
        io::in_quotes(row.predictor), row.scheme);
  }
  if (row.result.permutations.exact) row.scheme += ", exact";
  log.note("{} against {}: p = {:.3g} from {} arrangements ({})", row.predictor, name, row.result.permutations.p,
           row.result.permutations.count, row.scheme);
  return row;
}

std::string table_of(const std::vector<TestRow>& rows, const std::string& method) {
  std::vector<std::string> header{"predictor",    "method", "n",        "statistic", "p_value",
                                  "permutations", "holm_p", "distance", "scheme"};
  for (const auto& [name, value] : rows[0].result.details) header.push_back(name);
  std::vector<double> p_values(rows.size());
  std::ranges::transform(rows, p_values.begin(), [](const TestRow& row) { return row.result.permutations.p; });
  const std::vector<double> adjusted = stats::holm(p_values);
  io::RowWriter table;
  table.row(header);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const TestRow& row = rows[i];
    table.text(row.predictor).text(method).integer(row.n).number<12>(row.result.statistic).number<12>(p_values[i]);
    table.integer(row.result.permutations.count).number<12>(adjusted[i]).text(row.distance).text(row.scheme);
    for (const auto& [name, value] : row.result.details) table.number<12>(value);
    table.end_row();
  }
  return std::string(table.view());
}

}  // namespace

stats::Codak AssociationOptions::codak(const Matrix& matrix, const stats::TestDesign& design) const {
  using stats::Adjustment;
  using stats::CodakKernel;
  return {matrix, design,
          kernel == "gower"     ? CodakKernel::gower
          : kernel == "laplace" ? CodakKernel::laplace
                                : CodakKernel::gaussian,
          adjust == "stratified"     ? Adjustment::stratified
          : adjust == "kennedy-cade" ? Adjustment::kennedy_cade
                                     : Adjustment::freedman_lane};
}

void test_association(const AssociationOptions& options, Log& log) {
  validate(options);
  std::vector<std::string> categorical = options.categorical;
  if (!options.subject.empty()) categorical.push_back(options.subject);  // a subject 999 is no missing one
  const io::SampleTable table = read_covariate_table(options.samples, categorical);
  static_cast<void>(choose_columns(table, categorical));
  SampleJoin everyone(table.ids, table.file, log, IdMap(options.ids));
  DistanceInput input(options.distances, everyone, log);
  if (!options.follow_up.empty() && options.predictors.size() * input.metrics().size() > 1) {
    throw Error("--follow-up ranks cell types for one predictor and one metric. Give one of each.");
  }

  std::vector<TestRow> rows;
  std::optional<RankedTypes> ranked;
  draw::Figure ordination;
  for (const std::string& predictor : options.predictors) {
    SampleJoin join = everyone;
    const stats::TestDesign design = design_for(predictor, options, table, join, log);
    input.for_each(
        join,
        [&](const std::string& name, const stats::DistanceSource& distances) {
          rows.push_back(run_test(options, name, distances.matrix, design, log));
          if (rows.size() == 1 && !options.ordination.empty())
            ordination = ordination_figure(distances.matrix, design.predictor);
        },
        &predictor == &options.predictors.back());
    if (!options.follow_up.empty())
      ranked = rank_cell_types(options, *input.composition(join, log), input.metrics()[0], design, log);
  }
  if (!ranked || !options.ranks.empty()) io::write_file(options.out, table_of(rows, options.method));
  write_figure(options.ordination, ordination);
  if (!ranked) return;
  io::write_file(options.ranks.empty() ? options.out : options.ranks, ranked->table);
  write_figure(options.plot, ranked->figure);
}

}  // namespace composcan::engine
