#include "stats/kinship/components.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "stats/centring.h"
#include "stats/low_rank.h"
#include "stats/sample_sizes.h"

namespace composcan::stats {
namespace {

constexpr int kRounds = 5;

PrincipalComponents leading_of(const Eigensystem& falling, Index count, double trace) {
  PrincipalComponents components{falling.vectors.leftCols(count), falling.values.head(count) / trace};
  for (Index k = 0; k < count; ++k) {
    auto column = components.scores.col(k);
    column *= column.maxCoeff() < -column.minCoeff() ? -1 : 1;
  }
  return components;
}

Eigensystem reversed(const Eigensystem& system) {
  const std::vector<Index> rising = index_range(system.values.size());
  return select_eigenpairs(system, {rising.rbegin(), rising.rend()});
}

Eigen::MatrixXf random_loadings(Index n_variants, Index count) { return random_start(n_variants, count).cast<float>(); }

// Subspace iteration on Z' Z. The loadings come back orthonormal, strongest first.
Eigen::MatrixXf iterated(const Panel& panel, const std::vector<Index>& variants, Eigen::MatrixXf loadings, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const Matrix moved =
        panel.loadings(variants, panel.scores(variants, loadings)).leftCols(loadings.cols()).cast<double>();
    loadings = orthonormalised(matrix_product(moved, reversed(symmetric_eigensystem(cross_product(moved))).vectors))
                   .cast<float>();
  }
  return loadings;
}

// Each chromosome goes to the half that has fewer variants so far.
std::array<std::vector<Index>, 2> halves_of_genome(const Panel& panel, const std::vector<Index>& variants) {
  std::map<std::string, std::vector<Index>> by_chromosome;
  for (const Index v : variants) by_chromosome[panel.chromosome(v)].push_back(v);
  std::array<std::vector<Index>, 2> halves;
  for (const auto& [name, own] : by_chromosome)
    std::ranges::copy(own, std::back_inserter(halves[halves[1].size() < halves[0].size() ? 1 : 0]));
  return halves;
}

// The kinship Z Z' / m of some variants, less its diagonal and the close pairs, so that families are no components.
class DistantKinship {
 public:
  DistantKinship(const Panel& panel, std::vector<Index> variants, const std::vector<RelatedPair>& pairs)
      : panel_(panel), variants_(std::move(variants)), pairs_(pairs), diagonal_(panel.n_samples()) {
    for_each_strip(panel.n_samples(), [&](Index first, Index count) {
      diagonal_.segment(first, count) =
          panel.standardised(variants_, first, count).cwiseAbs2().rowwise().mean().cast<double>();
    });
  }

  [[nodiscard]] Matrix times(const Matrix& x) const {
    return panel_.scores(variants_, loadings(x)).cast<double>() / size() - scaled_rows(x, diagonal_) - pairs_times(x);
  }

  // Is u' K u clearly above 0, for each column u? The pairs' relatedness is an estimate too, and may be a third off.
  [[nodiscard]] std::vector<Index> confirmed(const Matrix& u) const {
    constexpr double kStandardErrors = 5;
    constexpr double kLeastEigenvalue = 0.1;
    const Eigen::ArrayXXd squares = loadings(u).cast<double>().array().square();
    const Matrix of_pairs = pairs_times(u);
    return indices_where(u.cols(), [&](Index k) {
      const double mean = squares.col(k).mean();
      const double error = std::sqrt((squares.col(k) - mean).square().sum()) / size();
      const double from_pairs = u.col(k).dot(of_pairs.col(k));
      const double excess = mean - u.col(k).cwiseAbs2().dot(diagonal_) - from_pairs;
      return excess > std::max(kStandardErrors * error, kLeastEigenvalue) + std::abs(from_pairs) / 3;
    });
  }

 private:
  [[nodiscard]] double size() const { return static_cast<double>(variants_.size()); }
  [[nodiscard]] Eigen::MatrixXf loadings(const Matrix& x) const {
    return panel_.loadings(variants_, x.cast<float>()).leftCols(x.cols());
  }
  [[nodiscard]] Matrix pairs_times(const Matrix& x) const {
    Matrix product = Matrix::Zero(x.rows(), x.cols());
    for (const RelatedPair& pair : pairs_) {
      product.row(pair.first) += pair.relatedness * x.row(pair.second);
      product.row(pair.second) += pair.relatedness * x.row(pair.first);
    }
    return product;
  }

  const Panel& panel_;
  std::vector<Index> variants_;
  const std::vector<RelatedPair>& pairs_;
  Vector diagonal_;
};

// Subspace iteration orthogonal to the basis. The columns come back orthonormal, largest eigenvalue first.
Matrix leading_vectors(const std::function<Matrix(const Matrix&)>& times, Matrix x, const Matrix& basis, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const Matrix before = orthonormalised(residuals_of(x, basis));
    x = times(before);
    x = matrix_product(x, reversed(symmetric_eigensystem(cross_product(before, x))).vectors);
  }
  return orthonormalised(residuals_of(x, basis));
}

}  // namespace

PrincipalComponents principal_components(const Eigen::MatrixXf& products, Index count) {
  return leading_of(products.rows() <= kLargestExactComponents
                        ? reversed(largest_eigenpairs(products.cast<double>(), count))
                        : leading_eigenpairs(products.cast<double>(), 2 * count + 20, 12),
                    count, products.trace());
}

PrincipalComponents principal_components(const Panel& panel, Index count) {
  const std::vector<Index> variants = panel.pruned(panel.size());
  const Matrix scores =
      panel.scores(variants, iterated(panel, variants, random_loadings(std::ssize(variants), count + 16), 2 * kRounds))
          .cast<double>();
  const Eigensystem small = reversed(symmetric_eigensystem(cross_product(scores)));
  return leading_of({small.values, unit_columns(matrix_product(scores, small.vectors))}, std::min(count, scores.cols()),
                    static_cast<double>(panel.n_samples() * variants.size()));
}

Matrix ancestry_components(const Panel& panel, const Matrix& basis, const std::vector<RelatedPair>& pairs) {
  constexpr std::size_t kFewestVariants = 200;
  constexpr Index kSamplesForEach = 10;
  const Index n = panel.n_samples();
  const auto [first_half, second_half] = halves_of_genome(panel, panel.pruned(panel.size()));
  const Index most = std::min<Index>((n - basis.cols()) / kSamplesForEach, 32);
  if (std::min(first_half.size(), second_half.size()) < kFewestVariants || most == 0) return {n, 0};
  const DistantKinship first(panel, first_half, pairs);
  const DistantKinship second(panel, second_half, pairs);
  const auto find = [&](Index count) -> Matrix {
    const Matrix tried = leading_vectors([&](const Matrix& x) { return first.times(x); },
                                         random_loadings(n, count).cast<double>(), basis, kRounds);
    return select_columns(tried, second.confirmed(tried));
  };
  const Index at_first = std::min(most, kUsualAncestries + 2);
  Matrix found = find(at_first);
  if (found.cols() > kUsualAncestries && most > at_first) found = find(most);
  if (found.cols() == 0) return found;
  return leading_vectors([&](const Matrix& x) -> Matrix { return first.times(x) + second.times(x); }, found, basis, 3);
}

}  // namespace composcan::stats
