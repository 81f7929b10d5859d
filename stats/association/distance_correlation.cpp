#include "stats/association/distance_correlation.h"

#include "stats/batches/gap_statistic.h"
#include "stats/batches/lane_batch.h"
#include "stats/centring.h"
#include "stats/composition/kernels.h"
#include "stats/traits/adjusted_distance.h"

namespace composcan::stats {
namespace {

double cosine(const Matrix& a, const Matrix& b) { return a.cwiseProduct(b).sum() / (a.norm() * b.norm()); }

Matrix without_row_effects(Matrix m) {
  centre_off_diagonal(m);
  split_row_effects(m);
  return m;
}

double sum_gaps(const Matrix& a, const Vector& x) {
  double sum = 0;
  for (Index j = 1; j < x.size(); ++j) sum += a.col(j).head(j).dot((x.head(j).array() - x[j]).abs().matrix());
  return sum;
}

// sum A_ij |x_i - x_j| is the scan's own statistic, so permutations fill its vector lanes as variants do. Those that
// single precision cannot tell from the observed value are done again in double.
PermutationResult permute_numbers(Matrix a, const Vector& values, const Blocks& blocks,
                                  const PermutationOptions& options) {
  a.diagonal().setZero();
  a /= a.norm();
  const Vector x = (values.array() - values.mean()) / (values.maxCoeff() - values.minCoeff());
  const Index n = x.size();
  const double observed = sum_gaps(a, x);
  const GapStatistic statistic(a);
  const SampleSpace space(Matrix(n, 0));
  constexpr std::size_t kGroups = 4;
  const auto compute = [&](std::span<const int> arrangements, std::span<double> out) {
    LaneBatch batch(space, kGroups);
    std::vector<float> moved(n);
    for (std::size_t b = 0; b < out.size(); ++b) {
      for (Index i = 0; i < n; ++i) moved[i] = static_cast<float>(x[arrangements[b * n + i]]);
      batch.add({moved.data(), space.n}, 0);
    }
    statistic.compute(batch);
    for (std::size_t b = 0; b < out.size(); ++b) {
      out[b] = VariantBatch::at(batch.totals(), b);
      if (std::abs(out[b] - observed) < 1e-5 * (1 + std::abs(observed)))
        out[b] = sum_gaps(a, select_rows(x, arrangements.subspan(b * n, n)));
    }
  };
  return permutation_test(blocks, {kGroups * kLanes, compute}, options);
}

}  // namespace

AssociationResult distance_correlation(const Matrix& distances, const TestDesign& design,
                                       const PermutationOptions& options) {
  const Index n = design.n();
  const Vector& x = design.predictor.values;
  const Matrix features = predictor_features(design.predictor, orthonormal_basis(Matrix(n, 0)));
  Matrix gaps = pairwise_gaps(x);
  if (design.predictor.categorical()) gaps = gaps.cwiseMin(1);

  Matrix a = double_centred(distances);
  const double covariance = std::max(a.cwiseProduct(gaps).sum(), 0.0);
  AssociationResult result{
      std::sqrt(covariance / (a.norm() * double_centred(gaps).norm())),
      {{"dcov", std::sqrt(covariance) / static_cast<double>(n)},
       {"bias_corrected", cosine(without_row_effects(distances), without_row_effects(std::move(gaps)))}}};
  const Blocks blocks = permutation_scheme(design).blocks;
  if (design.predictor.levels.size() > 2) {
    a *= -1;  // being in different categories is 1 less being in the same one
    result.permutations = permutation_test(blocks, quadratic_statistic(a, features, trace_form), options);
  } else {
    result.permutations = permute_numbers(std::move(a), x, blocks, options);
  }
  return result;
}

}  // namespace composcan::stats
