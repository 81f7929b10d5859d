// Does the genotype change the hazard? The score test of a Cox model, with saddlepoint tails.

#include "stats/centring.h"
#include "stats/scan/lane_batch.h"
#include "stats/scan/trait_regression.h"
#include "stats/survival/null_cox.h"

namespace composcan::stats {
namespace {

// The martingale residuals, without what the covariates and the other scan's traits explain. A variant's score on them
// is uncorrelated with its scores on those traits, whoever is in both scans.
Vector beyond_composition(const Traits& traits) {
  const Matrix& others = traits.phenotypes().survival->composition_traits;
  const Vector& martingale = traits.null_cox().martingale_residuals();
  if (others.cols() == 0) return martingale;
  Matrix both(others.rows(), traits.basis().cols() + others.cols());
  both << traits.basis(), others;
  const Vector left = residuals_of(martingale, orthonormal_basis(both));
  return left.norm() > 1e-4 * martingale.norm() ? left : Vector::Zero(left.size());
}

class SurvivalTest final : public VariantTest {
 public:
  explicit SurvivalTest(const TestSetup& setup)
      : cox_(setup.model.traits().null_cox()), log_fit_p_(std::log(setup.model.traits().phenotypes().survival->fit_p)) {
    if (setup.model.kinship() != nullptr) heritable_.emplace(setup.model, cox_.martingale_residuals());
    if (setup.model.traits().phenotypes().survival->has_composition_scan)
      beyond_.emplace(setup.model, beyond_composition(setup.model.traits()));
  }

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
    return [this, copy = std::shared_ptr<LaneBatch>()](VariantBatch& batch, Values values) mutable {
      auto* lanes = dynamic_cast<LaneBatch*>(&batch);
      for (std::size_t first = 0; first < batch.size(); first += kLanes) {
        const std::size_t count = std::min(kLanes, batch.size() - first);
        if (lanes != nullptr) {
          test_group(batch, first, count, *lanes, first, values);
          continue;
        }
        // Among families the batch holds only each variant's carriers, and the risk sets need everybody.
        if (!copy) copy = std::make_shared<LaneBatch>(batch.space(), 1);
        copy->clear();
        for (std::size_t v = first; v < first + count; ++v) copy->add(batch.centred_dosages(v), 0);
        test_group(batch, first, count, *copy, 0, values);
      }
    };
  }

  [[nodiscard]] Permuter permuter(std::size_t) const override { return {}; }

 private:
  enum Column : std::uint8_t { kLogP, kBeta, kSe, kHazardRatio, kFullFit, kBeyond };

  // The variants from `first` on are those of `lanes` from `first_lane` on.
  void test_group(VariantBatch& batch, std::size_t first, std::size_t count, LaneBatch& lanes, std::size_t first_lane,
                  Values values) const {
    constexpr double kLargestNormalZ = 2;
    constexpr double kRounding = 1e-5;
    const NullCox::Scores scores = cox_.scores(lanes.residuals(first_lane / kLanes), lanes.projections());
    for (std::size_t lane = 0; lane < count; ++lane) {
      const std::size_t v = first + lane;
      double* out = values[v];
      const double variance = scores.variance.of[lane];
      out[kLogP] = std::nan("");
      if (batch.collinear(v) || !(variance > kRounding * batch.residual_squares(v) * mean_square_)) continue;
      const double widening = heritable_ ? widening_of(batch, v) : 1;
      const double z = (heritable_ ? score_among_relatives(batch, v) : scores.score.of[lane]) / std::sqrt(variance);
      RatioEstimate hazard{z * widening / std::sqrt(variance), widening / std::sqrt(variance)};
      out[kLogP] = log_two_sided_normal_tail(z);
      out[kFullFit] = 0;
      if (std::abs(z) > kLargestNormalZ || out[kLogP] < log_fit_p_) {
        const Vector r = lanes.residual(first_lane + lane);
        if (std::abs(z) > kLargestNormalZ) out[kLogP] = cox_.saddlepoint_log_p(z, r);
        if (const RatioEstimate full = out[kLogP] < log_fit_p_ ? cox_.fit(r) : RatioEstimate(); !std::isnan(full.se)) {
          hazard = {full.log_ratio, full.se * widening};
          out[kFullFit] = 1;
        }
      }
      out[kBeta] = hazard.log_ratio;
      out[kSe] = hazard.se;
      out[kHazardRatio] = hazard.ratio();
      if (beyond_)
        out[kBeyond] =
            std::isnan(beyond_->traits().lengths[0]) ? std::nan("") : beyond_->log_p(beyond_->correlation(batch, v, 0));
    }
  }

  // M is a trait of the mixed model. Its correlation is put on the scale of r' M, which it equals without heritability.
  [[nodiscard]] double score_among_relatives(VariantBatch& batch, std::size_t v) const {
    return heritable_->correlation(batch, v, 0) * length_ * std::sqrt(batch.residual_squares(v));
  }

  // The standard error of M's slope under the mixed model, over that among unrelated samples; at least 1.
  [[nodiscard]] double widening_of(VariantBatch& batch, std::size_t v) const {
    const TraitBlock& trait = heritable_->traits();
    return std::max(
        trait.lengths[0] * batch.inverse_length(v, trait.first) * std::sqrt(batch.residual_squares(v)) / length_, 1.0);
  }

  const NullCox& cox_;
  double log_fit_p_;
  double length_ = cox_.martingale_residuals().norm();
  double mean_square_ = cox_.martingale_residuals().cwiseAbs2().mean();
  std::optional<TraitRegression> heritable_;
  std::optional<TraitRegression> beyond_;
};

}  // namespace

extern const TestKind kSurvival{.name = "survival",
                                .use = TestKind::Use::by_own_flag,
                                .input = TestKind::Input::outcomes,
                                .make = make_test<SurvivalTest>,
                                .method =
                                    "Survival was tested with the score test of a Cox model, with Efron's method for "
                                    "ties and a saddlepoint approximation beyond two standard deviations."};

}  // namespace composcan::stats
