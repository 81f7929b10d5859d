#include "stats/simulation/tissue.h"

#include <array>

namespace composcan::stats {
namespace {

enum Lineage : std::uint8_t { kMyeloid, kT, kB, kNk, kLineages };

struct CellType {
  Lineage lineage;
  double abundance;
  double log_sd;
};

// Chosen so that each type's mean, variation and share of zeros are near those of colon tumours (Huang et al.).
constexpr std::array<CellType, 22> kTypes{
    {{kB, 8.6, 0.4},        {kB, 1.2, 0.45},     {kB, 4.4, 0.7},        {kT, 7.7, 0.6},         {kT, 1, 0.8},
     {kT, 7.8, 0.6},        {kT, 4.9, 0.9},      {kT, 2.6, 0.45},       {kT, 5.9, 0.45},        {kT, 1.2, 0.4},
     {kNk, 7.6, 0.45},      {kNk, 1.8, 0.65},    {kMyeloid, 2.5, 0.35}, {kMyeloid, 11.3, 0.65}, {kMyeloid, 5, 0.45},
     {kMyeloid, 6.6, 0.5},  {kMyeloid, 4, 0.45}, {kMyeloid, 1.8, 0.5},  {kMyeloid, 1.9, 0.7},   {kMyeloid, 7.1, 0.65},
     {kMyeloid, 2.6, 0.35}, {kMyeloid, 1.6, 0.7}}};
constexpr double kLineageSd = 0.1;

}  // namespace

TissueEffects::TissueEffects(Index n_samples)
    : log_shifts(Matrix::Zero(n_samples, kTypes.size())), spread(Vector::Ones(n_samples)) {}

void TissueEffects::shift(const Vector& x, int lineage, double factor) {
  for (Index type = 0; type < log_shifts.cols(); ++type) {
    if (kTypes[type].lineage == lineage % kLineages) shift_type(x, type, factor);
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
    std::array<double, kLineages> shared{};
    for (double& value : shared) value = kLineageSd * random.normal();
    for (Index type = 0; type < noise.cols(); ++type)
      noise(i, type) = shared[kTypes[type].lineage] + kTypes[type].log_sd * random.normal();
  }
  return noise;
}

Matrix tissue_noise_covariance() {
  return Matrix::NullaryExpr(kTypes.size(), kTypes.size(), [](Index a, Index b) {
    return (kTypes[a].lineage == kTypes[b].lineage ? kLineageSd * kLineageSd : 0) +
           (a == b ? std::pow(kTypes[a].log_sd, 2) : 0);
  });
}

// Log-normal abundances that vary by lineage and by type. Deconvolution loses small shares, which makes the zeros.
Matrix simulate_tissue(const TissueEffects& effects, const Matrix& noise) {
  constexpr double kLost = 0.025;
  Matrix proportions(noise.rows(), noise.cols());
  for (Index i = 0; i < proportions.rows(); ++i) {
    for (Index type = 0; type < proportions.cols(); ++type)
      proportions(i, type) =
          kTypes[type].abundance * std::exp(effects.log_shifts(i, type) + effects.spread[i] * noise(i, type));
    proportions.row(i) = (proportions.row(i).array() / proportions.row(i).sum() - kLost).max(0).eval();
    proportions.row(i) /= proportions.row(i).sum();
  }
  return proportions;
}

Vector myeloid_share(const Matrix& proportions) {
  return proportions *
         Vector::NullaryExpr(kTypes.size(), [](Index type) { return kTypes[type].lineage == kMyeloid ? 1.0 : 0.0; });
}

}  // namespace composcan::stats
