// Does the genotype move the average composition? q = r' K r / r' r for the residual r of the dosages on the
// covariates. It is PERMANOVA's pseudo-F test, and kernel distance correlation with a linear genotype kernel.

#include "stats/centring.h"
#include "stats/scan/kernel_spectrum.h"
#include "stats/scan/screen.h"
#include "stats/scan/splitting.h"
#include "stats/tails.h"

namespace composcan::stats {
namespace {

class KernelTest final : public VariantTest {
 public:
  KernelTest(const TestSetup& setup, bool interacts)
      : traits_(setup.model.traits()), source_(setup.source), interacts_(interacts) {
    Matrix kernel = this->kernel();
    const Matrix& basis = traits_.basis();
    const std::string name = interacts ? "interaction" : "kernel";
    const PairSums sums = traits_.remembered_sums(source_, name, [&] { return guard_sums(kernel); });
    triangle_ = pack_triangle(kernel);
    trace_ = kernel.trace();
    guard_ = PermutationMoments(sums, static_cast<double>(kernel.rows()));
    if (!traits_.large()) {
      tail_.emplace(residual_spectrum(kernel, basis.cols()));
      return;
    }
    // The spectrum is the same with and without a screen, so that the two give the same small p-values.
    const Eigensystem leading =
        interacts ? KernelScreen::eigenpairs(kernel, traits_.remembered_eigenpairs(source_, name, kernel))
                  : traits_.leading_eigenpairs(source_, kernel);
    tail_.emplace(trace_matched_spectrum(kernel, leading.values, sums, basis.cols()));
    if (setup.may_screen) screen_ = KernelScreen::build(kernel, leading, basis);
  }

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    if (interacts_) return {{{"interaction_p", ColumnKind::p_value}}};
    return {{{"kernel_r2"}}, {{"kernel_p", ColumnKind::p_value}, true}};
  }

  [[nodiscard]] Runner runner() const override {
    return [this](VariantBatch& batch, Values values) {
      batch.loops().sum_products(triangle_.data(), batch.n_padded(), batch.residuals(), batch.n_groups(),
                                 batch.totals().data());
      for (std::size_t v = 0; v < batch.size(); ++v) {
        if (batch.collinear(v)) continue;
        const double q = 2 * VariantBatch::at(batch.totals(), v) / batch.residual_squares(v);
        TestResult result = unguarded_result(q);
        if (result.log_p < kLogNotableP) result.log_p = std::max(result.log_p, guard_log_p(q, batch.residual(v)));
        if (interacts_)
          values[v][0] = result.log_p;
        else
          result.write(values[v]);
      }
    };
  }

  // r' K r = sum_{i<j} -K_ij (r_i - r_j)^2, since K's rows sum to 0.
  [[nodiscard]] Permuter permuter(std::size_t) const override {
    Matrix a = kernel();
    a *= -1;
    a.diagonal().setZero();
    return [this, a = std::move(a)](const Vector& dosages, Random random) {
      return splitting_p(a, residuals_of(dosages, traits_.basis()), Gap::squared, random);
    };
  }

  [[nodiscard]] Index screen_rank() const override { return screen_ ? screen_->rank() : 0; }

  [[nodiscard]] ScreenRunner screen_runner() const override {
    return [this](VariantBatch& batch, ScreenedValues values) {
      std::vector<Estimate> estimates(batch.size());
      screen_->estimate(batch, estimates);
      for (std::size_t v = 0; v < batch.size(); ++v) {
        if (interacts_ && !batch.collinear(v)) {
          for (const auto& [out, shift] : {std::pair(values.estimate, 0), {values.at_least, 5}, {values.at_most, -5}})
            out[v][0] = tail_->log_p(estimates[v].value + shift * estimates[v].error_sd);
          continue;
        }
        if (!batch.collinear(v)) estimates[v].write(values, v, [this](double q) { return unguarded_result(q); });
      }
    };
  }

 private:
  // For an interaction with the covariate e, R W K W R with W = diag(e - mean e).
  [[nodiscard]] Matrix kernel() const {
    Matrix k = traits_.kernel(source_);
    if (!interacts_) return k;
    const Vector& e = *traits_.phenotypes().interaction;
    const Vector w = (e.array() - e.mean()).matrix().normalized() * std::sqrt(e.size());
    parallel_for(k.cols(), [&](Index j) { k.col(j).array() *= w.array() * w[j]; });
    project_out(k, traits_.basis());
    return k;
  }

  [[nodiscard]] TestResult unguarded_result(double q) const { return {q / trace_, tail_->log_p(q)}; }

  // An outlying sample with a rare genotype breaks the normal law, but not the moments over permutations of r. As K's
  // rows and r sum to 0, sum_{i<j} centred(-K)_ij (r_i - r_j)^2 = r' K r - tr K r' r / (n - 1).
  [[nodiscard]] double guard_log_p(double q, const Vector& residual) const {
    const auto n = static_cast<double>(residual.size());
    const NullShape null = guard_.shape(centred(squared_gap_sums(residual), n));
    return null.sd > 0 ? log_pearson3_tail((q - trace_ / (n - 1)) * residual.squaredNorm() / null.sd, null.skew) : 0;
  }

  const Traits& traits_;
  std::size_t source_;
  bool interacts_;
  std::vector<float> triangle_;
  double trace_ = 0;
  std::optional<RatioTail> tail_;
  PermutationMoments guard_;
  std::optional<KernelScreen> screen_;
};

template <bool kInteracts>
std::unique_ptr<VariantTest> make(const TestSetup& setup) {
  return std::make_unique<KernelTest>(setup, kInteracts);
}

}  // namespace

extern const TestKind kKernel{
    .name = "kernel",
    .use = TestKind::Use::by_default,
    .input = TestKind::Input::each_distance,
    .make = make<false>,
    .method =
        "Whether the genotype shifts the mean composition was tested with a kernel statistic that is equivalent to "
        "PERMANOVA's pseudo-F.",
    .finds = TestKind::Finds::shift,
    .bytes_per_pair = 2};

extern const TestKind kInteraction{.name = "interaction",
                                   .use = TestKind::Use::by_own_flag,
                                   .input = TestKind::Input::each_distance,
                                   .make = make<true>,
                                   .method = "Interaction was tested with a weighted kernel.",
                                   .bytes_per_pair = 2};

}  // namespace composcan::stats
