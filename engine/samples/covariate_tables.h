#pragma once

#include <deque>

#include "engine/samples/covariates.h"

namespace composcan::engine {

struct CovariateOptions {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> names;  // none: every column
  std::vector<std::string> categorical;
  std::string sex_column;
  bool literal = false;  // see io::Table
};

// The tables of --covar. A column that several have must hold the same values in each.
class CovariateTables {
 public:
  // Narrows the join to the samples that have every covariate.
  CovariateTables(CovariateOptions options, SampleJoin& join);

  // Both are of the samples that are left in the join. The sexes are empty if no table has them.
  [[nodiscard]] std::vector<stats::Covariate> covariates(const SampleJoin& join, Log& log) const;
  [[nodiscard]] std::vector<io::Sex> sexes(const SampleJoin& join) const;

 private:
  struct Table : io::SampleTable {
    std::size_t handle;
  };
  struct Place {
    const Table* table;
    const io::Column* column;
  };

  [[nodiscard]] std::vector<Place> places_of(const std::string& name, bool required = true) const;

  CovariateOptions options_;
  std::deque<Table> tables_;
  std::vector<Place> chosen_;
};

}  // namespace composcan::engine
