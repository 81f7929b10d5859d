#include <algorithm>

#include "io/bytes.h"
#include "io/genotypes/bgen.h"

namespace composcan::io {
namespace {

constexpr std::uint8_t kMissingFlag = 0x80;
constexpr std::uint8_t kPloidyBits = 0x3f;
constexpr std::size_t kPadding = 8;  // lets the last value be fetched with one 64-bit load

}  // namespace

struct BgenDosages::Layout2 {
  std::span<const std::uint8_t> flags;  // one a sample
  std::size_t n_alleles;
  bool phased;
  unsigned bits;
  const char* values;
  std::size_t n_value_bytes;

  [[nodiscard]] std::int64_t one() const { return (std::int64_t{1} << bits) - 1; }

  [[nodiscard]] std::int64_t value(std::uint64_t index) const {
    const std::uint64_t bit = index * bits;
    return static_cast<std::int64_t>(load<std::uint64_t>(values + bit / 8) >> bit % 8) & one();
  }

  // Unphased: choose(ploidy + alleles - 1, ploidy) - 1, capped where no file could hold that many.
  [[nodiscard]] std::uint64_t n_values(unsigned ploidy) const {
    if (phased) return ploidy * (n_alleles - 1);
    std::uint64_t genotypes = 1;
    for (unsigned i = 1; i <= ploidy && genotypes >> 32 == 0; ++i) genotypes = genotypes * (n_alleles - 1 + i) / i;
    return std::min(genotypes - 1, std::uint64_t{1} << 32);
  }

  void require(std::uint64_t total_values) const {
    if ((total_values * bits + 7) / 8 != n_value_bytes) throw CorruptRecord("its probabilities have the wrong length");
  }
};

std::optional<Untestable> BgenDosages::decode(const BgenRecord& record) {
  const std::size_t size = record.inflated_size;
  if (inflated_.size() < size + kPadding) inflated_.resize(size + kPadding);
  if (!header_.codec) {
    std::ranges::copy(record.stored, inflated_.begin());
  } else if (!decompress(*header_.codec, record.stored, {inflated_.data(), size})) {
    throw CorruptRecord("its genotype data do not inflate");
  }
  decoded_.resize(columns_.size(), record.alleles.size() - 1);
  all_diploid_ = true;
  if (header_.layout == 1) {
    decode_layout1();
    return std::nullopt;
  }

  const char* bytes = inflated_.data();
  const std::size_t n = header_.n_samples;
  if (size < 10 + n || load<std::uint32_t>(bytes) != n || load<std::uint16_t>(bytes + 4) != record.alleles.size()) {
    throw CorruptRecord("its genotype data are for other numbers of samples or alleles");
  }
  const auto* flags = reinterpret_cast<const std::uint8_t*>(bytes + 8);
  if (flags[n] > 1 || flags[n + 1] < 1 || flags[n + 1] > 32)
    throw CorruptRecord("its phase or bit depth is impossible");
  const Layout2 data{{flags, n}, record.alleles.size(), flags[n] == 1, flags[n + 1], bytes + 10 + n, size - 10 - n};

  std::uint8_t unusual = 0;
  for (const std::uint8_t flag : data.flags) unusual |= flag ^ 2;
  if ((unusual & kPloidyBits) != 0 || data.n_alleles != 2 || (data.bits != 8 && data.bits != 16))
    return decode_any(data);

  data.require(2 * n);
  if (data.bits == 8) {
    decode_diploid_biallelic<std::uint8_t, std::uint16_t>(data);
  } else {
    decode_diploid_biallelic<std::uint16_t, std::uint32_t>(data);
  }
  if ((unusual & kMissingFlag) != 0) {
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      if ((data.flags[columns_[k]] & kMissingFlag) != 0) decoded_.dosages[k] = kMissingDosage;
    }
  }
  return std::nullopt;
}

// The three probabilities need not sum to 1, and are all 0 for a missing call, which makes 0 / 0 its dosage.
void BgenDosages::decode_layout1() {
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const auto p = [&](std::size_t genotype) {
      return static_cast<float>(load<std::uint16_t>(&inflated_[std::size_t{6} * columns_[k] + 2 * genotype]));
    };
    decoded_.dosages[k] = (p(1) + 2 * p(ref_last_ ? 0 : 2)) / (p(0) + p(1) + p(2));
  }
}

// The first allele's copies are 2 p0 + p1 unphased and p0 + p1 phased. Gathering first lets the arithmetic vectorise.
template <class Value, class Pair>
void BgenDosages::decode_diploid_biallelic(const Layout2& data) {
  constexpr int kOne = std::numeric_limits<Value>::max();
  constexpr float kUnit = 1.0F / kOne;
  static_assert(kOne * kUnit == 1);
  gathered_.resize(columns_.size());
  std::ranges::transform(columns_, gathered_.begin(), [values = data.values](std::uint32_t column) {
    return load<Pair>(values + sizeof(Pair) * column);
  });
  const int unphased = data.phased ? 0 : -1;
  const auto first_allele = [unphased](std::uint32_t pair) {
    const auto p0 = static_cast<int>(pair & kOne);
    return p0 + (p0 & unphased) + static_cast<int>(pair >> 8 * sizeof(Value));
  };
  const float sign = ref_last_ ? 1 : -1;
  const float base = ref_last_ ? 0 : 2 * kOne;
  std::ranges::transform(gathered_, decoded_.dosages.begin(), [=](std::uint32_t pair) {
    return (base + sign * static_cast<float>(first_allele(pair))) * kUnit;
  });
}

std::optional<Untestable> BgenDosages::decode_any(const Layout2& data) {
  all_diploid_ = false;
  first_values_.resize(data.flags.size());
  const std::uint64_t usual[] = {0, data.n_values(1), data.n_values(2)};
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < data.flags.size(); ++i) {
    first_values_[i] = total;
    const unsigned ploidy = data.flags[i] & kPloidyBits;
    total += ploidy <= 2 ? usual[ploidy] : data.n_values(ploidy);
  }
  data.require(total);

  copies_.resize(data.n_alleles);
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const std::uint8_t flag = data.flags[columns_[k]];
    const unsigned ploidy = (flag & kMissingFlag) != 0 ? 0 : flag & kPloidyBits;
    if (ploidy > 2) return Untestable::polyploid;
    decoded_.ploidy[k] = static_cast<std::uint8_t>(ploidy);
    if (ploidy > 0) count_copies(data, first_values_[columns_[k]], ploidy);
    for (std::size_t allele = 0; allele + 1 < data.n_alleles; ++allele) {
      const auto copies = static_cast<double>(copies_[ref_last_ ? allele : allele + 1]);
      decoded_.of(allele)[k] =
          ploidy == 0 ? kMissingDosage : static_cast<float>(2 * copies / static_cast<double>(ploidy * data.one()));
    }
  }
  return std::nullopt;
}

// Expected copies of each allele in one sample, in units of 1 / one(). The last probability of a set is not stored.
void BgenDosages::count_copies(const Layout2& data, std::uint64_t first_value, unsigned ploidy) {
  const std::size_t last = data.n_alleles - 1;
  std::ranges::fill(copies_, 0);
  std::uint64_t index = first_value;
  if (data.phased || ploidy == 1) {
    for (unsigned haplotype = 0; haplotype < ploidy; ++haplotype) {
      for (std::size_t allele = 0; allele < last; ++allele) copies_[allele] += data.value(index++);
    }
  } else {
    for (std::size_t second = 0; second <= last; ++second) {
      for (std::size_t first = 0; first <= second && first < last; ++first) {
        const std::int64_t probability = data.value(index++);
        copies_[first] += probability;
        copies_[second] += probability;
      }
    }
  }
  copies_[last] = ploidy * data.one();
  for (std::size_t allele = 0; allele < last; ++allele) copies_[last] -= copies_[allele];
}

}  // namespace composcan::io
