#include "stats/kinship/panel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "stats/batches/carrier_batch.h"
#include "stats/linear_algebra.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

// The parts of Z that are standardised at once, so that they stay in the cache.
constexpr Index kTileSamples = 1024;
constexpr Index kTileVariants = 64;

constexpr Index kStretches = 20;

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

// Four codes to a byte.
std::vector<std::uint8_t> packed(std::span<const std::uint8_t> codes) {
  std::vector<std::uint8_t> bytes(codes.size() / 4);
  std::uint8_t* out = bytes.data();
#pragma omp simd
  for (std::size_t i = 0; i < codes.size() / 4; ++i) {
    std::uint32_t four = 0;
    std::memcpy(&four, &codes[4 * i], sizeof four);
    out[i] = static_cast<std::uint8_t>(four | four >> 6 | four >> 12 | four >> 18);
  }
  return bytes;
}

}  // namespace

Panel::Encoded Panel::encode(std::span<const float> dosages) const {
  const bool packs = form_ == Form::hard_calls;
  const float steps = packs ? 1 : kStepsPerAllele;
  const std::uint32_t largest = packs ? 2 : 2 * kStepsPerAllele;
  const std::uint8_t missing = packs ? 3 : kMissing;
  constexpr std::uint32_t kMargin = 256;
  std::vector<std::uint8_t> codes(dosages.size() + (packs ? 3 : 0));
  std::uint8_t* out = codes.data();
#pragma omp simd
  for (std::size_t i = 0; i < dosages.size(); ++i) {
    // Adding 1.5 x 2^23 rounds a float into its lowest bits, and NaN lands far from any dosage.
    const std::uint32_t shifted = std::bit_cast<std::uint32_t>(dosages[i] * steps + 0x1.8p23F) - (0x4B400000 - kMargin);
    const auto code = static_cast<std::uint8_t>(std::min(std::max(shifted, kMargin) - kMargin, largest));
    out[i] = shifted > 4 * kMargin ? missing : code;
  }
  return from_bytes(packs ? packed(codes) : std::move(codes));
}

Panel::Encoded Panel::encode(std::span<const std::uint8_t> codes, const std::array<float, 4>& dosage_of_code,
                             std::span<const std::uint32_t> columns) const {
  unsigned own_codes = 0;
  for (unsigned code = 0; code < 4; ++code)
    own_codes |= (std::isnan(dosage_of_code[code]) ? 3 : static_cast<unsigned>(dosage_of_code[code])) << 2 * code;
  std::vector<std::uint8_t> own(columns.size() + 3);
  std::ranges::transform(columns, own.data(), [bytes = codes.data(), own_codes](std::uint32_t column) {
    return own_codes >> 2 * (bytes[column / 4] >> 2 * (column % 4) & 3) & 3;
  });
  return from_bytes(packed(own));
}

Panel::Encoded Panel::from_bytes(std::vector<std::uint8_t> bytes) const {
  std::uint32_t sum = 0;
  std::uint32_t n_missing = 0;
  const std::uint8_t* own = bytes.data();
  if (form_ == Form::dosages) {
#pragma omp simd reduction(+ : sum, n_missing)
    for (Index i = 0; i < n_; ++i) {
      sum += own[i] == kMissing ? 0 : own[i];
      n_missing += own[i] == kMissing ? 1 : 0;
    }
  } else {
    const auto sum_of_codes = [](unsigned byte) {
      return (byte & 3) + (byte >> 2 & 3) + (byte >> 4 & 3) + (byte >> 6);
    };
#pragma omp simd reduction(+ : sum, n_missing)
    for (Index i = 0; i < (n_ + 3) / 4; ++i) {
      sum += sum_of_codes(own[i]);
      n_missing += sum_of_codes(own[i] & own[i] >> 1 & 0x55);
    }
    sum = (sum - 3 * n_missing) * kStepsPerAllele;
  }
  return {std::move(bytes), static_cast<float>(sum) / static_cast<float>(n_ - n_missing)};
}

const std::uint8_t* Panel::codes(Index variant, Index first, Index count, std::vector<std::uint8_t>& buffer) const {
  const std::vector<std::uint8_t>& bytes = calls_[variant].bytes;
  if (form_ == Form::dosages) return &bytes[first];
  buffer.resize(count + 3);
  const std::uint8_t* in = &bytes[first / 4];
  std::uint8_t* out = buffer.data();
  for (Index i = 0; 4 * i < count; ++i) std::memcpy(out + 4 * i, kCodesOfByte[in[i]].data(), 4);
  return out;
}

void Panel::add(std::string_view chromosome, Encoded calls) {
  const auto [place, is_new] = places_.emplace(chromosome, names_.size());
  if (is_new) names_.emplace_back(chromosome);
  chromosome_of_.push_back(place->second);
  calls_.push_back(std::move(calls));
}

void Panel::thin(Index most) {
  if (size() <= most) return;
  Panel kept(n_, form_);
  for (Index k = 0; k < most; ++k) kept.add(chromosome(k * size() / most), std::move(calls_[k * size() / most]));
  *this = std::move(kept);
}

std::vector<Panel::Group> Panel::groups() const {
  constexpr Index kMostChromosomes = 40;
  std::vector<std::vector<Index>> of_contig(names_.size());
  for (Index v = 0; v < size(); ++v) of_contig[chromosome_of_[v]].push_back(v);
  const auto has_share = [this](const std::vector<Index>& own, Index one_in) {
    return one_in * std::ssize(own) >= size();
  };
  const bool are_many =
      std::ranges::count_if(of_contig, [&](const auto& own) { return has_share(own, 200); }) > kMostChromosomes;
  std::vector<Group> groups;
  Group pool;
  for (std::size_t c = 0; c < names_.size(); ++c) {
    if (has_share(of_contig[c], are_many ? kMostChromosomes : 200)) {
      groups.push_back({{names_[c]}, std::move(of_contig[c])});
      continue;
    }
    pool.contigs.push_back(names_[c]);
    pool.variants.insert(pool.variants.end(), of_contig[c].begin(), of_contig[c].end());
    if (has_share(pool.variants, kStretches)) groups.push_back(std::exchange(pool, {}));
  }
  if (!pool.variants.empty() && has_share(pool.variants, 200)) groups.push_back(std::move(pool));
  return groups;
}

std::vector<std::vector<Index>> Panel::stretches() const {
  const std::vector<Group> all = groups();
  std::vector<std::vector<Index>> stretches;
  for (const Group& group : all) {
    const Index count = std::ssize(group.variants);
    const Index cuts = std::ssize(all) < kStretches / 2 ? std::clamp<Index>(kStretches * count / size(), 1, count) : 1;
    for (Index k = 0; k < cuts; ++k)
      stretches.emplace_back(group.variants.begin() + k * count / cuts,
                             group.variants.begin() + (k + 1) * count / cuts);
  }
  return stretches;
}

std::vector<Index> Panel::variants_of(const std::string& chromosome) const {
  return indices_where(size(), [&](Index v) { return chromosome.empty() || this->chromosome(v) == chromosome; });
}

std::vector<Index> Panel::pruned(Index most) const {
  constexpr Index kWindow = 50;
  // Among few samples, chance alone gives an r2 of 0.1.
  const float largest_r2 = std::max(0.1F, 15.0F / static_cast<float>(n_));
  const std::vector<Index> all = variants_of();
  Eigen::MatrixXf z = standardised(all, 0, std::min<Index>(n_, 2048));
  std::vector<Index> kept;
  for (const Index v : all) {
    const Index n_kept = std::ssize(kept);
    if (n_kept == most) break;
    const Index window = std::min(n_kept, kWindow);
    z.col(n_kept) = (z.col(v).array() - z.col(v).mean()).matrix().normalized().eval();
    if (window == 0 ||
        (z.middleCols(n_kept - window, window).transpose() * z.col(n_kept)).cwiseAbs2().maxCoeff() < largest_r2)
      kept.push_back(v);
  }
  return kept;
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

Eigen::MatrixXf Panel::loadings_by_carriers(std::span<const Index> variants, const Eigen::MatrixXf& x) const {
  constexpr Index kAtOnce = 8 * CarrierBatch::kGroups * kLanes;
  SampleSpace space(Vector::Ones(n_).normalized(), true);
  space.set_traits(x.cast<double>(), {});
  std::vector<std::uint32_t> everybody(n_);
  std::iota(everybody.begin(), everybody.end(), 0);
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(std::ssize(variants), x.cols() + 1);
  parallel_for((sums.rows() + kAtOnce - 1) / kAtOnce, [&](Index part) {
    PackedCalls calls(everybody);
    CarrierBatch batch(space);
    for (Index end = part * kAtOnce, last = std::min(end + kAtOnce, sums.rows()); end < last; batch.clear()) {
      const Index first = end;
      for (; end < last && !batch.full(); ++end) {
        calls.assign(bytes(variants[end]), {0, 1, 2, std::nanf("")});
        batch.add(calls, calls_[variants[end]].mean / kStepsPerAllele);
      }
      for (std::size_t v = 0; v < batch.size(); ++v) {
        const double mean = calls_[variants[first + v]].mean / kStepsPerAllele;
        if (batch.collinear(v)) continue;
        const double squares = batch.residual_squares(v) / (mean * (1 - mean / 2));
        auto row = sums.row(first + static_cast<Index>(v));
        for (Index k = 0; k < x.cols(); ++k)
          row[k] = static_cast<float>(batch.correlations(v / kLanes)[k].of[v % kLanes] * std::sqrt(squares));
        row[x.cols()] = static_cast<float>(squares);
      }
    }
  });
  return sums;
}

Eigen::MatrixXf Panel::loadings(std::span<const Index> variants, const Eigen::MatrixXf& x) const {
  if (form_ == Form::hard_calls) return loadings_by_carriers(variants, x);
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
