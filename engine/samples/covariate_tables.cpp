#include "engine/samples/covariate_tables.h"

#include <algorithm>

#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

[[noreturn]] void refuse_disagreement(const std::string& place, const std::string& other_file) {
  throw Error("{}: {} has this column too, with another value. Make them agree, or rename or remove one.", place,
              other_file);
}

}  // namespace

CovariateTables::CovariateTables(CovariateOptions options, SampleJoin& join) : options_(std::move(options)) {
  for (const std::filesystem::path& file : options_.files) {
    Table& table = tables_.emplace_back(Table{read_covariate_table(file, options_.categorical, options_.literal), 0});
    table.handle = join.intersect(table.ids, table.file);
    if (!options_.names.empty()) continue;
    for (const io::Column& column : table.columns) chosen_.push_back({&table, &column});
  }
  for (const std::string& name : options_.names) std::ranges::copy(places_of(name), std::back_inserter(chosen_));
  for (const Place& place : chosen_) drop_incomplete(join, place.table->handle, *place.table, {place.column});
}

std::vector<CovariateTables::Place> CovariateTables::places_of(const std::string& name, bool required) const {
  std::vector<Place> places;
  std::string files;
  std::vector<std::string> names;
  for (const Table& table : tables_) {
    if (const io::Column* column = table.find(name)) places.push_back({&table, column});
    files += (files.empty() ? "" : ", ") + table.file;
    std::ranges::copy(table.names(), std::back_inserter(names));
  }
  if (places.empty() && required)
    throw Error("{}: there is no column {}. Choose among {}.", files, io::in_quotes(name), io::listed(names, 30));
  return places;
}

std::vector<stats::Covariate> CovariateTables::covariates(const SampleJoin& join, Log& log) const {
  for (const std::string& name : options_.categorical) static_cast<void>(places_of(name));
  std::vector<stats::Covariate> candidates;
  for (const auto& [table, column] : chosen_) {
    const Rows rows = join.rows(table->handle);
    stats::Covariate covariate = make_covariate(*table, *column, rows);
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      if (chosen_[k].table == table || io::loose_name(candidates[k].name) != io::loose_name(column->name)) continue;
      if (Index sample = 0; (candidates[k].values - covariate.values).cwiseAbs().maxCoeff(&sample) > 0)
        refuse_disagreement(table->place(*column, rows[sample]), chosen_[k].table->file);
    }
    candidates.push_back(std::move(covariate));
  }
  return informative_covariates(std::move(candidates), log);
}

std::vector<io::Sex> CovariateTables::sexes(const SampleJoin& join) const {
  const bool named = !options_.sex_column.empty();
  const std::vector<Place> places = places_of(named ? options_.sex_column : "sex", named);
  std::vector<io::Sex> sexes;
  for (const auto& [table, column] : places) {
    const Rows rows = join.rows(table->handle);
    const std::vector<io::Sex> own = read_sexes(*column, rows);
    sexes.resize(own.size(), io::Sex::unknown);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (sexes[i] == io::Sex::unknown) sexes[i] = own[i];
      if (own[i] != io::Sex::unknown && own[i] != sexes[i])
        refuse_disagreement(table->place(*column, rows[i]), places[0].table->file);
    }
  }
  return sexes;
}

}  // namespace composcan::engine
