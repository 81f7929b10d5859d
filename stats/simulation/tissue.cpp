#include "stats/simulation/tissue.h"

#include <array>
#include <numeric>

namespace composcan::stats {
namespace {

enum Lineage : std::uint8_t { kMyeloid, kT, kB, kNk, kSimulatedLineages };

constexpr std::size_t kFactors = 6;

struct CellType {
  Lineage lineage;
  double abundance;
  double own_sd;                          // of the logarithm
  std::array<double, kFactors> loadings;  // on the factors that types share
};

// Chosen so that the types' means, variation, zeros and correlations are near those of colon tumours (Huang et al.).
constexpr std::array<CellType, 22> kTypes{{
    {kB, 8.8, 0.15, {0.2, 0.1, -0.3, 0.3, 0.1, -0.5}},
    {kB, 0.8, 0.45, {-0.2, 0.1, 0.4, -0.2, -0.1, -0.2}},
    {kB, 4.4, 0.55, {0.3, 0.2, -0.1, 0.3, 0.1, -0.6}},
    {kT, 7.9, 0.4, {0.2, -0.2, 0.2, 0.1, -0.1, -0.6}},
    {kT, 0.9, 0.5, {0.2, -0.1, 0, -0.1, 0.8, -0.1}},
    {kT, 8, 0.15, {-0.2, 0.3, -0.1, 0.3, -0.3, -0.2}},
    {kT, 4.9, 0.25, {0, 0.1, 0.3, 0.2, 0.9, -0.5}},
    {kT, 2.5, 0.3, {0.2, 0, 0.3, 0.1, -0.2, -0.6}},
    {kT, 5.9, 0.15, {0.1, -0.2, -0.2, -0.1, -0.4, -0.3}},
    {kT, 1.5, 0.2, {0, 0.1, 0.1, 0.1, 0, -0.3}},
    {kNk, 7.7, 0.05, {0, 0, 0, 0, 0.2, 0.1}},
    {kNk, 1.8, 0.3, {-0.1, -0.1, 0.2, 0.1, -0.3, -0.8}},
    {kMyeloid, 2.5, 0.2, {-0.1, -0.1, 0.1, 0.3, 0, -0.3}},
    {kMyeloid, 11.6, 0.4, {0.1, 0.1, -0.2, -0.4, 0, -0.4}},
    {kMyeloid, 5.1, 0.35, {0.1, 0.1, 0.1, 0, 0, -0.7}},
    {kMyeloid, 6.7, 0.35, {0.1, 0.2, 0.1, -0.1, 0, -0.6}},
    {kMyeloid, 4, 0.4, {0.1, 0, 0.1, 0.2, 0, -0.6}},
    {kMyeloid, 1.7, 0.45, {0.1, 0, 0.2, 0.2, -0.1, -0.2}},
    {kMyeloid, 1.8, 0.35, {-0.1, 0.1, 0.1, 0.2, 0.1, -1}},
    {kMyeloid, 7.1, 0.1, {0.3, 0.1, 0, -0.1, -0.2, 0.3}},
    {kMyeloid, 2.7, 0.35, {0, 0.1, 0.1, 0.1, -0.1, -0.2}},
    {kMyeloid, 1.8, 0.55, {0.2, 0.3, 0.2, 0, 0, -0.3}},
}};

double dot(const std::array<double, kFactors>& a, const std::array<double, kFactors>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

TissueEffects::TissueEffects(Index n_samples)
    : log_shifts(Matrix::Zero(n_samples, kTypes.size())), spread(Vector::Ones(n_samples)) {}

void TissueEffects::shift(const Vector& x, int lineage, double factor) {
  for (Index type = 0; type < log_shifts.cols(); ++type) {
    if (kTypes[type].lineage == lineage % kSimulatedLineages) shift_type(x, type, factor);
  }
}

void TissueEffects::shift_type(const Vector& x, Index type, double factor) {
  log_shifts.col(type).array() += std::log(factor) * (x.array() - x.mean());
}

void TissueEffects::widen(const Vector& x, double factor) {
  spread.array() *= (std::log(factor) * (x.array() - x.mean())).exp();
}

Matrix tissue_noise(Index n_samples, Random& random) {
  Matrix noise(n_samples, kTypes.size());
  for (Index i = 0; i < n_samples; ++i) {
    std::array<double, kFactors> factors{};
    for (double& value : factors) value = random.normal();
    for (Index type = 0; type < noise.cols(); ++type)
      noise(i, type) = dot(kTypes[type].loadings, factors) + kTypes[type].own_sd * random.normal();
  }
  return noise;
}

Matrix tissue_noise_covariance() {
  Matrix covariance(kTypes.size(), kTypes.size());
  for (Index a = 0; a < covariance.rows(); ++a) {
    for (Index b = 0; b < covariance.cols(); ++b) covariance(a, b) = dot(kTypes[a].loadings, kTypes[b].loadings);
    covariance(a, a) += std::pow(kTypes[a].own_sd, 2);
  }
  return covariance;
}

// Log-normal abundances. Deconvolution loses small shares, which makes the zeros.
Matrix simulate_tissue(const TissueEffects& effects, const Matrix& noise) {
  constexpr double kLost = 0.025;
  Matrix proportions(noise.rows(), noise.cols());
  for (Index i = 0; i < proportions.rows(); ++i) {
    for (Index type = 0; type < proportions.cols(); ++type)
      proportions(i, type) =
          kTypes[type].abundance * std::exp(effects.log_shifts(i, type) + effects.spread[i] * noise(i, type));
    const double total = proportions.row(i).sum();
    for (Index type = 0; type < proportions.cols(); ++type)
      proportions(i, type) = std::max(proportions(i, type) / total - kLost, 0.0);
    proportions.row(i) /= proportions.row(i).sum();
  }
  return proportions;
}

Vector myeloid_share(const Matrix& proportions) {
  Vector is_myeloid(kTypes.size());
  for (Index type = 0; type < is_myeloid.size(); ++type) is_myeloid[type] = kTypes[type].lineage == kMyeloid ? 1 : 0;
  return matrix_product(proportions, is_myeloid);
}

}  // namespace composcan::stats
