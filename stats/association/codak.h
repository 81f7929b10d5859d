#pragma once

// CODAK (Rudra et al. 2022): kernel distance correlation between a composition and a predictor.

#include "stats/association/test_design.h"

namespace composcan::stats {

enum class CodakKernel : std::uint8_t { gower, laplace, gaussian };
enum class Adjustment : std::uint8_t { freedman_lane, kennedy_cade, stratified };

class Codak {
 public:
  // A stratified test needs categorical covariates; their combinations become strata.
  Codak(const Matrix& distances, TestDesign design, CodakKernel kernel, Adjustment adjustment);

  [[nodiscard]] double dcor() const { return dcor_; }
  [[nodiscard]] double kdc() const { return kdc_; }
  [[nodiscard]] bool repaired() const { return repaired_; }
  [[nodiscard]] const TestDesign& design() const { return design_; }

  // What is compared between arrangements: dcor under Freedman-Lane, and else a multiple of KDC.
  [[nodiscard]] BatchStatistic statistic() const;
  [[nodiscard]] AssociationResult test(const PermutationOptions& options) const;

 private:
  [[nodiscard]] Matrix kernel_of(const Matrix& distances) const;
  void keep_pairs_within(const std::vector<int>& strata);

  TestDesign design_;
  CodakKernel kind_;
  bool residualises_again_ = false;
  bool repaired_ = false;
  Matrix basis_;
  Matrix features_;
  Matrix gower_;   // of the residuals; kept only where the kernel is rebuilt for each arrangement
  Matrix kernel_;  // centred
  double kdc_ = 0;
  double dcor_ = 0;
};

}  // namespace composcan::stats
