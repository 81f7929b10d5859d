#include "stats/scan/variant_tester.h"

#include <cmath>
#include <utility>

namespace composcan::stats {

VariantTester::VariantTester(const TestSuite& suite) : suite_(suite), exact_(suite.model().space()) {
  for (const TestSuite::PlacedTest& placed : suite.tests()) runners_.push_back(placed.test->runner());
  if (!suite.screen_ranks().empty()) screener_.emplace(suite);
}

void VariantTester::add(std::span<const float> dosages, const DosageSummary& summary) {
  const auto centre = static_cast<float>(suite_.takes_hard_calls() ? std::nan("") : summary.sum / summary.n_called);
  values_.resize(std::max(values_.size(), ++n_variants_ * suite_.n_slots()));
  if (!screener_) {
    exact_.add(dosages, centre);
    return await_exact(n_variants_ - 1);
  }
  screener_->batch().add(dosages, centre);
  if (screener_->batch().full()) screen();
}

std::span<const double> VariantTester::finish() {
  if (screener_ && screener_->batch().size() > 0) screen();
  if (exact_.size() > 0) test_exactly();
  return std::span(values_).first(std::exchange(n_variants_, 0) * suite_.n_slots());
}

void VariantTester::screen() {
  VariantBatch& batch = screener_->batch();
  const std::size_t first = n_variants_ - batch.size();
  for (const std::size_t v : screener_->screen(&values_[first * suite_.n_slots()])) {
    exact_.add_from(batch, v);
    await_exact(first + v);
  }
  batch.clear();
}

void VariantTester::await_exact(std::size_t variant) {
  waiting_.push_back(variant);
  if (exact_.full()) test_exactly();
}

void VariantTester::test_exactly() {
  const std::size_t stride = suite_.n_slots();
  batch_values_.resize(waiting_.size() * stride);
  for (std::size_t t = 0; t < runners_.size(); ++t)
    runners_[t](exact_, {&batch_values_[suite_.tests()[t].slot], stride});
  for (std::size_t v = 0; v < waiting_.size(); ++v) {
    suite_.combine(&batch_values_[v * stride], !suite_.takes_hard_calls() && exact_.collinear(v));
    std::copy_n(&batch_values_[v * stride], stride, &values_[waiting_[v] * stride]);
  }
  exact_.clear();
  waiting_.clear();
}

}  // namespace composcan::stats
