// Does the genotype's effect depend on a covariate e? With x the residual of g e on the covariates and g, the statistic
// is T = |Y' x|^2, once for a distance's axes Y and once for the profile. Its null distribution is that over the signs
// of x, so each sample keeps its own variance, whether that differs with e or with g.

#include <cmath>

#include "stats/centring.h"
#include "stats/scan/kernel_spectrum.h"
#include "stats/scan/variant_test.h"
#include "stats/tails.h"

namespace composcan::stats {
namespace {

// One variant in double precision.
struct Contrast {
  Vector main;       // g's residual, of length 1
  Vector x;          // of length 1
  Vector variances;  // x^2, over the share of a sample's variance that its residual keeps

  Contrast(const Vector& residual, const Vector& product_residual, const Matrix& basis)
      : main(residual.normalized()), x((product_residual - main * main.dot(product_residual)).normalized()) {
    variances = x.array().square() / (1 - basis.rowwise().squaredNorm().array() - main.array().square()).max(1e-6);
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
        kept_shares_((1 - basis.rowwise().squaredNorm().array()).cast<float>()),
        packed_(y),
        packed_squares_(y.cwiseAbs2()) {}

  [[nodiscard]] Matrix without_main_effect(const Vector& main) const { return y_ - main * (main.transpose() * y_); }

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
    const double t = (y_.transpose() * contrast.x).squaredNorm() * static_cast<double>(y.rows());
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
  explicit InteractionTest(const TestSetup& setup) : space_(setup.model.space()) {
    const Traits& traits = setup.model.traits();
    const Vector& e = *traits.phenotypes().interaction;
    e_ = ((e.array() - e.mean()).matrix().normalized() * std::sqrt(e.size())).cast<float>();
    for (const Matrix& y : {traits.axes(setup.source), traits.profile().columns()}) {
      if (y.cols() > 0) parts_.emplace_back(y, traits.basis());
    }
  }

  [[nodiscard]] std::vector<TestColumn> columns() const override { return {{{"interaction_p", ColumnKind::p_value}}}; }

  [[nodiscard]] Runner runner() const override {
    return
        [this, scratch = std::make_shared<Scratch>(Scratch{VariantBatch(space_)})](VariantBatch& batch, Values values) {
          scratch->products.clear();
          for (std::size_t v = 0; v < batch.size(); ++v) {
            scratch->product = Eigen::Map<const Eigen::VectorXf>(batch.row(v).data(), e_.size()).cwiseProduct(e_);
            scratch->products.add({scratch->product.data(), space_.n}, 0);
          }
          for (std::size_t group = 0; group < batch.n_groups(); ++group) test_group(batch, group, *scratch, values);
        };
  }

  // Over the signs of x, of the part with the larger cube-root score (Wilson and Hilferty).
  [[nodiscard]] Permuter permuter(std::size_t) const override {
    return [this](const Vector& dosages, Random random) {
      const Contrast contrast(residuals_of(dosages, space_.basis),
                              residuals_of(Vector(dosages.cwiseProduct(e_.cast<double>())), space_.basis),
                              space_.basis);
      struct Scale {
        Index first, count;
        double mean, degrees;
      };
      std::vector<Scale> scales;
      Matrix columns(dosages.size(), 0);
      for (const Part& part : parts_) {
        const Matrix y = part.without_main_effect(contrast.main);
        const Matrix m = y.transpose() * contrast.x.cwiseAbs2().asDiagonal() * y;
        scales.push_back({columns.cols(), y.cols(), m.trace(), m.trace() * m.trace() / m.squaredNorm()});
        columns.conservativeResize(Eigen::NoChange, columns.cols() + y.cols());
        columns.rightCols(y.cols()) = y;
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
      return splitting_p(columns, contrast.x, statistic, Shuffle::flip_signs, random);
    };
  }

 private:
  struct Scratch {
    VariantBatch products;  // g e
    Eigen::VectorXf product;
    LaneContrast contrast;
  };

  // Fills x and its squares, and returns |x|^2.
  LaneTotals take_out_main_effect(VariantBatch& batch, std::size_t group, Scratch& scratch) const {
    const LaneRow* r = batch.residuals(group);
    const LaneRow* t = scratch.products.residuals(group);
    scratch.contrast.residuals = r;
    LaneRow slope{};
    for (std::size_t i = 0; i < space_.n; ++i) {
#pragma omp simd
      for (std::size_t lane = 0; lane < kLanes; ++lane) slope.of[lane] += r[i].of[lane] * t[i].of[lane];
    }
    LaneTotals left{};
    for (std::size_t lane = 0, v = group * kLanes; lane < kLanes; ++lane, ++v) {
      const double along = slope.of[lane] / batch.residual_squares(v);
      left.of[lane] = scratch.products.residual_squares(v) - along * slope.of[lane];
      slope.of[lane] = static_cast<float>(along);
      scratch.contrast.inverse_squares.of[lane] = static_cast<float>(1 / batch.residual_squares(v));
    }
    scratch.contrast.x.resize(space_.n_padded);
    scratch.contrast.x_squares.resize(space_.n_padded);
    for (std::size_t i = 0; i < space_.n; ++i) {
#pragma omp simd
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const float x = scratch.contrast.x[i].of[lane] = t[i].of[lane] - slope.of[lane] * r[i].of[lane];
        scratch.contrast.x_squares[i].of[lane] = x * x;
      }
    }
    return left;
  }

  void test_group(VariantBatch& batch, std::size_t group, Scratch& scratch, Values values) const {
    static const double kRoughAbove = std::log(0.03);
    const LaneTotals left = take_out_main_effect(batch, group, scratch);
    std::array<LaneTotals, 2> rough_log_ps{};
    for (std::size_t p = 0; p < parts_.size(); ++p)
      rough_log_ps[p] = parts_[p].rough_log_ps(scratch.contrast, batch.loops());
    for (std::size_t lane = 0, v = group * kLanes; lane < kLanes && v < batch.size(); ++lane, ++v) {
      CauchyCombination combination;
      // Nothing is left of g e if, say, the variant varies in only one of two groups.
      const bool testable = !batch.collinear(v) && left.of[lane] > 1e-4 * batch.residual_squares(v);
      for (std::size_t p = 0; p < parts_.size() && testable; ++p) {
        const double rough = rough_log_ps[p].of[lane];
        combination.add(rough > kRoughAbove
                            ? rough
                            : parts_[p].log_p({batch.residual(v), scratch.products.residual(v), space_.basis}, false));
      }
      values[v][0] = combination.log_p();
    }
  }

  const SampleSpace& space_;
  Eigen::VectorXf e_;  // standardised
  std::vector<Part> parts_;
};

}  // namespace

extern const TestKind kInteraction{
    .name = "interaction",
    .use = TestKind::Use::by_own_flag,
    .input = TestKind::Input::each_distance,
    .make = make_test<InteractionTest>,
    .method =
        "Interaction was tested, given the variant's main effect, on the principal coordinates and on the whitened "
        "normal scores, with a variance that lets samples differ in spread."};

}  // namespace composcan::stats
