#include "engine/samples/covariates.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "io/tables/missing_values.h"
#include "io/tables/name_words.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

bool holds_sexes(const io::Column& column) {
  const auto is_sex = [](std::string_view cell) { return io::parse_sex(cell) != io::Sex::unknown; };
  return io::is_named(column.name, "sex gender") && !io::Table::is_numeric(column) &&
         2 * std::ranges::count_if(column.cells, is_sex) > std::ssize(column.cells);
}

// PLINK's 0 beside 1 and 2 is an unknown sex, and no step on a scale.
bool holds_plink_sexes(const io::Table& table, const stats::Covariate& covariate) {
  const auto count = [&](double code) { return (covariate.values.array() == code).count(); };
  return !table.literal && io::loose_name(covariate.name) == "sex" && count(0) > 0 && count(1) > 0 && count(2) > 0 &&
         count(0) + count(1) + count(2) == covariate.values.size();
}

struct Category {
  std::string key;  // which all its spellings share
  std::string shown;
};

Category category_of(const io::Table& table, const io::Column& column, std::size_t row, bool of_sexes) {
  const std::string_view cell = column.cells[row];
  if (cell == "NONE" && !column.categorical && !table.literal) {
    throw Error(
        "{}: NONE may be plink2's code for a missing category. Write NA if it is, or else pass --categorical {}.",
        table.place(column, row), io::in_quotes(column.name));
  }
  std::string level = io::lower_case(cell);
  if (level.ends_with('.')) level.pop_back();
  const auto number = table.numbers.parse(level);
  const io::Sex sex = of_sexes ? io::parse_sex(level) : io::Sex::unknown;
  if (sex != io::Sex::unknown) level = sex == io::Sex::male ? "male" : "female";
  // A misspelt sex would silently become a third.
  if (of_sexes && sex == io::Sex::unknown && !column.categorical && !table.literal &&
      io::loose_name(column.name) == "sex" && !io::is_among(level, "other u 0") && !io::gives_no_answer(level))
    throw Error("{}: {} is no sex. Write male, female, other or NA.", table.place(column, row), io::in_quotes(cell));
  // 1E2 may be a well of a plate, and 1.10 another batch than 1.1.
  const bool whole =
      number && *number == std::round(*number) && level.size() < 16 && level.find('e') == std::string::npos;
  return {whole ? std::to_string(std::llround(*number)) : io::case_folded(level), level};
}

}  // namespace

io::SampleTable read_covariate_table(const std::filesystem::path& path, const std::vector<std::string>& categorical,
                                     bool literal) {
  io::SampleTable table = io::read_sample_table(path);
  table.literal = literal;
  const io::NameIndex columns(table.names());
  for (const std::string& name : categorical) {
    if (const auto place = columns.find(name)) table.columns[*place].categorical = true;
  }
  return table;
}

std::vector<const io::Column*> choose_columns(const io::Table& table, const std::vector<std::string>& names) {
  std::vector<const io::Column*> columns;
  for (const std::string& name : names) columns.push_back(&table.column(name));
  return columns;
}

void drop_incomplete(SampleJoin& join, std::size_t handle, const io::Table& table,
                     const std::vector<const io::Column*>& columns) {
  for (const io::Column* column : columns) {
    const io::MissingValues missing = io::missing_values(table, *column);
    join.drop(handle, missing.in_row, "a missing " + io::in_quotes(column->name) + missing.remark());
  }
}

stats::Covariate make_categories(const io::Table& table, const io::Column& column, const Rows& rows) {
  const bool of_sexes = holds_sexes(column);
  std::map<std::string, std::string> levels;  // by key, the spelling that sorts first
  std::unordered_map<std::string_view, const std::string*> level_of_cell;
  for (const std::size_t row : rows) {
    const auto [entry, is_new] = level_of_cell.try_emplace(column.cells[row]);
    if (!is_new) continue;
    const Category category = category_of(table, column, row, of_sexes);
    std::string& shown = levels.try_emplace(category.key, category.shown).first->second;
    shown = std::min(shown, category.shown);
    entry->second = &shown;
  }
  stats::Covariate covariate{column.name, Vector(std::ssize(rows)), {}};
  for (const auto& [key, shown] : levels) covariate.levels.push_back(shown);
  std::ranges::sort(covariate.levels);
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const auto level = std::ranges::lower_bound(covariate.levels, *level_of_cell[column.cells[rows[i]]]);
    covariate.values[i] = static_cast<double>(level - covariate.levels.begin());
  }
  return covariate;
}

stats::Covariate make_covariate(const io::Table& table, const io::Column& column, const Rows& rows) {
  if (!column.categorical && io::Table::is_numeric(column)) {
    stats::Covariate covariate{column.name, Vector(std::ssize(rows)), {}};
    for (Index i = 0; i < std::ssize(rows); ++i) covariate.values[i] = table.number(column, rows[i]);
    io::refuse_possible_codes(table, column, rows, {covariate.values.data(), rows.size()});
    if (!holds_plink_sexes(table, covariate)) return covariate;
  }
  stats::Covariate covariate = make_categories(table, column, rows);
  // Numbers with units, dates and names would pass for categories, and use up the degrees of freedom.
  const auto starts_with_digit = [](const std::string& level) { return io::looks_numeric(level.substr(0, 1)); };
  const std::size_t n_levels = covariate.levels.size();
  if (!column.categorical && n_levels > 10 &&
      (2 * n_levels > rows.size() || std::ranges::all_of(covariate.levels, starts_with_digit))) {
    throw Error(
        "{}, column {}: it is text with {} different values ({}). Make it numbers, leave it out with "
        "--covar-name, or confirm it with --categorical.",
        table.file, io::in_quotes(column.name), n_levels, io::listed(covariate.levels, 3));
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
                                              const Rows& rows, Log& log) {
  std::vector<stats::Covariate> candidates;
  for (const io::Column* column : columns) candidates.push_back(make_covariate(table, *column, rows));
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
