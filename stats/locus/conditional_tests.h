#pragma once

#include "stats/scan/test_suite.h"

namespace composcan::stats {

[[nodiscard]] Vector with_mean_for_missing(std::span<const float> dosages);

// A variant's dosages, on the scale of the tests. NaN is missing.
struct HeldDosages {
  std::vector<float> values;
  DosageSummary summary;

  // Less their mean, with 0 for a missing one.
  [[nodiscard]] Vector centred() const;
};

// A column of the suite's values for each variant.
[[nodiscard]] Matrix test_variants(const TestSuite& tests, std::span<const HeldDosages> variants);

// Tests like those of a stratum, with some variants added to the covariates. They keep the stratum's kinship.
class ConditionalTests {
 public:
  ConditionalTests(const NullModel& model, const std::vector<const HeldDosages*>& given, const TestPlan& plan);

  [[nodiscard]] const TestSuite& suite() const { return suite_; }

 private:
  Traits traits_;
  TestSuite suite_;
};

}  // namespace composcan::stats
