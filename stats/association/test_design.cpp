#include "stats/association/test_design.h"

#include <algorithm>
#include <map>
#include <numbers>

#include "stats/centring.h"
#include "stats/linear_algebra.h"
#include "support/error.h"

namespace composcan::stats {
namespace {

template <class Key>
Blocks blocks_of(std::map<Key, std::vector<Unit>> units) {
  Blocks blocks;
  for (auto& [key, block] : units) blocks.push_back(std::move(block));
  return blocks;
}

Scheme among_subjects(const TestDesign& design, const std::map<int, std::vector<int>>& subjects,
                      const std::vector<int>& kinds) {
  const bool alike_only = !design.covariates.empty() || !design.strata.empty();
  const auto stratum = [&](int sample) { return design.strata.empty() ? 0 : design.strata[sample]; };
  const std::vector<int> settings = combinations(design.covariates, design.n());
  std::map<std::vector<int>, std::vector<Unit>> units;
  std::map<std::vector<int>, int> kind_numbers;
  bool permutes = true;
  for (auto [subject, samples] : subjects) {
    std::ranges::stable_sort(samples, {}, [&](int sample) { return std::pair(stratum(sample), settings[sample]); });
    std::vector<int> pattern;
    std::vector<int> kind;
    for (const int sample : samples) {
      if (alike_only) pattern.push_back(stratum(sample));
      if (alike_only || kind.empty()) kind.push_back(kinds[sample]);
    }
    std::vector<Unit>& block = units[pattern];
    block.push_back({samples, kind_numbers.emplace(kind, kind_numbers.size()).first->second});
    permutes = permutes && samples.size() == block[0].samples.size();
  }
  return {blocks_of(std::move(units)), "whole subjects", permutes};
}

}  // namespace

std::vector<int> combinations(const std::vector<Covariate>& columns, Index n) {
  std::vector<std::vector<double>> rows(n);
  std::map<std::vector<double>, int> numbers;
  for (Index i = 0; i < n; ++i) {
    for (const Covariate& column : columns) rows[i].push_back(column.values[i]);
    numbers[rows[i]];
  }
  int next = 0;
  for (auto& [row, number] : numbers) number = next++;
  std::vector<int> result(n);
  std::ranges::transform(rows, result.begin(), [&](const auto& row) { return numbers[row]; });
  return result;
}

Scheme permutation_scheme(const TestDesign& design) {
  std::vector<Covariate> columns = design.covariates;
  columns.push_back(design.predictor);
  const std::vector<int> kinds = combinations(columns, design.n());
  std::map<int, std::vector<int>> subjects;
  bool constant_within_subjects = !design.subjects.empty();
  for (int sample = 0; sample < std::ssize(design.subjects); ++sample) {
    std::vector<int>& samples = subjects[design.subjects[sample]];
    samples.push_back(sample);
    constant_within_subjects =
        constant_within_subjects && design.predictor.values[sample] == design.predictor.values[samples[0]];
  }
  if (constant_within_subjects) return among_subjects(design, subjects, kinds);

  std::map<std::pair<int, int>, std::vector<Unit>> units;
  const auto of = [](const std::vector<int>& groups, int sample) { return groups.empty() ? 0 : groups[sample]; };
  for (int sample = 0; sample < design.n(); ++sample)
    units[{of(design.strata, sample), of(design.subjects, sample)}].push_back({{sample}, kinds[sample]});
  return {blocks_of(std::move(units)), !design.subjects.empty() ? "within subjects"
                                       : !design.strata.empty() ? "within strata"
                                                                : "free"};
}

Matrix predictor_features(const Covariate& predictor, const Matrix& basis) {
  Matrix x = design_columns({predictor}, basis.rows(), 0);
  if (predictor.categorical()) x /= std::numbers::sqrt2;
  x = centred_columns(std::move(x));
  const double spread = x.squaredNorm();
  if (predictor.values.minCoeff() == predictor.values.maxCoeff()) {
    throw Error("The predictor '{}' is constant in the {} analysed samples. Choose one that varies.", predictor.name,
                x.rows());
  }
  x = residuals_of(x, basis);
  const Eigensystem system = symmetric_eigensystem(cross_product(x));
  const Index rank = (system.values.array() > 1e-12 * spread).count();
  if (rank == 0)
    throw Error("The predictor '{}' is constant once the covariates are taken out. Leave out those that fix it.",
                predictor.name);
  return matrix_product(x, system.vectors.rightCols(rank));
}

BatchStatistic quadratic_statistic(const Matrix& m, Matrix features,
                                   std::function<double(const MatrixView&, const MatrixView&)> statistic,
                                   std::function<void(Eigen::Ref<Matrix>)> tidy) {
  const Index n = features.rows();
  const Index k = features.cols();
  return {static_cast<std::size_t>(std::max<Index>(256 / k, 1)),
          [&m, n, k, features = std::move(features), statistic = std::move(statistic), tidy = std::move(tidy)](
              std::span<const int> arrangements, std::span<double> out) {
            const Index count = std::ssize(out);
            Matrix x(n, k * count);
            for (Index b = 0; b < count; ++b) {
              x.middleCols(b * k, k) = select_rows(features, arrangements.subspan(b * n, n));
              if (tidy) tidy(x.middleCols(b * k, k));
            }
            const Matrix mx = matrix_product(m, x);
            for (Index b = 0; b < count; ++b) out[b] = statistic(x.middleCols(b * k, k), mx.middleCols(b * k, k));
          }};
}

double trace_form(const MatrixView& x, const MatrixView& mx) { return x.cwiseProduct(mx).sum(); }

}  // namespace composcan::stats
