// Does the genotype move the average composition? q = r' K r / r' r for the residual r of the dosages on the
// covariates. It is PERMANOVA's pseudo-F test, and kernel distance correlation with a linear genotype kernel.

#include "stats/batches/lane_batch.h"
#include "stats/centring.h"
#include "stats/distributions/splitting.h"
#include "stats/scan/factor_kernel.h"

namespace composcan::stats {
namespace {

std::vector<TestColumn> kernel_columns() {
  return {{{"kernel_r2", ColumnKind::share}}, {{"kernel_p", ColumnKind::p_value}, true}};
}

class KernelTest final : public VariantTest {
 public:
  explicit KernelTest(const TestSetup& setup) : traits_(setup.model.traits()), source_(setup.source) {
    Matrix kernel = traits_.kernel(source_);
    const Matrix& basis = traits_.basis();
    const PairSums sums = guard_sums(kernel);
    triangle_ = pack_triangle(kernel);
    trace_ = kernel.trace();
    tail_.emplace(kernel.rows() < kLargeMatrix
                      ? residual_spectrum(kernel, basis.cols())
                      : trace_matched_spectrum(kernel, traits_.leading_eigenpairs(source_).values, sums, basis.cols()));
    // Only the guard for covariates needs the axes.
    guard_.emplace(basis.cols() > 1 ? traits_.axes(source_) : Matrix(basis.rows(), 0), kernel.diagonal(), sums,
                   setup.model.space());
  }

  [[nodiscard]] std::vector<TestColumn> columns() const override { return kernel_columns(); }

  [[nodiscard]] Runner runner() const override {
    return on_lanes([this](LaneBatch& batch, Values values) {
      batch.loops().sum_products(triangle_.data(), batch.n_padded(), batch.residuals(), batch.n_groups(),
                                 batch.totals().data());
      for (std::size_t v = 0; v < batch.size(); ++v) {
        if (batch.collinear(v)) continue;
        const double q = 2 * VariantBatch::at(batch.totals(), v) / batch.residual_squares(v);
        TestResult{q / trace_, guard_->guarded(tail_->log_p(q), q, batch, v)}.write(values[v]);
      }
    });
  }

  // r' K r = sum_{i<j} -K_ij (r_i - r_j)^2, since K's rows sum to 0.
  [[nodiscard]] Permuter permuter(std::size_t) const override {
    Matrix a = traits_.kernel(source_);
    a *= -1;
    a.diagonal().setZero();
    return [this, a = std::move(a)](const Vector& dosages, Splitting splitting) {
      return splitting_p(a, residuals_of(dosages, traits_.basis()), Gap::squared, splitting);
    };
  }

  [[nodiscard]] double cost_of_swap() const override { return static_cast<double>(traits_.basis().rows()) / 4; }

 private:
  const Traits& traits_;
  std::size_t source_;
  std::vector<float> triangle_;
  double trace_ = 0;
  std::optional<RatioTail> tail_;
  std::optional<KernelGuard> guard_;
};

// Under a mixed model and in a large cohort, K is taken to be its axes, each of which is a trait.
class AxesTest final : public VariantTest {
 public:
  explicit AxesTest(const TestSetup& setup) : AxesTest(setup, setup.model.traits().tested_axes(setup.source)) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override { return kernel_columns(); }
  [[nodiscard]] Runner runner() const override {
    return [this](VariantBatch& batch, Values values) {
      kernel_.test(batch, [&](std::size_t v, TestResult result) {
        TestResult{share_of_trace_ * result.statistic, result.log_p}.write(values[v]);
      });
    };
  }
  [[nodiscard]] Permuter permuter(std::size_t) const override { return kernel_.permuter(); }

 private:
  AxesTest(const TestSetup& setup, const Matrix& axes)
      : kernel_(setup.model, Mixtures::of_columns(axes)),
        share_of_trace_(setup.model.covariance()->is_mixed()
                            ? 1
                            : axes.squaredNorm() / setup.model.traits().kernel_diagonal(setup.source).sum()) {}

  FactorKernel kernel_;
  double share_of_trace_;
};

}  // namespace

extern const TestKind kKernel{
    .name = "kernel",
    .use = TestKind::Use::by_default,
    .input = TestKind::Input::each_distance,
    .make = make_test<KernelTest, AxesTest>,
    .method =
        "Whether the genotype shifts the mean composition was tested with a kernel statistic that is equivalent to "
        "PERMANOVA's pseudo-F.",
    .method_on_traits =
        "Whether the genotype shifts the mean composition was tested with a kernel of the leading principal "
        "coordinates.",
    .finds = Finds::shift,
    .guarded = true,
    .bytes_per_pair = 2};

}  // namespace composcan::stats
