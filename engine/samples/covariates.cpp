#include "engine/samples/covariates.h"

#include <algorithm>
#include <map>
#include <utility>

#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

// PLINK reads -9 as missing and R as a number, so neither guess is safe where it is the only negative value,
// or lies further from the other values than they do from each other.
void refuse_plink_missing_code(const io::Table& table, const io::Column& column, const Rows& rows,
                               const Vector& values) {
  const double lowest = (values.array() == -9).select(values.maxCoeff(), values).minCoeff();
  if (lowest < 0 && lowest + 9 <= values.maxCoeff() - lowest) return;
  for (Index i = 0; i < values.size(); ++i) {
    if (values[i] != -9) continue;
    throw Error("{}: -9 may be PLINK's code for a missing value. Write NA if it is, or add a constant to the column.",
                table.place(column, rows[i]));
  }
}

// "M" and "male" are one sex, and a misspelt one would silently become a third.
std::string level_of(const io::Table& table, const io::Column& column, std::size_t row, bool holds_sexes) {
  std::string level = io::lower_case(column.cells[row]);
  if (level.ends_with('.')) level.pop_back();
  if (!holds_sexes || level == "unknown" || level == "other" || level == "u" || level == "0") return level;
  if (const io::Sex sex = io::parse_sex(level); sex != io::Sex::unknown)
    return sex == io::Sex::male ? "male" : "female";
  throw Error("{}: {} is no sex. Write male, female, other or NA.", table.place(column, row),
              io::in_quotes(column.cells[row]));
}

}  // namespace

std::vector<const io::Column*> choose_columns(const io::Table& table, const std::vector<std::string>& names,
                                              bool all_by_default) {
  std::vector<const io::Column*> columns;
  for (const std::string& name : names.empty() && all_by_default ? table.names() : names) {
    columns.push_back(&table.column(name));
  }
  return columns;
}

void drop_incomplete(SampleJoin& join, std::size_t table, const std::vector<const io::Column*>& columns) {
  for (const io::Column* column : columns) {
    std::vector<bool> missing;
    for (const std::string_view cell : column->cells) missing.push_back(io::is_missing(cell));
    join.drop(table, missing, "a missing " + io::in_quotes(column->name));
  }
}

stats::Covariate make_covariate(const io::Table& table, const io::Column& column, const Rows& rows,
                                const std::vector<std::string>& categorical) {
  const Index n = std::ssize(rows);
  stats::Covariate covariate{column.name, Vector(n), {}};
  const bool marked = column.categorical || std::ranges::count(choose_columns(table, categorical, false), &column) > 0;
  if (!marked && io::Table::is_numeric(column)) {
    for (Index i = 0; i < n; ++i) covariate.values[i] = table.number(column, rows[i]);
    refuse_plink_missing_code(table, column, rows, covariate.values);
    return covariate;
  }
  for (const std::size_t row : rows) {
    if (marked || column.cells[row] != "NONE") continue;
    throw Error(
        "{}: NONE may be plink2's code for a missing category. Write NA if it is, or else pass --categorical {}.",
        table.place(column, row), io::in_quotes(column.name));
  }
  const auto is_sex = [](std::string_view cell) { return io::parse_sex(cell) != io::Sex::unknown; };
  const bool holds_sexes = !marked && io::loose_name(column.name) == "sex" &&
                           2 * std::ranges::count_if(column.cells, is_sex) > std::ssize(column.cells);
  std::map<std::string, std::string> levels;  // by their folded spelling, the one that sorts first
  std::vector<const std::string*> level_of_sample;
  for (const std::size_t row : rows) {
    const std::string level = level_of(table, column, row, holds_sexes);
    std::string& shown = levels.try_emplace(io::case_folded(level), level).first->second;
    shown = std::min(shown, level);
    level_of_sample.push_back(&shown);
  }
  for (const auto& [folded, shown] : levels) covariate.levels.push_back(shown);
  std::ranges::sort(covariate.levels);
  for (Index i = 0; i < n; ++i)
    covariate.values[i] =
        static_cast<double>(std::ranges::lower_bound(covariate.levels, *level_of_sample[i]) - covariate.levels.begin());
  // Numbers with units, dates and names would pass for categories, and use up the degrees of freedom.
  const auto starts_with_digit = [](const std::string& level) { return io::looks_numeric(level.substr(0, 1)); };
  if (!marked && levels.size() > 10 &&
      (2 * levels.size() > rows.size() || std::ranges::all_of(covariate.levels, starts_with_digit))) {
    throw Error(
        "{}, column {}: it is text with {} different values ({}). Make it numbers, leave it out with "
        "--covar-name, or confirm it with --categorical.",
        table.file, io::in_quotes(column.name), levels.size(), io::listed(covariate.levels, 3));
  }
  return covariate;
}

std::vector<stats::Covariate> informative_covariates(std::vector<stats::Covariate> candidates, Log& log) {
  std::vector<stats::Covariate> covariates;
  Index rank = 1;
  for (stats::Covariate& candidate : candidates) {
    const Index n = covariates.emplace_back(std::move(candidate)).values.size();
    const Index new_rank = stats::orthonormal_basis(stats::design_columns(covariates, n)).cols();
    const stats::Covariate& added = covariates.back();
    if (new_rank > std::exchange(rank, new_rank)) {
      log.note("covariate {}: {}", io::in_quotes(added.name),
               added.categorical() ? fmt::format("categorical, {} levels", added.levels.size()) : "numeric");
      continue;
    }
    const bool constant = added.values.minCoeff() == added.values.maxCoeff();
    log.note("covariate {} dropped: {}", io::in_quotes(added.name),
             constant ? "constant" : "collinear with those before it");
    covariates.pop_back();
  }
  return covariates;
}

std::vector<stats::Covariate> make_covariates(const io::Table& table, const std::vector<const io::Column*>& columns,
                                              const Rows& rows, const std::vector<std::string>& categorical, Log& log) {
  std::vector<stats::Covariate> candidates;
  for (const io::Column* column : columns) candidates.push_back(make_covariate(table, *column, rows, categorical));
  return informative_covariates(std::move(candidates), log);
}

std::vector<io::Sex> read_sexes(const io::Column& column, const Rows& rows) {
  const auto plain = [](std::string_view cell) {
    return cell.ends_with(".0") ? cell.substr(0, cell.size() - 2) : cell;
  };
  const bool zero_is_female =
      std::ranges::none_of(column.cells, [&](std::string_view cell) { return plain(cell) == "2"; });
  std::vector<io::Sex> sexes;
  for (const std::size_t row : rows) {
    const std::string_view cell = plain(column.cells[row]);
    sexes.push_back(cell == "0" && zero_is_female ? io::Sex::female : io::parse_sex(cell));
  }
  return sexes;
}

}  // namespace composcan::engine
