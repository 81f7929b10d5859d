#include "stats/survival/null_cox.h"

#include <algorithm>
#include <span>

#include "stats/linear_algebra.h"
#include "stats/survival/discrete_sums.h"
#include "stats/tails.h"

namespace composcan::stats {

NullCox::NullCox(const Outcomes& outcomes, const Matrix& basis) : outcomes_(outcomes), strata_(outcomes) {
  covariates_ = select_columns(basis, informative_columns(basis, outcomes));
  PartialLikelihood likelihood(outcomes);
  likelihood.evaluate(covariates_.cols() > 0 ? Vector(matrix_product(covariates_, fit_cox(outcomes, covariates_).beta))
                                             : Vector::Zero(basis.rows()));
  martingale_ = likelihood.gradient();
  expected_ = likelihood.expected();
  Matrix columns = martingale_;
  if (covariates_.cols() > 0) {
    const Matrix wx = likelihood.information_times(covariates_);
    const Eigensystem system = symmetric_eigensystem(cross_product(covariates_, wx));
    // A category without events has no information left.
    const Vector scales = inverse_roots(system.values, 1e-6 * expected_.mean());
    append_columns(columns, scaled_columns(matrix_product(wx, system.vectors), scales));
  }
  columns_ = PackedColumns(columns);
  list_steps(likelihood);
  // Over random genotypes of variance 1, the score's variance is |M|^2, and the mean information is the trace of
  // W - B B'. A ratio near 1 is left alone, so that the test is the textbook's wherever that holds.
  constexpr double kTolerated = 1.05;
  const double ratio =
      martingale_.squaredNorm() / (information_trace() - columns.rightCols(columns.cols() - 1).squaredNorm());
  if (ratio > kTolerated) excess_variance_ = ratio;
}

void NullCox::list_steps(const PartialLikelihood& likelihood) {
  const std::vector<PartialLikelihood::Time>& times = likelihood.times();
  // On this scale, the squares of risks and of their inverses stay within single precision.
  const double unit = likelihood.risks().mean();
  std::vector<std::vector<RiskStep>> by_time(times.size() + 1);
  for (std::uint32_t i = 0; const PartialLikelihood::Span span : likelihood.spans()) {
    const auto risk = static_cast<float>(likelihood.risks()[i] / unit);
    by_time[span.first].push_back({i, risk, span.died ? risk : 0, static_cast<float>(expected_[i])});
    if (span.end < times.size()) by_time[span.end].push_back({i, -risk, 0, 0});
    ++i;
  }
  for (std::size_t t = 0; t < times.size(); ++t) {
    steps_.insert(steps_.end(), by_time[t].begin(), by_time[t].end());
    RiskTime& time = times_.emplace_back(RiskTime{static_cast<std::uint32_t>(steps_.size()),
                                                  t + 1 < times.size() && times[t + 1].starts_stratum ? 0.0F : 1.0F,
                                                  {}});
    std::ranges::transform(times[t].inverse_squares, time.inverse_squares,
                           [unit](double c) { return static_cast<float>(c * unit * unit); });
  }
}

// W = diag(expected) - sum g g', where g holds the shares of the risk set at a death.
double NullCox::information_trace() const {
  double trace = expected_.sum();
  double at_risk = 0;
  auto step = steps_.begin();
  for (const RiskTime& time : times_) {
    double dying = 0;
    for (; step != steps_.begin() + time.end; ++step) {
      at_risk += double{step->risk} * std::abs(step->risk);
      dying += double{step->dying_risk} * step->dying_risk;
    }
    const float* c = time.inverse_squares;
    trace -= c[0] * at_risk - (2 * c[1] - c[2]) * dying;
    at_risk *= time.carried;
  }
  return trace;
}

NullCox::Scores NullCox::scores(const LaneRow* group, std::vector<LaneTotals>& scratch, InstructionSet set) const {
  columns_.project(loops_for<LaneLoops>(set), group, 1, scratch);
  Scores scores{scratch[0], {}};
  loops_for<RiskSetLoops>(set).information(steps_.data(), times_.data(), times_.size(), group, &scores.variance);
  for (const LaneTotals& product : std::span(scratch).subspan(1)) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) scores.variance.of[lane] -= product.of[lane] * product.of[lane];
  }
  return scores;
}

double NullCox::saddlepoint_log_p(double z, const Vector& r) const {
  constexpr int kBins = 48;
  const Vector x = r - strata_.ratios(r.cwiseProduct(expected_), expected_);
  const Histogram counts = histogram(x, expected_, even_bins(x, kBins));
  return std::min(log_sum(log_poisson_sum_tail(counts, z), log_poisson_sum_tail(counts, -z)), 0.0);
}

RatioEstimate NullCox::fit(const Vector& r) const {
  try {
    return fit_cox(outcomes_, side_by_side(covariates_, r)).last_hazard_ratio();
  } catch (const NoConvergence&) {
    return {};
  }
}

}  // namespace composcan::stats
