#include "stats/meta/small_studies.h"

#include <algorithm>
#include <numbers>

#include "stats/meta/pooling.h"

namespace composcan::stats {
namespace {

double degrees_of(const StudySlope& slope) { return std::max(slope.n - 2, 1.0); }

double t_of(const StudySlope& slope) { return slope.effect / slope.se; }

// The square of the normal score with the tail of Student's t (Wallace, Ann. Math. Stat. 30:1121, 1959).
double squared_score(const StudySlope& slope) {
  return (degrees_of(slope) - 0.5) * std::log1p(t_of(slope) * t_of(slope) / degrees_of(slope));
}

// A large slope shrinks its own standard error. This is the error from the trait's whole variance.
double null_se(const StudySlope& slope) {
  return slope.se * std::sqrt((degrees_of(slope) + t_of(slope) * t_of(slope)) / (degrees_of(slope) + 1));
}

// The share of a squared score that the study's guards leave. Its own p-value also allows for its covariates.
double share_left(const StudySlope& slope) {
  const double share = 1 / std::max(slope.inflation, 1.0);
  // Near 1, a printed p-value has too few digits.
  if (!(slope.log_p < -0.1)) return share;
  const double own = normal_score(slope.log_p - std::numbers::ln2);
  return std::min(share, own * own / squared_score(slope));
}

}  // namespace

double guarded_pooled_log_p(std::span<const StudySlope> slopes) {
  PooledScore pooled;
  for (const StudySlope& slope : slopes)
    pooled.add(std::copysign(std::sqrt(share_left(slope) * squared_score(slope)), slope.effect), 1 / null_se(slope));
  return log_two_sided_normal_tail(pooled.z());
}

double heterogeneity_log_p(std::span<const StudySlope> slopes) {
  if (slopes.size() < 2) return std::nan("");
  PooledEffect pooled;
  for (const StudySlope& slope : slopes) pooled.add(slope.effect, null_se(slope) / std::sqrt(share_left(slope)));
  return log_chi_square_tail(pooled.cochrans_q(), static_cast<double>(slopes.size() - 1));
}

}  // namespace composcan::stats
