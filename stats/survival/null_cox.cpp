#include "stats/survival/null_cox.h"

#include <algorithm>
#include <array>
#include <span>

#include "stats/linear_algebra.h"

namespace composcan::stats {
namespace {

// S = sum x (N - mean), for independent Poisson counts N. Samples with nearly the same x are one count.
class PoissonSum {
 public:
  PoissonSum(const Vector& x, const Vector& means) {
    constexpr std::size_t kBins = 48;
    std::array<Count, kBins> bins{};
    const double lowest = x.minCoeff();
    const double scale = (kBins - 0.5) / std::max(x.maxCoeff() - lowest, 1e-30);
    for (Index i = 0; i < x.size(); ++i) {
      Count& bin = bins[static_cast<std::size_t>((x[i] - lowest) * scale)];
      bin.mean += means[i];
      bin.x += means[i] * x[i];
    }
    for (const Count& bin : bins) {
      if (!(bin.mean > 1e-12)) continue;
      counts_.push_back({bin.mean, bin.x / bin.mean});
      variance_ += bin.x * bin.x / bin.mean;
      largest_ = std::max(largest_, std::abs(bin.x / bin.mean));
    }
  }

  // P(side S >= z standard deviations), from K(t) = sum mean (exp(t x) - t x - 1).
  [[nodiscard]] double log_tail(double z, double side) const {
    const double s = z * std::sqrt(variance_);
    double t = std::min(s / variance_, 2 / largest_);
    for (int iteration = 0; iteration < 100; ++iteration) {
      double k = 0, slope = 0, curvature = 0;
      for (const Count& count : counts_) {
        const double x = side * count.x;
        const double growth = std::exp(t * x);
        k += count.mean * (growth - t * x - 1);
        slope += count.mean * x * (growth - 1);
        curvature += count.mean * x * x * growth;
      }
      const double step = (s - slope) / curvature;
      if (std::abs(step) < 1e-4 * t)
        return log_saddlepoint_tail(t + step, s * t - k + step * step * curvature / 2, curvature);
      t += std::clamp(step, -t / 2, t);
    }
    return log_normal_tail(z);
  }

 private:
  struct Count {
    double mean = 0;
    double x = 0;
  };
  std::vector<Count> counts_;
  double variance_ = 0;
  double largest_ = 0;
};

}  // namespace

NullCox::NullCox(const Outcomes& outcomes, const Matrix& basis)
    : outcomes_(outcomes), n_strata_(1 + std::ranges::max(outcomes, {}, &Outcome::stratum).stratum) {
  covariates_ = basis(Eigen::all, informative_columns(basis, outcomes));
  PartialLikelihood likelihood(outcomes);
  likelihood.evaluate(covariates_.cols() > 0 ? Vector(covariates_ * fit_cox(outcomes, covariates_).beta)
                                             : Vector::Zero(basis.rows()));
  martingale_ = likelihood.gradient();
  expected_ = likelihood.expected();
  Matrix columns = martingale_;
  if (covariates_.cols() > 0) {
    const Matrix wx = likelihood.information_times(covariates_);
    const Eigensystem system = symmetric_eigensystem(covariates_.transpose() * wx);
    // A category without events has no information left.
    const Vector scales = (system.values.array() > 1e-6 * expected_.mean()).select(system.values.array().rsqrt(), 0);
    columns.conservativeResize(Eigen::NoChange, 1 + wx.cols());
    columns.rightCols(wx.cols()) = wx * system.vectors * scales.asDiagonal();
  }
  columns_ = PackedColumns(columns);
  list_steps(likelihood);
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
  Vector x = r;
  if (n_strata_ == 1) {
    x.array() -= r.dot(expected_) / expected_.sum();
  } else {
    Matrix sums = Matrix::Zero(2, n_strata_);
    for (Index i = 0; i < x.size(); ++i) sums.col(outcomes_[i].stratum) += expected_[i] * Eigen::Vector2d(r[i], 1);
    for (Index i = 0; i < x.size(); ++i)
      x[i] -= sums(0, outcomes_[i].stratum) / std::max(sums(1, outcomes_[i].stratum), 1e-30);
  }
  const PoissonSum sum(x, expected_);
  const auto [lighter, heavier] = std::minmax({sum.log_tail(std::abs(z), 1), sum.log_tail(std::abs(z), -1)});
  return std::min(heavier + std::log1p(std::exp(lighter - heavier)), 0.0);
}

RatioEstimate NullCox::fit(const Vector& r) const {
  Matrix x(r.size(), covariates_.cols() + 1);
  if (covariates_.cols() > 0) x.leftCols(covariates_.cols()) = covariates_;
  x.rightCols<1>() = r;
  try {
    return fit_cox(outcomes_, x).last_hazard_ratio();
  } catch (const NoConvergence&) {
    return {};
  }
}

}  // namespace composcan::stats
