// Does the genotype's effect depend on a covariate e? Let r be the residual of g on the covariates, and x that of r e
// on the covariates, g and g^2. The statistic is T = |Y' x|^2, once for a distance's axes Y and once for the profile.
// Its null distribution is that over the signs of x, so each sample keeps its own variance, whether that differs with e
// or with g. With g e in place of r e, an effect of e that differs with ancestry would pass for an interaction. So
// would, without g^2, a main effect that is not additive wherever the allele's frequency differs with e. A small p must
// also survive undoing the main effect in the shares (undone_effect.h).
//
// Under a mixed model each column of Y is whitened by its own heritability, and the genotypes by the mean of those.

#include <cmath>
#include <deque>

#include "stats/batches/lane_batch.h"
#include "stats/centring.h"
#include "stats/distributions/kernel_spectrum.h"
#include "stats/scan/variant_test.h"
#include "stats/tails.h"
#include "stats/traits/undone_effect.h"

namespace composcan::stats {
namespace {

// With less of g^2 left beside g, as where only two genotypes occur, there is no dominance to allow for.
constexpr double kLeastCurvature = 1e-3;

// One variant in double precision.
struct Contrast {
  Vector main;       // g's residual, of length 1
  Vector x;          // of length 1
  Vector variances;  // x^2, over the share of a sample's variance that its residual keeps

  // From the residuals of g, g^2 and r e.
  Contrast(const Vector& residual, const Vector& square, const Vector& product, const Matrix& basis)
      : main(residual.normalized()), x(product - main * main.dot(product)) {
    const Vector curve = square - main * main.dot(square);
    if (curve.squaredNorm() > kLeastCurvature * residual.squaredNorm())
      x -= curve * (curve.dot(x) / curve.squaredNorm());
    x.normalize();
    variances = x.array().square() / (1 - row_squares(basis).array() - main.array().square()).max(1e-6);
  }
};

// One group of variants in the vector lanes.
struct LaneContrast {
  const LaneRow* residuals = nullptr;  // g's
  LaneRow inverse_squares;             // 1 / r' r
  std::vector<LaneRow> x, x_squares;
  std::vector<LaneRow> rest;  // these are scratch space
  std::vector<LaneTotals> main, products, diagonal;
};

// One set of columns Y.
class Part {
 public:
  Part(const Matrix& y, const Matrix& basis)
      : y_(y),
        narrow_(y.cast<float>()),
        row_squares_(narrow_.rowwise().squaredNorm()),
        row_fourth_powers_(narrow_.cwiseAbs2().rowwise().squaredNorm()),
        kept_shares_((1 - row_squares(basis).array()).cast<float>()),
        packed_(y),
        packed_squares_(y.cwiseAbs2()) {}

  [[nodiscard]] Matrix without_main_effect(const Vector& main) const {
    return y_ - outer_product(main, cross_product(y_, main));
  }

  // Roughly, from two moments.
  [[nodiscard]] double main_effect_log_p(const Vector& main) const {
    const Vector squares = column_squares(y_);
    const double scale = squares.sum() / squares.squaredNorm();
    return log_chi_square_tail(cross_product(y_, main).squaredNorm() * kept_shares_.sum() * scale,
                               squares.sum() * scale);
  }

  // From T's exact mean, and a variance and skewness that need only the diagonal of M = Y' diag(x^2) Y. It serves above
  // a p of about 0.01.
  [[nodiscard]] LaneTotals rough_log_ps(LaneContrast& c, const LaneLoops& loops) const {
    packed_.project(loops, c.residuals, 1, c.main);
    packed_.project(loops, c.x.data(), 1, c.products);
    packed_squares_.project(loops, c.x_squares.data(), 1, c.diagonal);
    LaneTotals t{}, explained{}, sum1{}, sum2{}, sum3{};
    for (Index k = 0; k < y_.cols(); ++k) {
#pragma omp simd
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const double mu = c.diagonal[k].of[lane];
        explained.of[lane] += c.main[k].of[lane] * c.main[k].of[lane];
        t.of[lane] += c.products[k].of[lane] * c.products[k].of[lane];
        sum1.of[lane] += mu;
        sum2.of[lane] += mu * mu;
        sum3.of[lane] += mu * mu * mu;
      }
    }
    // Y's columns are orthogonal, which takes this much more from the variance, for x^2 = 1.
    const double orthogonality = row_squares_.squaredNorm() - row_fourth_powers_.sum();
    const double trace = row_squares_.sum();
    const auto [mean, own_terms] = sum_over_samples(c, explained, loops);
    LaneTotals log_ps{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const double less = own_terms.of[lane] + orthogonality * std::pow(sum1.of[lane] / trace, 2);
      const double squares = std::max(sum2.of[lane] - less, kLeastShare * sum2.of[lane]);
      const double sd = std::sqrt(2 * squares) * mean.of[lane] / sum1.of[lane];
      const double skew = 8 * sum3.of[lane] / std::pow(2 * sum2.of[lane], 1.5);
      if (sd > 0 && skew > 0) log_ps.of[lane] = tabulated_log_pearson3_tail((t.of[lane] - mean.of[lane]) / sd, skew);
    }
    return log_ps;
  }

  // The tail of sum mu_k chi2_1 over M's eigenvalues. A sample's own term in T has no sign to flip, so T varies less
  // than that sum does, and its excess over the mean is scaled up to match.
  [[nodiscard]] double log_p(const Contrast& contrast, bool exact) const {
    const Eigen::VectorXf main = contrast.main.cast<float>();
    const Eigen::MatrixXf y = narrow_ - main * (main.transpose() * narrow_);
    const Eigen::VectorXf weights = (contrast.variances * static_cast<double>(y.rows())).cast<float>();
    const Spectrum spectrum = weighted_spectrum(y, weights, exact);
    double mean = 0;
    double squares = 0;
    for (const auto& [value, multiplicity] : spectrum) {
      mean += multiplicity * value;
      squares += multiplicity * value * value;
    }
    const double own_terms = y.rowwise().squaredNorm().cwiseProduct(weights).squaredNorm();
    const double t = cross_product(y_, contrast.x).squaredNorm() * static_cast<double>(y.rows());
    const double scaled = mean + (t - mean) / std::sqrt(std::max(1 - own_terms / squares, kLeastShare));
    const double log_p = log_approximate_tail(spectrum, 0, scaled);
    return exact || log_p > kLogRoughP ? log_p : this->log_p(contrast, true);
  }

 private:
  // Of T's variance that is left without the samples' own terms. Below it a few samples make up T.
  static constexpr double kLeastShare = 0.5;

  // T's mean, and sum x^4 Y_ik^4. Without g, the diagonal of K = Y Y' is K_ii - 2 u_i (K u)_i + u_i^2 u' K u, for g's
  // residual u of length 1. `explained` is r' K r.
  std::pair<LaneRow, LaneRow> sum_over_samples(LaneContrast& c, const LaneTotals& explained,
                                               const LaneLoops& loops) const {
    LaneTotals unused;
    c.rest.resize(c.x.size());  // r - K r
    loops.subtract(packed_.data(), packed_.n_panels(), c.rest.size(), c.main.data(), c.residuals, c.rest.data(),
                   &unused, &unused);
    LaneRow q{}, mean{}, own_terms{};
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      q.of[lane] = static_cast<float>(explained.of[lane]) * c.inverse_squares.of[lane];
    for (Index i = 0; i < y_.rows(); ++i) {
      const float diagonal = row_squares_[i], fourth = row_fourth_powers_[i], kept = kept_shares_[i] + 1e-6F;
      const float *r = c.residuals[i].of, *rest = c.rest[i].of, *x2 = c.x_squares[i].of;
#pragma omp simd
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const float scaled = r[lane] * c.inverse_squares.of[lane];
        const float left = diagonal - scaled * (2 * (r[lane] - rest[lane]) - r[lane] * q.of[lane]);
        mean.of[lane] += x2[lane] * left / (kept - scaled * r[lane]);
        own_terms.of[lane] += x2[lane] * x2[lane] * fourth;
      }
    }
    return {mean, own_terms};
  }

  Matrix y_;
  Eigen::MatrixXf narrow_;
  Eigen::VectorXf row_squares_;
  Eigen::VectorXf row_fourth_powers_;
  Eigen::VectorXf kept_shares_;  // R_ii
  PackedColumns packed_;
  PackedColumns packed_squares_;
};

class InteractionTest final : public VariantTest {
 public:
  explicit InteractionTest(const TestSetup& setup) : model_(setup.model), space_(setup.model.space()) {
    const Traits& traits = setup.model.traits();
    const Vector& e = *traits.phenotypes().interaction;
    e_ = ((e.array() - e.mean()).matrix().normalized() * std::sqrt(e.size())).cast<float>();
    double mean_step = 0;
    for (const Matrix& y : {traits.axes(setup.source), traits.profile().columns()}) {
      if (y.cols() == 0) continue;
      const TraitBlock block = setup.model.whitened(y);
      const Vector lengths = column_squares(y).cwiseSqrt();
      parts_.emplace_back(scaled_columns(block.directions, lengths), traits.basis());
      for (Index k = 0; k < std::ssize(block.steps); ++k)
        mean_step += static_cast<double>(block.steps[k]) * lengths[k] * lengths[k] / lengths.squaredNorm();
    }
    if (traits.phenotypes().shares && traits.phenotypes().lineages.n_tested > 0 && traits.profile().mixing.size() > 0)
      undone_.emplace(traits, traits.axes(setup.source));
    if (!parts_.empty())
      whitener_ = model_.covariance()->lane_whitener(std::lround(mean_step / static_cast<double>(parts_.size())));
  }

  [[nodiscard]] std::vector<TestColumn> columns() const override { return {{{"interaction_p", ColumnKind::p_value}}}; }

  [[nodiscard]] Runner runner() const override {
    return
        [this, scratch = std::make_shared<Scratch>(space_, whitener_ != nullptr)](VariantBatch& batch, Values values) {
          for (std::size_t first = 0; first < batch.size(); first += kLanes)
            test_group(terms_of(batch, first, *scratch), *scratch, {values[first], values.stride});
        };
  }

  // Over the signs of x, of the part with the larger cube-root score (Wilson and Hilferty).
  [[nodiscard]] Permuter permuter(std::size_t) const override {
    return [this](const Vector& dosages, Splitting splitting) {
      const auto residual = [&](const Vector& x) { return residuals_of(x, space_.basis); };
      const Vector r = residual(dosages);
      const Contrast contrast(r, residual(dosages.cwiseAbs2()), residual(r.cwiseProduct(e_.cast<double>())),
                              space_.basis);
      struct Scale {
        Index first, count;
        double mean, degrees;
      };
      std::vector<Scale> scales;
      Matrix columns(dosages.size(), 0);
      for (const Part& part : parts_) {
        const Matrix y = part.without_main_effect(contrast.main);
        const Matrix m = cross_product(scaled_rows(y, contrast.x));
        scales.push_back({columns.cols(), y.cols(), m.trace(), m.trace() * m.trace() / m.squaredNorm()});
        append_columns(columns, y);
      }
      const auto statistic = [&scales](const Vector& projections) {
        double largest = -std::numeric_limits<double>::infinity();
        for (const Scale& scale : scales) {
          const double root = std::cbrt(projections.segment(scale.first, scale.count).squaredNorm() / scale.mean);
          const double variance = 2 / (9 * scale.degrees);
          largest = std::max(largest, (root - 1 + variance) / std::sqrt(variance));
        }
        return largest;
      };
      return splitting_p(columns, contrast.x, statistic, Shuffle::flip_signs, splitting);
    };
  }

 private:
  // g, g^2 and r e
  struct Terms {
    LaneBatch *dosages, *squares, *products;
  };

  struct Scratch {
    Scratch(const SampleSpace& space, bool whitens) {
      while (batches.size() < (whitens ? 6 : 3)) batches.emplace_back(space, 1);
    }
    std::deque<LaneBatch> batches;  // of the three terms, and of the same whitened
    Eigen::VectorXf row;
    LaneContrast contrast;
  };

  // Of the group that starts at the given variant.
  Terms terms_of(VariantBatch& batch, std::size_t first, Scratch& scratch) const {
    std::deque<LaneBatch>& terms = scratch.batches;
    for (LaneBatch& term : terms) term.clear();
    for (std::size_t v = first; v < std::min(first + kLanes, batch.size()); ++v) {
      const Eigen::Map<const Eigen::VectorXf> g(batch.centred_dosages(v).data(), e_.size());
      terms[0].add({g.data(), space_.n}, 0);
      terms[1].add({(scratch.row = g.cwiseAbs2()).data(), space_.n}, 0);
    }
    const LaneRow* r = terms[0].residuals();
    for (std::size_t lane = 0; lane < terms[0].size(); ++lane) {
      for (Index i = 0; i < e_.size(); ++i) scratch.row[i] = r[i].of[lane] * e_[i];
      terms[2].add({scratch.row.data(), space_.n}, 0);
    }
    for (std::size_t k = 3; k < terms.size(); ++k) terms[k].assign_whitened(whitener_, terms[k - 3]);
    return {&terms.end()[-3], &terms.end()[-2], &terms.end()[-1]};
  }

  // Fills x and its squares, and returns |x|^2.
  LaneTotals take_out_main_effect(const Terms& terms, LaneContrast& contrast) const {
    const LaneRow* r = contrast.residuals = terms.dosages->residuals();
    const LaneRow* s = terms.squares->residuals();
    const LaneRow* t = terms.products->residuals();
    LaneTotals rs{}, rt{}, st{}, left{};
    for (std::size_t i = 0; i < space_.n; ++i) {
#pragma omp simd
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        rs.of[lane] += r[i].of[lane] * s[i].of[lane];
        rt.of[lane] += r[i].of[lane] * t[i].of[lane];
        st.of[lane] += s[i].of[lane] * t[i].of[lane];
      }
    }
    LaneRow on_r{}, on_s{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const double rr = terms.dosages->residual_squares(lane);
      const double curvature = terms.squares->residual_squares(lane) - rs.of[lane] * rs.of[lane] / rr;
      const double slope =
          curvature > kLeastCurvature * rr ? (st.of[lane] - rs.of[lane] * rt.of[lane] / rr) / curvature : 0;
      on_s.of[lane] = static_cast<float>(slope);
      on_r.of[lane] = static_cast<float>((rt.of[lane] - slope * rs.of[lane]) / rr);
      left.of[lane] = terms.products->residual_squares(lane) - on_r.of[lane] * rt.of[lane] - slope * st.of[lane];
      contrast.inverse_squares.of[lane] = static_cast<float>(1 / rr);
    }
    contrast.x.resize(space_.n_padded);
    contrast.x_squares.resize(space_.n_padded);
    for (std::size_t i = 0; i < space_.n; ++i) {
#pragma omp simd
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const float x = contrast.x[i].of[lane] =
            t[i].of[lane] - on_r.of[lane] * r[i].of[lane] - on_s.of[lane] * s[i].of[lane];
        contrast.x_squares[i].of[lane] = x * x;
      }
    }
    return left;
  }

  // Undoing costs as much as hundreds of variants, and changes little where the main effect is weak. So it is done for
  // one null variant in a thousand: those whose p-values of interaction and main effect have a small product.
  [[nodiscard]] double guarded(double log_p, const Contrast& contrast, std::span<const float> dosages) const {
    static const double kLargestProduct = std::log(2e-4);
    double main_log_p = 0;
    for (const Part& part : parts_) main_log_p = std::min(main_log_p, part.main_effect_log_p(contrast.main));
    if (log_p + main_log_p > kLargestProduct) return log_p;
    CauchyCombination again;
    for (const Matrix& y :
         undone_->columns(Eigen::Map<const Eigen::VectorXf>(dosages.data(), e_.size()).cast<double>())) {
      const Part part(scaled_columns(model_.whitened(y).directions, column_squares(y).cwiseSqrt()), space_.basis);
      again.add(part.log_p(contrast, false));
    }
    return std::max(log_p, again.log_p());
  }

  void test_group(const Terms& terms, Scratch& scratch, Values values) const {
    LaneContrast& lanes = scratch.contrast;
    static const double kRoughAbove = std::log(0.03);
    LaneBatch& batch = *terms.dosages;
    const LaneTotals left = take_out_main_effect(terms, lanes);
    std::array<LaneTotals, 2> rough_log_ps{};
    for (std::size_t p = 0; p < parts_.size(); ++p) rough_log_ps[p] = parts_[p].rough_log_ps(lanes, batch.loops());
    for (std::size_t v = 0; v < batch.size(); ++v) {
      const auto contrast = [&] {
        return Contrast(batch.residual(v), terms.squares->residual(v), terms.products->residual(v), space_.basis);
      };
      // Nothing is left of r e if, say, the variant varies in only one of two groups.
      const bool testable = !batch.collinear(v) && left.of[v] > 1e-4 * batch.residual_squares(v);
      CauchyCombination combination;
      for (std::size_t p = 0; p < parts_.size() && testable; ++p) {
        const double rough = rough_log_ps[p].of[v];
        combination.add(rough > kRoughAbove ? rough : parts_[p].log_p(contrast(), false));
      }
      const double log_p = combination.log_p();
      values[v][0] = undone_ && log_p < kLogNotableP ? guarded(log_p, contrast(), scratch.batches[0].row(v)) : log_p;
    }
  }

  const NullModel& model_;
  const SampleSpace& space_;

  Eigen::VectorXf e_;  // standardised
  std::vector<Part> parts_;
  std::optional<UndoneEffect> undone_;
  LaneWhitener whitener_;
};

}  // namespace

extern const TestKind kInteraction{
    .name = "interaction",
    .use = TestKind::Use::by_own_flag,
    .input = TestKind::Input::each_distance,
    .make = make_test<InteractionTest>,
    .method =
        "Interaction was tested, given the variant's main effect, on the principal coordinates and on the whitened "
        "normal scores, with a variance that lets samples differ in spread. Where the composition was given, a small "
        "p-value was computed again with the variant's fold changes undone, and the larger one kept.",
    .finds = Finds::interaction};

}  // namespace composcan::stats
