#pragma once

// Columns of a sample table as covariates of a model.

#include "engine/samples/sample_join.h"
#include "io/tables/table.h"
#include "stats/design.h"

namespace composcan::engine {

// Marks those of the `categorical` columns that the table has.
[[nodiscard]] io::SampleTable read_covariate_table(const std::filesystem::path& path,
                                                   const std::vector<std::string>& categorical, bool literal = false);

[[nodiscard]] std::vector<const io::Column*> choose_columns(const io::Table& table,
                                                            const std::vector<std::string>& names);

// Drops from the join the samples that lack a value in one of the columns.
void drop_incomplete(SampleJoin& join, std::size_t handle, const io::Table& table,
                     const std::vector<const io::Column*>& columns);

// Text is categorical, and so is a marked column.
[[nodiscard]] stats::Covariate make_covariate(const io::Table& table, const io::Column& column, const Rows& rows);

// Any column as categories. "A" and "a", 1 and 1.0, and the sexes "M" and "male" are one category.
[[nodiscard]] stats::Covariate make_categories(const io::Table& table, const io::Column& column, const Rows& rows);

// Those that add something to an intercept and the ones before them.
[[nodiscard]] std::vector<stats::Covariate> informative_covariates(std::vector<stats::Covariate> candidates, Log& log);

// Both steps, for the columns of one table.
[[nodiscard]] std::vector<stats::Covariate> make_covariates(const io::Table& table,
                                                            const std::vector<const io::Column*>& columns,
                                                            const Rows& rows, Log& log);

// PLINK's 1 = male and 2 = female, or words; in a column of just 0 and 1, 0 is female.
[[nodiscard]] std::vector<io::Sex> read_sexes(const io::Column& column, const Rows& rows);

}  // namespace composcan::engine
