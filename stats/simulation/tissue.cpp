#include "stats/simulation/tissue.h"

#include <array>

namespace composcan::stats {
namespace {

enum Lineage : std::uint8_t { kMyeloid, kT, kB, kNk, kLineages };

struct CellType {
  Lineage lineage;
  double abundance;
};

constexpr std::array<CellType, 22> kTypes{
    {{kB, 5},         {kB, 0.4},      {kB, 4},         {kT, 9},        {kT, 0.3},       {kT, 14},
     {kT, 2.5},       {kT, 2},        {kT, 3},         {kT, 0.4},      {kNk, 2.5},      {kNk, 1},
     {kMyeloid, 0.8}, {kMyeloid, 17}, {kMyeloid, 5},   {kMyeloid, 11}, {kMyeloid, 1.2}, {kMyeloid, 0.8},
     {kMyeloid, 1.2}, {kMyeloid, 5},  {kMyeloid, 0.5}, {kMyeloid, 0.9}}};

}  // namespace

TissueEffects::TissueEffects(Index n_samples)
    : log_shifts(Matrix::Zero(n_samples, kTypes.size())), spread(Vector::Ones(n_samples)) {}

void TissueEffects::shift(const Vector& x, int lineage, double factor) {
  for (Index type = 0; type < log_shifts.cols(); ++type) {
    if (kTypes[type].lineage == lineage % kLineages)
      log_shifts.col(type).array() += std::log(factor) * (x.array() - x.mean());
  }
}

void TissueEffects::widen(const Vector& x, double factor) {
  spread.array() *= (std::log(factor) * (x.array() - x.mean())).exp();
}

// Log-normal abundances that vary by lineage and by type. Deconvolution loses small shares, which makes the zeros.
Matrix simulate_tissue(const TissueEffects& effects, Random& random) {
  constexpr double kLineageSd = 0.35;
  constexpr double kTypeSd = 0.8;
  constexpr double kLost = 0.012;
  Matrix proportions(effects.log_shifts.rows(), kTypes.size());
  for (Index i = 0; i < proportions.rows(); ++i) {
    std::array<double, kLineages> shared{};
    for (double& value : shared) value = kLineageSd * random.normal();
    for (Index type = 0; type < proportions.cols(); ++type) {
      const double noise = shared[kTypes[type].lineage] + kTypeSd * random.normal();
      proportions(i, type) = kTypes[type].abundance * std::exp(effects.log_shifts(i, type) + effects.spread[i] * noise);
    }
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
