#include "stats/scan/test_suite.h"

#include <cmath>
#include <utility>

#include "stats/scan/screener.h"

namespace composcan::stats {
namespace {

// In a screened cohort, the variants in doubt gather in a second batch, so that they too fill the lanes.
class SuiteTester final : public VariantTester {
 public:
  explicit SuiteTester(const TestSuite& suite)
      : suite_(suite), exact_(suite.space, VariantBatch::groups_for(suite.space.n)) {
    if (suite.screened) screener_.emplace(suite);
  }

  void add(std::span<const float> dosages, const DosageSummary& summary) override {
    const auto mean = static_cast<float>(summary.sum / summary.n_called);
    values_.resize(std::max(values_.size(), ++n_variants_ * suite_.n_slots));
    if (!screener_) return add_exact(n_variants_ - 1, dosages, mean);
    screener_->batch().add(dosages, mean);
    if (screener_->batch().full()) screen();
  }

  std::span<const double> finish() override {
    if (screener_ && screener_->batch().size() > 0) screen();
    if (exact_.size() > 0) test_exactly();
    return std::span(values_).first(std::exchange(n_variants_, 0) * suite_.n_slots);
  }

 private:
  void screen() {
    VariantBatch& batch = screener_->batch();
    const std::size_t first = n_variants_ - batch.size();
    for (const std::size_t v : screener_->screen(&values_[first * suite_.n_slots]))
      add_exact(first + v, batch.row(v), 0);
    batch.clear();
  }

  void add_exact(std::size_t variant, std::span<const float> dosages, float mean) {
    exact_.add(dosages, mean);
    waiting_.push_back(variant);
    if (exact_.full()) test_exactly();
  }

  void test_exactly() {
    const std::size_t stride = suite_.n_slots;
    batch_values_.resize(waiting_.size() * stride);
    suite_.test_exactly(exact_, batch_values_.data());
    for (std::size_t v = 0; v < waiting_.size(); ++v)
      std::copy_n(&batch_values_[v * stride], stride, &values_[waiting_[v] * stride]);
    exact_.clear();
    waiting_.clear();
  }

  const TestSuite& suite_;
  VariantBatch exact_;
  std::optional<Screener> screener_;
  std::vector<std::size_t> waiting_;
  std::vector<double> batch_values_;
  std::vector<double> values_;
  std::size_t n_variants_ = 0;
};

}  // namespace

void TestSuite::test_exactly(VariantBatch& batch, double* values) const {
  run(batch, values, true);
  for (std::size_t v = 0; v < batch.size(); ++v) combine(values + v * n_slots, batch.collinear(v));
}

void TestSuite::run(VariantBatch& batch, double* values, bool all) const {
  std::vector<TestResult> results(batch.size());
  const auto is_due = [all](const auto& placed) { return all || !placed.screen; };
  const auto run_if_due = [&](const auto& placed) {
    if (!is_due(placed)) return;
    placed.test.test(batch, results);
    for (std::size_t v = 0; v < batch.size(); ++v) {
      values[v * n_slots + placed.slot] = results[v].statistic;
      values[v * n_slots + placed.slot + 1] = results[v].log_p;
    }
  };
  batch.transpose();
  if (std::ranges::any_of(distance_tests, is_due)) batch.sum_gaps();
  std::ranges::for_each(distance_tests, run_if_due);
  batch.regress_on_covariates();
  std::ranges::for_each(kernel_tests, run_if_due);
  if (cell_types) cell_types->test(batch, values + cell_type_slot, n_slots);
}

void TestSuite::combine(double* values, bool collinear) const {
  thread_local std::vector<double> log_ps;
  log_ps.clear();
  for (const std::size_t slot : combined_slots) {
    if (!std::isnan(values[slot])) log_ps.push_back(values[slot]);
  }
  VariantTests::set_combined(values, collinear || log_ps.empty() ? std::nan("") : log_cauchy_combination(log_ps));
}

std::unique_ptr<VariantTester> make_tester(const TestSuite& suite) { return std::make_unique<SuiteTester>(suite); }

}  // namespace composcan::stats
