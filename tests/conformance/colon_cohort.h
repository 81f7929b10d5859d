#pragma once

#include "engine/survival/clinical.h"
#include "tests/support/fixtures.h"

namespace composcan::test {

// The colon cancer cohort, and the reference tables' names for its distances and kernels.
class ColonConformance : public ConformanceTest {
 protected:
  static constexpr const char* kInputs =
      " --composition data/tcga_coad/composition.txt --clinical data/tcga_coad/clinical.tsv ";

  [[nodiscard]] static std::string metric_of(std::string reference_name);

  // --metric and the tree that it needs.
  [[nodiscard]] std::string metric_flags(const std::string& reference_name) const;
  [[nodiscard]] engine::CompositionOptions composition_options(const std::string& reference_name = "") const;
  [[nodiscard]] engine::ClinicalCohort cohort();

  // A p from `count` permutations against one from as many: three standard errors of their difference.
  static void expect_same_permutation_p(double actual, double expected, double count);

  Log log;
};

}  // namespace composcan::test
