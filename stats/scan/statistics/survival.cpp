// Does the genotype change the hazard? The score test of a Cox model, with saddlepoint tails and a guard.

#include "stats/batches/lane_batch.h"
#include "stats/centring.h"
#include "stats/scan/trait_regression.h"
#include "stats/survival/null_cox.h"
#include "stats/survival/score_guard.h"

namespace composcan::stats {
namespace {

// The martingale residuals, without what the strata, the covariates and the other scan's traits explain. A variant's
// score on them is uncorrelated with its scores on those traits, whoever is in both scans.
Vector beyond_composition(const Traits& traits) {
  const SurvivalPhenotype& survival = *traits.phenotypes().survival;
  const Vector& martingale = traits.null_cox().martingale_residuals();
  if (survival.composition_traits.cols() == 0) return martingale;
  Matrix both = side_by_side(traits.basis(), survival.composition_traits);
  const Strata strata(survival.outcomes);
  // The 1 keeps a column that the strata explain from being scaled up out of its rounding errors.
  for (auto column : both.colwise()) column = strata.centred(column.normalized()).array() + 1;
  const Vector left = residuals_of(martingale, orthonormal_basis(both));
  return left.norm() > 1e-4 * martingale.norm() ? left : Vector::Zero(left.size());
}

// With few carriers the share of p-values below 0.05 is off too, which merge and enrich count. With many, the test and
// its guard differ mostly by chance, and some slack keeps the larger of their p-values from costing power.
double guarded(const ScoreGuard& guard, double log_p, double score, double z, LaneBatch& lanes, std::size_t lane) {
  constexpr double kFewCarriers = 60;  // |r|^2 is about their number
  constexpr double kSlack = 1.02;
  const bool is_rare = lanes.residual_squares(lane) < kFewCarriers;
  if (!(log_p < (is_rare ? std::log(0.05) : kLogNotableP))) return log_p;
  const Vector r = lanes.residual(lane);
  const Vector dosages = Eigen::Map<const Eigen::VectorXf>(lanes.row(lane).data(), r.size()).cast<double>();
  return std::max(log_p,
                  (is_rare ? 1 : kSlack) * guard.log_p(score, z, {dosages, r, lanes.shape(lane).variances.by_sample}));
}

// Residuals as a trait of the null model.
struct ResidualTrait {
  ResidualTrait(NullModel& model, const Vector& residuals) : regression(model, residuals), length(residuals.norm()) {}

  // Their correlation with the variant, on the scale of r' M, which it equals without heritability.
  [[nodiscard]] double score(VariantBatch& batch, std::size_t v) const {
    return regression.correlation(batch, v, 0) * length * std::sqrt(batch.residual_squares(v));
  }

  // The standard error of their slope under the mixed model, over that among unrelated samples; at least 1.
  [[nodiscard]] double widening(VariantBatch& batch, std::size_t v) const {
    const TraitBlock& trait = regression.traits();
    return std::max(
        trait.lengths[0] * batch.inverse_length(v, trait.first) * std::sqrt(batch.residual_squares(v)) / length, 1.0);
  }

  TraitRegression regression;
  double length;
};

class SurvivalTest final : public VariantTest {
 public:
  explicit SurvivalTest(const TestSetup& setup)
      : SurvivalTest(setup.model, *setup.model.traits().phenotypes().survival) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    std::vector<TestColumn> columns{{{"", ColumnKind::p_value}, true},
                                    {{"beta", ColumnKind::slope, "survival"}},
                                    {{"standard_error", ColumnKind::standard_error, "survival"}},
                                    {{"hazard_ratio"}},
                                    {{"full_fit"}}};
    if (beyond_) columns.push_back({{"beyond_composition_p", ColumnKind::p_value}});
    return columns;
  }

  [[nodiscard]] Runner runner() const override {
    return [this](VariantBatch& batch, Values values) {
      batch.in_lanes([&](LaneBatch& lanes, std::size_t first) {
        for (std::size_t lane = 0; lane < lanes.size(); lane += kLanes)
          test_group(batch, first + lane, std::min(kLanes, lanes.size() - lane), lanes, lane, values);
      });
    };
  }

 private:
  enum Column : std::uint8_t { kLogP, kBeta, kSe, kHazardRatio, kFullFit, kBeyond };

  SurvivalTest(NullModel& model, const SurvivalPhenotype& survival)
      : cox_(model.traits().null_cox()),
        log_fit_p_(std::log(survival.fit_p)),
        guard_(cox_.martingale_residuals(), cox_.excess_variance() * cox_.expected_deaths(), model.traits().basis(),
               survival.outcomes) {
    if (model.covariance()->is_mixed()) heritable_.emplace(model, cox_.martingale_residuals());
    if (!survival.has_composition_scan) return;
    const Vector left = beyond_composition(model.traits());
    beyond_.emplace(model, left);
    beyond_guard_.emplace(left, Vector::Constant(left.size(), left.cwiseAbs2().mean()), model.traits().basis(),
                          survival.outcomes);
  }

  // The variants from `first` on are those of `lanes` from `first_lane` on.
  void test_group(VariantBatch& batch, std::size_t first, std::size_t count, LaneBatch& lanes, std::size_t first_lane,
                  Values values) const {
    constexpr double kLargestNormalZ = 2;
    constexpr double kRounding = 1e-5;
    const NullCox::Scores scores = cox_.scores(lanes.residuals(first_lane / kLanes), lanes.projections());
    const double excess_sd = std::sqrt(cox_.excess_variance());
    for (std::size_t lane = 0; lane < count; ++lane) {
      const std::size_t v = first + lane;
      double* out = values[v];
      const double information = scores.variance.of[lane];
      out[kLogP] = std::nan("");
      if (batch.collinear(v) || !(information > kRounding * batch.residual_squares(v) * mean_square_)) continue;
      const double widening = excess_sd * (heritable_ ? heritable_->widening(batch, v) : 1);
      const double score = heritable_ ? heritable_->score(batch, v) : scores.score.of[lane];
      const double z = score / std::sqrt(information) / excess_sd;
      RatioEstimate hazard{z * widening / std::sqrt(information), widening / std::sqrt(information)};
      const double own = std::abs(z) > kLargestNormalZ ? cox_.saddlepoint_log_p(z, lanes.residual(first_lane + lane))
                                                       : log_two_sided_normal_tail(z);
      out[kLogP] = guarded(guard_, own, score, z, lanes, first_lane + lane);
      const RatioEstimate full =
          out[kLogP] < log_fit_p_ ? cox_.fit(lanes.residual(first_lane + lane)) : RatioEstimate();
      out[kFullFit] = std::isnan(full.se) ? 0 : 1;
      if (!std::isnan(full.se)) hazard = {full.log_ratio, full.se * widening};
      out[kBeta] = hazard.log_ratio;
      out[kSe] = hazard.se;
      out[kHazardRatio] = hazard.ratio();
      if (beyond_) out[kBeyond] = beyond_log_p(batch, v, lanes, first_lane + lane);
    }
  }

  [[nodiscard]] double beyond_log_p(VariantBatch& batch, std::size_t v, LaneBatch& lanes, std::size_t lane) const {
    const TraitRegression& regression = beyond_->regression;
    if (std::isnan(regression.traits().lengths[0])) return std::nan("");
    const double rho = regression.correlation(batch, v, 0);
    return guarded(*beyond_guard_, regression.log_p(rho), beyond_->score(batch, v), rho * std::sqrt(batch.space().n),
                   lanes, lane);
  }

  const NullCox& cox_;
  double log_fit_p_;
  double mean_square_ = cox_.martingale_residuals().cwiseAbs2().mean();
  ScoreGuard guard_;
  std::optional<ResidualTrait> heritable_;
  std::optional<ResidualTrait> beyond_;
  std::optional<ScoreGuard> beyond_guard_;
};

}  // namespace

extern const TestKind kSurvival{.name = "survival",
                                .use = TestKind::Use::by_own_flag,
                                .input = TestKind::Input::outcomes,
                                .make = make_test<SurvivalTest>,
                                .method =
                                    "Survival was tested with the score test of a Cox model, with Efron's method for "
                                    "ties. Beyond two standard deviations, the p-value is the larger of two "
                                    "saddlepoint approximations, for Poisson events and for permuted genotypes.",
                                .pooling = Pooling::none,
                                .conditional = true};

}  // namespace composcan::stats
