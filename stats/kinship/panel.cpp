#include "stats/kinship/panel.h"

#include <algorithm>
#include <cmath>

#include "stats/low_rank.h"
#include "support/parallel.h"

namespace composcan::stats {

std::vector<std::uint8_t> Panel::encode(std::span<const float> dosages) {
  std::vector<std::uint8_t> codes(dosages.size());
  std::ranges::transform(dosages, codes.begin(), [](float g) {
    const float steps = std::clamp(g, 0.0F, 2.0F) * kStepsPerAllele;
    return std::isnan(g) ? kMissing : static_cast<std::uint8_t>(steps + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
  });
  return codes;
}

void Panel::add(std::string_view chromosome, std::span<const std::uint8_t> codes) {
  const auto place = std::ranges::find(names_, chromosome) - names_.begin();
  if (place == std::ssize(names_)) names_.emplace_back(chromosome);
  chromosome_of_.push_back(static_cast<std::uint32_t>(place));
  codes_.insert(codes_.end(), codes.begin(), codes.end());
}

Panel Panel::thinned(Index most) const {
  Panel kept(n_);
  const Index count = std::min(most, size());
  kept.codes_.reserve(count * n_);
  for (Index k = 0; k < count; ++k) kept.add(chromosome(k * size() / count), codes(k * size() / count));
  return kept;
}

std::vector<std::string> Panel::main_chromosomes() const {
  std::vector<Index> counts(names_.size());
  for (const std::uint32_t place : chromosome_of_) ++counts[place];
  std::vector<std::string> names;
  for (std::size_t place = 0; place < names_.size(); ++place) {
    if (200 * counts[place] >= size()) names.push_back(names_[place]);
  }
  return names;
}

std::vector<Index> Panel::variants_of(const std::string& chromosome) const {
  std::vector<Index> variants;
  for (Index v = 0; v < size(); ++v) {
    if (chromosome.empty() || this->chromosome(v) == chromosome) variants.push_back(v);
  }
  return variants;
}

Eigen::MatrixXf Panel::standardised(std::span<const Index> variants) const {
  Eigen::MatrixXf z(n_, std::ssize(variants));
  for (Index k = 0; k < z.cols(); ++k) {
    const std::span<const std::uint8_t> own = codes(variants[k]);
    std::uint32_t sum = 0;
    std::uint32_t n_missing = 0;
#pragma omp simd reduction(+ : sum, n_missing)
    for (Index i = 0; i < n_; ++i) {
      sum += own[i];
      n_missing += own[i] == kMissing ? 1 : 0;
    }
    const float mean = static_cast<float>(sum - n_missing * kMissing) / static_cast<float>(n_ - n_missing);
    const float scale = 1 / std::sqrt(mean * (2 * kStepsPerAllele - mean) / 2);
    float* out = z.col(k).data();
#pragma omp simd
    for (std::size_t i = 0; i < own.size(); ++i)
      out[i] = (static_cast<float>(own[i]) - mean) * scale * static_cast<float>(own[i] != kMissing);
  }
  return z;
}

Eigen::MatrixXf Panel::sum_of_products(std::span<const Index> variants) const {
  constexpr std::size_t kAtOnce = 1024;
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(n_, n_);
  for (std::size_t start = 0; start < variants.size(); start += kAtOnce) {
    const Eigen::MatrixXf z = standardised(variants.subspan(start, std::min(kAtOnce, variants.size() - start)));
    for_each_strip(n_, [&](Index first, Index count) {
      sums.block(first, first, n_ - first, count).noalias() +=
          z.bottomRows(n_ - first) * z.middleRows(first, count).transpose();
    });
  }
  sums.triangularView<Eigen::StrictlyUpper>() = sums.transpose();
  return sums;
}

PrincipalComponents principal_components(const Eigen::MatrixXf& products, Index count) {
  constexpr Index kLargestExact = 3000;
  Eigensystem system;
  if (products.rows() <= kLargestExact) {
    system = largest_eigenpairs(products.cast<double>(), count);
    system = {system.values.reverse(), system.vectors.rowwise().reverse()};
  } else {
    system = leading_eigenpairs(products.cast<double>(), 2 * count + 20, 12);
  }
  PrincipalComponents components{system.vectors.leftCols(count), system.values.head(count) / products.trace()};
  for (auto column : components.scores.colwise()) column *= column.maxCoeff() < -column.minCoeff() ? -1 : 1;
  return components;
}

}  // namespace composcan::stats
