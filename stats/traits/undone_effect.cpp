#include "stats/traits/undone_effect.h"

#include <algorithm>
#include <span>

#include "stats/centring.h"
#include "stats/normal_scores.h"

namespace composcan::stats {
namespace {

// Where small shares go unseen, an allele that raises a type also makes it present more often. Is that so here? The
// evidence is the lineages' scores of presence, each weighed by the score of its share where it is present.
bool moves_zeros(const Matrix& shares, const Vector& r) {
  constexpr double kStandardErrors = 1.5;
  Vector weighted_presence = Vector::Zero(r.size());
  for (const auto& column : shares.colwise()) {
    const Eigen::ArrayXd present = (column.array() > 0).cast<double>();
    const Eigen::ArrayXd roots = column.array().sqrt();
    const Vector size = present * (roots - roots.sum() / std::max(present.sum(), 1.0));
    weighted_presence += r.dot(size.normalized()) * (present - present.mean()).matrix().normalized();
  }
  return r.dot(weighted_presence) > kStandardErrors * r.norm() * weighted_presence.norm() / std::sqrt(r.size());
}

// No fold change undoes that, but matching quantiles does. Had everybody the centred dosage g, a share would be at
// most y with the probability F(y) + g S(y), where S is the slope of that event on the dosages. Each share becomes the
// quantile of F at its own such probability, or 0 if that rank would go unseen with another genotype.
void match_quantiles(Eigen::Ref<Vector> shares, const Vector& g, const Vector& r) {
  const Index n = shares.size();
  const double scale = static_cast<double>(n) / r.squaredNorm();
  const double two_deviations = 2 * g.norm() / std::sqrt(n);  // rarer dosages would cost many ranks for few samples
  double slope = 0;                                           // n S(y)
  double lowest_rank = 0;
  for_each_tie(shares, [&](const SortedValues& sorted, Index first, Index end) {
    const double slope_below = slope;
    for (Index k = first; k < end; ++k) slope += scale * r[sorted[k].second];
    if (sorted[first].first == 0) {
      lowest_rank = static_cast<double>(end) + std::min(two_deviations * std::abs(slope), (slope * g).maxCoeff());
      return;
    }
    for (const auto& [share, i] : std::span(sorted).subspan(first, end - first)) {
      const double rank = (static_cast<double>(first + end) + g[i] * (slope_below + slope)) / 2;
      shares[i] = rank < lowest_rank ? 0 : sorted[std::min(static_cast<Index>(rank), n - 1)].first;
    }
  });
}

}  // namespace

// Newton's method on r' s for each type's share s. Closing the shares moves all types alike, so each can take its own
// step.
Matrix without_fold_changes(Matrix proportions, const Vector& g, const Vector& r) {
  constexpr int kMostSteps = 10;
  constexpr double kSettled = 1e-3;
  for (int step = 0; step < kMostSteps; ++step) {
    const Eigen::ArrayXd slopes = cross_product(proportions, r.cwiseProduct(g));
    const Vector logs = (slopes > 0).select(cross_product(proportions, r).array() / slopes, 0).min(1).max(-1);
    if (logs.maxCoeff() - logs.minCoeff() < kSettled) break;
    proportions.array() *= outer_product(-g, logs).array().exp();
    proportions.array().colwise() /= proportions.rowwise().sum().eval().array();
  }
  return proportions;
}

UndoneEffect::UndoneEffect(const Traits& traits, const Matrix& axes)
    : traits_(traits), profile_mixing_(traits.profile().mixing) {
  constexpr double kRidge = 0.03;
  const Matrix x = features(tested_shares(traits.phenotypes().shares->proportions));
  Matrix gram = parallel_product(x.transpose(), x);
  gram.diagonal().array() += kRidge;
  axes_mixing_ = LuFactors(gram).solve(cross_product(x, axes));
}

Matrix UndoneEffect::tested_shares(const Matrix& proportions) const {
  const Phenotypes& phenotypes = traits_.phenotypes();
  const std::vector<Index>& parents = phenotypes.shares->parents;
  Matrix shares = Matrix::Zero(proportions.rows(), std::ssize(parents));
  shares.leftCols(proportions.cols()) = proportions;
  for (Index k = 0; k < shares.cols(); ++k) {
    if (parents[k] >= 0) shares.col(parents[k]) += shares.col(k);
  }
  return shares(Eigen::all, std::span(phenotypes.lineages.sources).first(phenotypes.lineages.n_tested));
}

Matrix UndoneEffect::features(const Matrix& shares) const {
  return unit_residuals(side_by_side(normal_scores(shares), shares.cwiseSqrt()), traits_.basis()).first;
}

std::array<Matrix, 2> UndoneEffect::columns(const Vector& centred_dosages) const {
  const Vector r = residuals_of(centred_dosages, traits_.basis());
  const Matrix& proportions = traits_.phenotypes().shares->proportions;
  Matrix shares = tested_shares(without_fold_changes(proportions, centred_dosages, r));
  if (moves_zeros(tested_shares(proportions), r)) {
    for (auto column : shares.colwise()) {
      if (column.minCoeff() == 0) match_quantiles(column, centred_dosages, r);
    }
  }
  const Matrix x = features(shares);
  return {matrix_product(x, axes_mixing_), matrix_product(x.leftCols(shares.cols()), profile_mixing_)};
}

}  // namespace composcan::stats
