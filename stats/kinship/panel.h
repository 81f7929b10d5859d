#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// Autosomal variants from which kinship is estimated, at a byte for each dosage.
class Panel {
 public:
  static constexpr std::uint8_t kStepsPerAllele = 100;
  static constexpr std::uint8_t kMissing = 255;

  explicit Panel(Index n_samples) : n_(n_samples) {}

  // NaN is a missing dosage. A variant must vary.
  [[nodiscard]] static std::vector<std::uint8_t> encode(std::span<const float> dosages);
  void add(std::string_view chromosome, std::span<const std::uint8_t> codes);

  // At most this many variants, evenly spaced.
  [[nodiscard]] Panel thinned(Index most) const;

  [[nodiscard]] Index n_samples() const { return n_; }
  [[nodiscard]] Index size() const { return std::ssize(chromosome_of_); }
  [[nodiscard]] const std::string& chromosome(Index variant) const { return names_[chromosome_of_[variant]]; }
  [[nodiscard]] std::span<const std::uint8_t> codes(Index variant) const {
    return {&codes_[variant * n_], static_cast<std::size_t>(n_)};
  }

  // Those with at least 0.5% of the variants, which leaves out a reference's small contigs.
  [[nodiscard]] std::vector<std::string> main_chromosomes() const;

  // Of one chromosome, or all if it is empty.
  [[nodiscard]] std::vector<Index> variants_of(const std::string& chromosome = "") const;

  // A column for each variant: (g - 2 f) / sqrt(2 f (1 - f)), and 0 where g is missing.
  [[nodiscard]] Eigen::MatrixXf standardised(std::span<const Index> variants) const;

  // The sum of z z' over those columns.
  [[nodiscard]] Eigen::MatrixXf sum_of_products(std::span<const Index> variants) const;

 private:
  Index n_;
  std::vector<std::string> names_;
  std::vector<std::uint32_t> chromosome_of_;
  std::vector<std::uint8_t> codes_;
};

// The leading eigenvectors of a sum of products, each with its largest entry positive, and their shares of its trace.
struct PrincipalComponents {
  Matrix scores;
  Vector shares;
};
[[nodiscard]] PrincipalComponents principal_components(const Eigen::MatrixXf& products, Index count);

}  // namespace composcan::stats
