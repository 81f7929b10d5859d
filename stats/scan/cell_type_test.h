#pragma once

#include "stats/scan/variant_batch.h"
#include "stats/tails.h"

namespace composcan::stats {

// Least squares of every log-ratio on the covariates and the dosage, as one matrix product.
class CellTypeTest {
 public:
  static constexpr std::size_t kValuesPerType = 3;  // beta, se and log p

  CellTypeTest(const Matrix& log_ratios, const Matrix& basis);

  // Variant v's values start at values[v stride]. The batch has its residuals. A type that the covariates explain is
  // NaN.
  void test(VariantBatch& batch, double* values, std::size_t stride) const;

 private:
  Vector norms_;  // of the log-ratios' residuals
  PackedColumns directions_;
  double degrees_;
  StudentTail tail_;
};

}  // namespace composcan::stats
