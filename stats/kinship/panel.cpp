#include "stats/kinship/panel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "stats/linear_algebra.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

// The parts of Z that are standardised at once, so that they stay in the cache.
constexpr Index kTileSamples = 1024;
constexpr Index kTileVariants = 64;

constexpr auto kCodesOfByte = [] {
  std::array<std::array<std::uint8_t, 4>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned call = byte >> 2 * i & 3;
      table[byte][i] = call == 3 ? Panel::kMissing : static_cast<std::uint8_t>(call * Panel::kStepsPerAllele);
    }
  }
  return table;
}();

}  // namespace

Panel::Calls Panel::encode(std::span<const float> dosages) const {
  const bool packs = form_ == Form::hard_calls;
  const float steps = packs ? 1 : kStepsPerAllele;
  const float missing = packs ? 3 : kMissing;
  std::vector<std::uint8_t> codes(dosages.size() + (packs ? 3 : 0));
  std::uint8_t* out = codes.data();
#pragma omp simd
  for (std::size_t i = 0; i < dosages.size(); ++i) {
    const float g = dosages[i];
    out[i] = static_cast<std::uint8_t>(
        static_cast<int>(std::isnan(g) ? missing : std::min(std::max(g, 0.0F), 2.0F) * steps + 0.5F));
  }
  if (!packs) return from_bytes(std::move(codes));
  std::vector<std::uint8_t> bytes(codes.size() / 4);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::uint32_t four = 0;
    std::memcpy(&four, &codes[4 * i], sizeof four);
    bytes[i] = static_cast<std::uint8_t>(four | four >> 6 | four >> 12 | four >> 18);
  }
  return from_bytes(std::move(bytes));
}

Panel::Calls Panel::from_bytes(std::vector<std::uint8_t> bytes) const {
  std::vector<std::uint8_t> buffer;
  const std::uint8_t* own = codes_in(bytes, 0, n_, buffer);
  std::uint32_t sum = 0;
  std::uint32_t n_missing = 0;
#pragma omp simd reduction(+ : sum, n_missing)
  for (Index i = 0; i < n_; ++i) {
    sum += own[i];
    n_missing += own[i] == kMissing ? 1 : 0;
  }
  return {std::move(bytes), static_cast<float>(sum - n_missing * kMissing) / static_cast<float>(n_ - n_missing)};
}

const std::uint8_t* Panel::codes_in(const std::vector<std::uint8_t>& bytes, Index first, Index count,
                                    std::vector<std::uint8_t>& buffer) const {
  if (form_ == Form::dosages) return &bytes[first];
  buffer.resize(count + 3);
  const std::uint8_t* in = &bytes[first / 4];
  std::uint8_t* out = buffer.data();
  for (Index i = 0; 4 * i < count; ++i) std::memcpy(out + 4 * i, kCodesOfByte[in[i]].data(), 4);
  return out;
}

void Panel::add(std::string_view chromosome, Calls calls) {
  const auto place = std::ranges::find(names_, chromosome) - names_.begin();
  if (place == std::ssize(names_)) names_.emplace_back(chromosome);
  chromosome_of_.push_back(static_cast<std::uint32_t>(place));
  calls_.push_back(std::move(calls));
}

void Panel::thin(Index most) {
  if (size() <= most) return;
  Panel kept(n_, form_);
  for (Index k = 0; k < most; ++k) kept.add(chromosome(k * size() / most), std::move(calls_[k * size() / most]));
  *this = std::move(kept);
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

Eigen::MatrixXf Panel::standardised(std::span<const Index> variants, Index first, Index count) const {
  Eigen::MatrixXf z(count, std::ssize(variants));
  std::vector<std::uint8_t> buffer;
  for (Index k = 0; k < z.cols(); ++k) {
    const std::uint8_t* own = codes(variants[k], first, count, buffer);
    const float mean = calls_[variants[k]].mean;
    const float variance = mean * (2 * kStepsPerAllele - mean) / 2;  // 0 if rounding left no carrier
    const float scale = variance > 0 ? 1 / std::sqrt(variance) : 0;
    float* out = z.col(k).data();
#pragma omp simd
    for (Index i = 0; i < count; ++i)
      out[i] = (static_cast<float>(own[i]) - mean) * scale * static_cast<float>(own[i] != kMissing);
  }
  return z;
}

Eigen::MatrixXf Panel::sum_of_products(std::span<const Index> variants) const {
  constexpr std::size_t kAtOnce = 1024;
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(n_, n_);
  for (std::size_t start = 0; start < variants.size(); start += kAtOnce) {
    const Eigen::MatrixXf z = standardised(variants.subspan(start, std::min(kAtOnce, variants.size() - start)), 0, n_);
    for_each_strip(n_, [&](Index first, Index count) {
      sums.block(first, first, n_ - first, count).noalias() +=
          z.bottomRows(n_ - first) * z.middleRows(first, count).transpose();
    });
  }
  sums.triangularView<Eigen::StrictlyUpper>() = sums.transpose();
  return sums;
}

Eigen::MatrixXf Panel::loadings(std::span<const Index> variants, const Eigen::MatrixXf& x) const {
  constexpr Index kAtOnce = 4 * kTileVariants;  // so that x is read from memory less often
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(std::ssize(variants), x.cols() + 1);
  parallel_for((sums.rows() + kAtOnce - 1) / kAtOnce, [&](Index part) {
    auto own = sums.middleRows(part * kAtOnce, std::min(kAtOnce, sums.rows() - part * kAtOnce));
    for (Index first = 0; first < n_; first += kTileSamples / 2) {
      const Index count = std::min(kTileSamples / 2, n_ - first);
      const Eigen::MatrixXf z = standardised(variants.subspan(part * kAtOnce, own.rows()), first, count);
      own.leftCols(x.cols()).noalias() += z.transpose() * x.middleRows(first, count);
      own.col(x.cols()) += z.colwise().squaredNorm().transpose();
    }
  });
  return sums;
}

Eigen::MatrixXf Panel::scores(std::span<const Index> variants, const Eigen::MatrixXf& loadings) const {
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(n_, loadings.cols());
  parallel_for((n_ + kTileSamples - 1) / kTileSamples, [&](Index part) {
    auto own = sums.middleRows(part * kTileSamples, std::min(kTileSamples, n_ - part * kTileSamples));
    for (Index first = 0; first < loadings.rows(); first += kTileVariants) {
      const Index count = std::min(kTileVariants, loadings.rows() - first);
      own.noalias() += standardised(variants.subspan(first, count), part * kTileSamples, own.rows()) *
                       loadings.middleRows(first, count);
    }
  });
  return sums;
}

}  // namespace composcan::stats
