#include "stats/scan/exact_tests.h"

#include <cmath>
#include <utility>

#include "stats/centring.h"
#include "stats/scan/adjusted_distance.h"
#include "stats/scan/cell_type_test.h"
#include "stats/scan/kernel_test.h"
#include "support/error.h"

namespace composcan::stats {
namespace {

// A test and the slots of its statistic and its log p.
template <class Test>
struct Placed {
  Test test;
  std::size_t slot;
};

[[noreturn]] void refuse_flat(const std::string& name) {
  throw Error(
      "The distance '{}' does not vary between pairs of samples once the covariates are taken out, so there is "
      "nothing to test. Check the matrix and the covariates.",
      name);
}

class ExactTests final : public VariantTests {
 public:
  ExactTests(const DistanceSet& distances, const std::vector<Covariate>& covariates, Index n_samples,
             const TestPlan& plan)
      : space_(orthonormal_basis(design_columns(covariates, n_samples))) {
    std::vector<std::vector<ResultColumn>> columns;
    for (std::size_t m = 0; m < distances.matrices().size(); ++m) {
      columns.push_back(add_matrix(distances.matrices()[m], distances.name_of(m), covariates, plan));
    }
    for (std::size_t name = 0; name < distances.names().size(); ++name) {
      for (const ResultColumn& column : columns[distances.matrix_of(name)]) {
        add_column(column.name + distances.suffix(name), column.slot, column.is_log_p);
      }
    }
    if (!plan.log_ratios.names.empty()) add_cell_types(plan.log_ratios);
  }

  [[nodiscard]] std::unique_ptr<VariantTester> tester() const override;

 private:
  friend class ExactTester;

  std::vector<ResultColumn> add_matrix(const Matrix& distances, const std::string& name,
                                       const std::vector<Covariate>& covariates, const TestPlan& plan) {
    std::vector<ResultColumn> columns;
    if (plan.distance) {
      const Matrix adjusted = adjusted_distance(distances, covariates, space_.basis);
      if (adjusted.norm() < 1e-7 * distances.norm()) refuse_flat(name);
      const std::size_t slot = reserve_slots(2);
      distance_tests_.push_back({{adjusted, pair_sums(adjusted)}, slot});
      columns.insert(columns.end(), {{"distance_z", slot, false}, {"distance_p", slot + 1, true}});
      combined_slots_.push_back(slot + 1);
    }
    if (!plan.kernel && !plan.interaction) return columns;
    Matrix kernel = gower_matrix(distances, space_.basis);
    if (plan.kernel) {
      const std::size_t slot = add_kernel(kernel, name, distances.squaredNorm());
      columns.insert(columns.end(), {{"kernel_r2", slot, false}, {"kernel_p", slot + 1, true}});
      combined_slots_.push_back(slot + 1);
    }
    if (plan.interaction) {
      weigh_by_covariate(kernel, *plan.interaction, space_.basis);
      columns.push_back({"interaction_p", add_kernel(kernel, name, distances.squaredNorm()) + 1, true});
    }
    return columns;
  }

  std::size_t add_kernel(Matrix& kernel, const std::string& name, double sum_of_squared_distances) {
    const Spectrum spectrum = residual_spectrum(kernel, space_.basis.cols());
    const auto [lowest, highest] = std::ranges::minmax(spectrum, {}, &Eigenvalue::value);
    if (highest.value - lowest.value < 1e-7 * sum_of_squared_distances / static_cast<double>(space_.n * space_.n))
      refuse_flat(name);
    const PairSums sums = guard_sums(kernel);
    kernel_tests_.push_back({{kernel, spectrum, sums}, reserve_slots(2)});
    return kernel_tests_.back().slot;
  }

  void add_cell_types(const NamedColumns& log_ratios) {
    const bool alone = combined_slots_.empty();
    cell_types_.emplace(CellTypeTest(log_ratios.values, space_.basis), n_slots());
    for (std::string name : log_ratios.names) {
      std::ranges::replace(name, ' ', '_');
      const std::size_t slot = reserve_slots(CellTypeTest::kValuesPerType);
      add_column("beta." + name, slot);
      add_column("se." + name, slot + 1);
      add_column("p." + name, slot + 2, true);
      if (alone) combined_slots_.push_back(slot + 2);
    }
  }

  SampleSpace space_;
  std::vector<Placed<DistanceTest>> distance_tests_;
  std::vector<Placed<KernelTest>> kernel_tests_;
  std::optional<std::pair<CellTypeTest, std::size_t>> cell_types_;
  std::vector<std::size_t> combined_slots_;
};

class ExactTester final : public VariantTester {
 public:
  explicit ExactTester(const ExactTests& tests)
      : tests_(tests), batch_(tests.space_, VariantBatch::groups_for(tests.space_.n)) {}

  void add(std::span<const float> dosages, const DosageSummary& summary) override {
    batch_.add(dosages, static_cast<float>(summary.sum / summary.n_called));
    if (batch_.full()) test_batch();
  }

  std::span<const double> finish() override {
    if (batch_.size() > 0) test_batch();
    return std::span(values_).first(std::exchange(n_values_, 0));
  }

 private:
  void test_batch() {
    const std::size_t stride = tests_.n_slots();
    values_.resize(std::max(values_.size(), n_values_ + batch_.size() * stride));
    double* values = &values_[n_values_];
    n_values_ += batch_.size() * stride;
    results_.resize(batch_.size());
    const auto run = [&](const auto& placed) {
      placed.test.test(batch_, results_);
      for (std::size_t v = 0; v < batch_.size(); ++v) {
        values[v * stride + placed.slot] = results_[v].statistic;
        values[v * stride + placed.slot + 1] = results_[v].log_p;
      }
    };

    batch_.transpose();
    if (!tests_.distance_tests_.empty()) batch_.sum_gaps();
    std::ranges::for_each(tests_.distance_tests_, run);
    batch_.regress_on_covariates();
    std::ranges::for_each(tests_.kernel_tests_, run);
    if (tests_.cell_types_) tests_.cell_types_->first.test(batch_, values + tests_.cell_types_->second, stride);
    for (std::size_t v = 0; v < batch_.size(); ++v) combine(values + v * stride, batch_.collinear(v));
    batch_.clear();
  }

  void combine(double* values, bool collinear) {
    log_ps_.clear();
    for (const std::size_t slot : tests_.combined_slots_) {
      if (!std::isnan(values[slot])) log_ps_.push_back(values[slot]);
    }
    VariantTests::set_combined(values, collinear || log_ps_.empty() ? std::nan("") : log_cauchy_combination(log_ps_));
  }

  const ExactTests& tests_;
  VariantBatch batch_;
  std::vector<TestResult> results_;
  std::vector<double> log_ps_;
  std::vector<double> values_;
  std::size_t n_values_ = 0;
};

std::unique_ptr<VariantTester> ExactTests::tester() const { return std::make_unique<ExactTester>(*this); }

}  // namespace

std::unique_ptr<VariantTests> exact_tests(const DistanceSet& distances, const std::vector<Covariate>& covariates,
                                          Index n_samples, const TestPlan& plan) {
  return std::make_unique<ExactTests>(distances, covariates, n_samples, plan);
}

}  // namespace composcan::stats
