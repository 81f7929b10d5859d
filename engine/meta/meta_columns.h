#pragma once

#include "io/results/results.h"

namespace composcan::engine {

// The columns that a meta-analysis computes, and where each study has them. They follow the variant's leading columns.
struct MetaColumns {
  MetaColumns(const std::vector<std::unique_ptr<io::Results>>& studies, Log& log);

  static constexpr std::size_t kAbsent = ~std::size_t{0};

  // The columns of a slope, its standard error and p-value.
  struct Trait {
    std::size_t slope, se, p;
  };
  // A p-value that enters p_value. A test's columns share its weight.
  struct Part {
    std::size_t column;
    double weight;
  };

  std::vector<ResultColumn> columns;
  std::vector<std::vector<std::size_t>> sources;  // of each column in each study, or kAbsent
  std::vector<Trait> lineages;
  std::vector<Trait> other_slopes;
  std::vector<std::size_t> unsigned_p;  // without profile_p
  std::vector<std::size_t> z_scores;
  std::vector<std::size_t> shares;  // of variation
  std::vector<Part> parts;
  // Each study's own columns of these names, or kAbsent.
  std::vector<std::size_t> lineage_inflation;
  std::vector<std::size_t> profile_inflation;
  std::size_t profile_p = kAbsent;
  std::size_t lineage_p = kAbsent;
  std::size_t lineage = kAbsent;

  [[nodiscard]] std::vector<std::string> header() const;

 private:
  std::size_t place_of(const ResultColumn& column, std::size_t n_studies);
  [[nodiscard]] std::size_t sibling(std::size_t column, ColumnKind kind) const;
  void classify(const std::vector<std::unique_ptr<io::Results>>& studies);
};

}  // namespace composcan::engine
