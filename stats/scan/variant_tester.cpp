#include "stats/scan/variant_tester.h"

#include <cmath>
#include <utility>

namespace composcan::stats {

VariantTester::VariantTester(const TestSuite& suite, InstructionSet set) : suite_(suite) {
  for (const TestSuite::PlacedTest& placed : suite.tests()) runners_.push_back(placed.test->runner());
  const SampleSpace& space = suite.model().space();
  if (space.by_carriers) {
    batch_ = (carriers_ = std::make_unique<CarrierBatch>(space, set)).get();
  } else {
    batch_ =
        (lanes_ = std::make_unique<LaneBatch>(space, LaneBatch::groups_for(space.n), loops_for<LaneLoops>(set))).get();
  }
}

void VariantTester::add(std::span<const float> dosages, const DosageSummary& summary) {
  batch_->add(dosages, static_cast<float>(suite_.takes_hard_calls() ? std::nan("") : summary.sum / summary.n_called));
  if (batch_->full()) test_batch();
}

void VariantTester::add(const PackedCalls& calls, const DosageSummary& summary) {
  carriers_->add(calls, static_cast<float>(summary.sum / summary.n_called));
  if (batch_->full()) test_batch();
}

std::span<const double> VariantTester::finish() {
  if (batch_->size() > 0) test_batch();
  return std::span(values_).first(std::exchange(n_tested_, 0) * suite_.n_slots());
}

void VariantTester::test_batch() {
  const std::size_t stride = suite_.n_slots();
  values_.resize(std::max(values_.size(), (n_tested_ + batch_->size()) * stride));
  double* values = &values_[n_tested_ * stride];
  for (std::size_t t = 0; t < runners_.size(); ++t) runners_[t](*batch_, {values + suite_.tests()[t].slot, stride});
  for (std::size_t v = 0; v < batch_->size(); ++v)
    suite_.combine(values + v * stride, !suite_.takes_hard_calls() && batch_->collinear(v));
  n_tested_ += batch_->size();
  batch_->clear();
}

}  // namespace composcan::stats
