#pragma once

#include "stats/design.h"
#include "stats/permutations.h"

namespace composcan::stats {

// What a composition is tested against, and which samples may trade places.
struct TestDesign {
  Covariate predictor;
  std::vector<Covariate> covariates;
  std::vector<int> strata;    // empty without
  std::vector<int> subjects;  // empty without

  [[nodiscard]] Index n() const { return predictor.values.size(); }
};

struct Scheme {
  Blocks blocks;
  std::string description;
  bool permutes = true;  // false where subjects of different sizes trade predictors
};

// A predictor that is constant within subjects moves among whole subjects; any other moves within each. With
// covariates or strata, only subjects that are alike in size and strata trade places.
[[nodiscard]] Scheme permutation_scheme(const TestDesign& design);

// One number for each combination of values.
[[nodiscard]] std::vector<int> combinations(const std::vector<Covariate>& columns, Index n);

// X with X X' = the centred predictor kernel: x x' for a number, and 1/2 within a category. It is adjusted for the
// basis, and has no more columns than its rank. Throws if nothing is left.
[[nodiscard]] Matrix predictor_features(const Covariate& predictor, const Matrix& basis);

// Calls statistic(X, M X) for the features' rows X under each arrangement, with one matrix product for a whole batch.
// The matrix must outlive the result. `tidy`, if given, changes X first.
[[nodiscard]] BatchStatistic quadratic_statistic(const Matrix& m, Matrix features,
                                                 std::function<double(const MatrixView&, const MatrixView&)> statistic,
                                                 std::function<void(Eigen::Ref<Matrix>)> tidy = {});

// tr(X' M X), the commonest such statistic.
[[nodiscard]] double trace_form(const MatrixView& x, const MatrixView& mx);

struct AssociationResult {
  double statistic = 0;
  std::vector<std::pair<std::string, double>> details;  // by the name of their column
  PermutationResult permutations;
};

}  // namespace composcan::stats
