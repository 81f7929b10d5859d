#include "stats/kinship/components.h"

#include <algorithm>
#include <cmath>

#include "stats/low_rank.h"
#include "support/random.h"

namespace composcan::stats {
namespace {

constexpr int kRounds = 5;

PrincipalComponents leading_of(const Eigensystem& falling, Index count, double trace) {
  PrincipalComponents components{falling.vectors.leftCols(count), falling.values.head(count) / trace};
  for (auto column : components.scores.colwise()) column *= column.maxCoeff() < -column.minCoeff() ? -1 : 1;
  return components;
}

Eigensystem reversed(const Eigensystem& system) {
  return {system.values.reverse(), system.vectors.rowwise().reverse()};
}

std::vector<Index> pruned_variants(const Panel& panel) {
  constexpr Index kWindow = 50;
  constexpr float kLargestR2 = 0.1F;
  const std::vector<Index> all = panel.variants_of();
  Eigen::MatrixXf z = panel.standardised(all, 0, std::min<Index>(panel.n_samples(), 2048));
  std::vector<Index> kept;
  for (const Index v : all) {
    const Index n_kept = std::ssize(kept);
    const Index window = std::min(n_kept, kWindow);
    z.col(n_kept) = (z.col(v).array() - z.col(v).mean()).matrix().normalized().eval();
    if (window == 0 ||
        (z.middleCols(n_kept - window, window).transpose() * z.col(n_kept)).cwiseAbs2().maxCoeff() < kLargestR2)
      kept.push_back(v);
  }
  return kept;
}

Eigen::MatrixXf random_loadings(Index n_variants, Index count) {
  Random random(kDefaultSeed);
  return Eigen::MatrixXf::NullaryExpr(n_variants, std::min(count, n_variants),
                                      [&] { return static_cast<float>(random.uniform() - 0.5); });
}

// Subspace iteration on Z' W Z, where W counts each sample or not. The loadings come back orthonormal, strongest first.
Eigen::MatrixXf iterated(const Panel& panel, const std::vector<Index>& variants, Eigen::MatrixXf loadings,
                         const Eigen::VectorXf& counted, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const Matrix moved = panel.loadings(variants, counted.asDiagonal() * panel.scores(variants, loadings))
                             .leftCols(loadings.cols())
                             .cast<double>();
    loadings =
        orthonormalised(moved * reversed(symmetric_eigensystem(moved.transpose() * moved)).vectors).cast<float>();
  }
  return loadings;
}

}  // namespace

PrincipalComponents principal_components(const Eigen::MatrixXf& products, Index count) {
  constexpr Index kLargestExact = 3000;
  return leading_of(products.rows() <= kLargestExact ? reversed(largest_eigenpairs(products.cast<double>(), count))
                                                     : leading_eigenpairs(products.cast<double>(), 2 * count + 20, 12),
                    count, products.trace());
}

PrincipalComponents principal_components(const Panel& panel, Index count) {
  const std::vector<Index> variants = pruned_variants(panel);
  const Eigen::VectorXf everybody = Eigen::VectorXf::Ones(panel.n_samples());
  const Matrix scores =
      panel
          .scores(variants,
                  iterated(panel, variants, random_loadings(std::ssize(variants), count + 16), everybody, 2 * kRounds))
          .cast<double>();
  const Eigensystem small = reversed(symmetric_eigensystem(scores.transpose() * scores));
  return leading_of({small.values, Matrix(scores * small.vectors).colwise().normalized()},
                    std::min(count, scores.cols()), static_cast<double>(panel.n_samples() * variants.size()));
}

Matrix ancestry_components(const Panel& panel) {
  constexpr Index kTried = 32;
  constexpr double kLeastAgreement = 0.1;
  constexpr double kStandardErrors = 5;
  const std::vector<Index> variants = pruned_variants(panel);
  // Held out in runs, since relatives often have neighbouring IDs.
  std::vector<Index> held_out;
  Eigen::VectorXf counted = Eigen::VectorXf::Ones(panel.n_samples());
  for (Index i = 0; i < panel.n_samples(); ++i) {
    if (i / 64 % 5 == 0) counted[held_out.emplace_back(i)] = 0;
  }
  const Eigen::MatrixXf loadings =
      iterated(panel, variants, random_loadings(std::ssize(variants), kTried), counted, kRounds);

  const Index k = loadings.cols();
  Eigen::MatrixXf halves = Eigen::MatrixXf::Zero(loadings.rows(), 2 * k);
  const std::vector<std::string> chromosomes = panel.main_chromosomes();
  for (Index v = 0; v < loadings.rows(); ++v) {
    const Index half = (std::ranges::find(chromosomes, panel.chromosome(variants[v])) - chromosomes.begin()) % 2;
    halves.row(v).segment(half * k, k) = loadings.row(v);
  }
  Matrix scores = panel.scores(variants, halves)(held_out, Eigen::all).cast<double>();
  scores = (scores.rowwise() - scores.colwise().mean()).eval().colwise().normalized();
  std::vector<Index> kept;
  for (Index c = 0; c < k; ++c) {
    if (scores.col(c).dot(scores.col(k + c)) > std::max(kLeastAgreement, kStandardErrors / std::sqrt(held_out.size())))
      kept.push_back(c);
  }
  if (kept.empty()) return {panel.n_samples(), 0};
  counted.setOnes();
  return panel.scores(variants, iterated(panel, variants, loadings(Eigen::all, kept), counted, 2))
      .cast<double>()
      .colwise()
      .normalized();
}

}  // namespace composcan::stats
