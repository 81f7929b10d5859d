#include "stats/traits/anchors.h"

#include <algorithm>
#include <numeric>

#include "stats/centring.h"
#include "stats/composition/kernels.h"
#include "stats/low_rank.h"
#include "support/parallel.h"

namespace composcan::stats {

// With the anchors' centred kernel U L U', a sample with squared distances s lies at L^(-1/2) U' (mean s - s) / 2.
DistanceSource anchored_distances(Index n, std::vector<Index> anchors, const ToAnchors& to_anchors,
                                  Matrix coordinates) {
  DistanceSource source{to_anchors(anchors), std::move(coordinates), std::move(anchors), Vector(n), Vector::Zero(n)};
  const Vector mean_squares = source.matrix.cwiseAbs2().rowwise().mean();
  const bool places = source.coordinates.size() == 0;
  Matrix placing;
  if (places) {
    const Matrix axes = positive_axes(largest_eigenpairs(double_centred(-0.5 * source.matrix.cwiseAbs2()), kMostAxes));
    placing = scaled_columns(-0.5 * axes, column_squares(axes).cwiseInverse());
    source.coordinates.resize(n, axes.cols());
  }
  for_each_strip(n, [&](Index first, Index count) {
    std::vector<Index> samples(count);
    std::iota(samples.begin(), samples.end(), first);
    Matrix block = to_anchors(samples);
    source.mean_distances.segment(first, count) = block.colwise().mean();
    if (!places) return;
    for (auto column : block.colwise()) column = column.cwiseAbs2() - mean_squares;
    auto placed = source.coordinates.middleRows(first, count);
    placed = cross_product(block, placing);
    source.remainders.segment(first, count) =
        (block.colwise().mean().transpose() - row_squares(placed)).array() + mean_squares.mean() / 2;
  });
  return source;
}

// A mean over pairs is twice the covariance of the row means, plus the mean over the doubly centred rest. The row means
// are known for everybody, and the rest, which varies far less between samples of anchors, is taken from those.
Vector anchored_row_effects(const DistanceSource& source, const std::vector<Covariate>& covariates,
                            const Matrix& basis) {
  const Index n = basis.rows();
  const Index m = source.matrix.rows();
  const Matrix x = design_columns(covariates, n, 0);
  const Index p = x.cols();
  Matrix means(n, p + 1);
  Matrix rests(m * m, p + 1);
  means.col(p) = source.mean_distances;
  parallel_for(p + 1, [&](Index c) {
    Eigen::Map<Matrix> rest(rests.col(c).data(), m, m);
    if (c < p) {
      means.col(c) = mean_gaps_of(x.col(c));
      const Vector own = x.col(c)(source.anchors);
      rest = (own.replicate(1, m).rowwise() - own.transpose()).cwiseAbs();
    }
    means.col(c).array() -= means.col(c).mean();
    rest = double_centred(c < p ? rest : source.matrix);
    rest.diagonal().setZero();
  });
  if (p == 0) return means;
  const Matrix sums = 2 * cross_product(means) / n + cross_product(rests) / (m * (m - 1));
  const Vector coefficients = solve_normal_equations(sums.topLeftCorner(p, p), sums.col(p).head(p));
  return residuals_of(Vector(means.col(p) - matrix_product(means.leftCols(p), coefficients)), basis);
}

Vector mean_gaps_of(const Vector& values) {
  const Index n = values.size();
  std::vector<std::pair<double, Index>> sorted(n);
  for (Index i = 0; i < n; ++i) sorted[i] = {values[i], i};
  std::ranges::sort(sorted);
  Vector gaps(n);
  double above_less_below = values.sum();
  for (Index rank = 0; rank < n; ++rank) {
    const auto [value, sample] = sorted[rank];
    gaps[sample] = (above_less_below + value * static_cast<double>(2 * rank - n)) / static_cast<double>(n);
    above_less_below -= 2 * value;
  }
  return gaps;
}

}  // namespace composcan::stats
