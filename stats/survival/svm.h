#pragma once

// A support vector machine with C = 1 and the kernel exp(-|x - x'|^2 / features), on features that the training
// samples standardise. Labels are 0 and 1.

#include <memory>

#include "stats/survival/prediction.h"

namespace composcan::stats {

// The kernel of one split, ready for any labels.
class SvmFold {
 public:
  SvmFold(const Matrix& features, Split split);
  SvmFold(SvmFold&&) noexcept;
  ~SvmFold();

  // For the test samples; positive means label 1. `labels` are those of all samples.
  [[nodiscard]] Vector decisions(std::span<const int> labels, double tolerance = 1e-3) const;
  [[nodiscard]] Index count_correct(std::span<const int> labels) const;

 private:
  struct TrainingRows;

  Split split_;
  std::unique_ptr<TrainingRows> rows_;
  Matrix test_kernel_;
};

struct SvmTest {
  double accuracy = 0;
  PermutationResult permutations;
};

// Ten-fold cross-validation, the r-th sample in fold r mod 10, against shuffled labels.
[[nodiscard]] SvmTest cross_validated_svm(const Matrix& features, const std::vector<int>& labels,
                                          const PermutationOptions& options);

}  // namespace composcan::stats
