#include <bit>

#include "io/bytes.h"
#include "io/genotypes/plink.h"

namespace composcan::io {
namespace {

constexpr std::uint8_t kEveryCodeIsOne = 0x55;

// The k-th value of a packed array, whose width divides 8.
unsigned value_at(std::string_view packed, std::size_t k, std::size_t width = 1) {
  return width == 0 ? 0 : static_cast<std::uint8_t>(packed[k * width / 8]) >> k * width % 8 & ((1U << width) - 1);
}

// Bits in a packed array for a choice among so many.
std::size_t width_for(std::size_t choices) {
  return choices == 1 ? 0 : std::bit_ceil<std::size_t>(std::bit_width(choices - 1));
}

// Four bits as four codes.
unsigned spread(unsigned bits) {
  bits = (bits | bits << 2) & 0x33;
  return (bits | bits << 1) & kEveryCodeIsOne;
}

}  // namespace

std::string_view PgenRecord::take(std::size_t count) {
  if (count > rest_.size()) throw CorruptRecord("its record ends too soon");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

inline std::size_t PgenRecord::take_varint() {
  std::size_t value = 0;
  for (unsigned shift = 0; shift < 32 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    value |= std::size_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  throw CorruptRecord("a number in its record does not end");
}

// In groups of 64, each with its first sample in full and the others as steps.
template <class Use>
void PgenRecord::read_difflist(bool with_codes, Use use) {
  constexpr std::size_t kGroup = 64;
  const std::size_t length = take_varint();
  if (length == 0) return;
  const std::size_t n_groups = (length + kGroup - 1) / kGroup;
  // plink2 takes the bytes that hold n itself, which at 256 and 65,536 is one more than the specification says.
  const std::size_t id_bytes = (std::bit_width(n_) + 7) / 8;
  const std::string_view firsts = take(n_groups * id_bytes + n_groups - 1);  // and the groups' sizes
  const std::string_view codes = take(with_codes ? (length + 3) / 4 : 0);
  for (std::size_t group = 0, least = 0; group < n_groups; ++group) {
    std::size_t first = 0;
    std::memcpy(&first, &firsts[group * id_bytes], id_bytes);
    for (std::size_t k = group * kGroup, sample = first, end = std::min(length, k + kGroup);; sample += take_varint()) {
      if (sample < least || sample >= n_) throw CorruptRecord("its list of samples is out of order or of range");
      use(sample, with_codes ? value_at(codes, k, 2) : 0);
      least = sample + 1;
      if (++k == end) break;
    }
  }
}

void PgenRecord::read_calls(Codes& codes) {
  enum Form : std::uint8_t { kPlain, kTwoCodes, kLikeBase, kLikeInvertedBase, kMostlyZero, kReserved };
  const unsigned form = type_ & 7;
  codes.resize((n_ + 7) / 8 * 2);
  std::uint8_t* out = codes.data();
  const std::size_t size = codes.size();
  if (form == kReserved) throw CorruptRecord("its record is of an unknown type");
  if (form == kPlain) {
    take((n_ + 3) / 4).copy(reinterpret_cast<char*>(out), size);
    return;
  }
  if (form == kTwoCodes) {
    const unsigned pair = value_at(take(1), 0, 8);  // the lower code, and the step to the higher
    const unsigned lower = (pair >> 2) * kEveryCodeIsOne;
    const char* bits = take(size / 2).data();
#pragma omp simd
    for (std::size_t i = 0; i < size / 2; ++i) {
      const auto byte = static_cast<std::uint8_t>(bits[i]);
      out[2 * i] = static_cast<std::uint8_t>(lower + spread(byte & 15) * (pair & 3));
      out[2 * i + 1] = static_cast<std::uint8_t>(lower + spread(byte >> 4) * (pair & 3));
    }
  }
  if (form >= kMostlyZero) std::ranges::fill(codes, static_cast<std::uint8_t>((form & 3) * kEveryCodeIsOne));
  read_difflist(true, [out](std::size_t sample, unsigned code) {
    const std::size_t shift = 2 * (sample % 4);
    out[sample / 4] = static_cast<std::uint8_t>((out[sample / 4] & ~(3U << shift)) | code << shift);
  });
  if (form != kLikeInvertedBase) return;
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) out[i] ^= static_cast<std::uint8_t>((~out[i] & kEveryCodeIsOne) << 1);
}

// Those with this code that have another ALT allele than the first.
std::vector<std::uint32_t> PgenRecord::read_patched_samples(const Codes& codes, unsigned code, unsigned format) {
  enum Format : std::uint8_t { kBits, kList, kEmpty = 15 };
  std::vector<std::uint32_t> samples;
  if (format == kList)
    read_difflist(false, [&](std::size_t sample, unsigned) { samples.push_back(static_cast<std::uint32_t>(sample)); });
  if (format == kList || format == kEmpty) return samples;
  if (format != kBits) throw CorruptRecord("its further alleles are in an unknown form");
  std::size_t count = 0;
  for (std::uint32_t sample = 0; sample < n_; ++sample) {
    if (code_at(codes, sample) != code) continue;
    if (count / 8 < rest_.size() && value_at(rest_, count) != 0) samples.push_back(sample);
    ++count;
  }
  static_cast<void>(take((count + 7) / 8));
  return samples;
}

void PgenRecord::read_alleles(const Codes& codes, std::size_t n_alternates,
                              std::vector<std::array<std::uint8_t, 2>>& alleles) {
  constexpr std::array<std::array<std::uint8_t, 2>, 4> kOfCode{{{0, 0}, {0, 1}, {1, 1}, {0, 0}}};
  alleles.resize(n_);
  for (std::size_t sample = 0; sample < n_; ++sample) alleles[sample] = kOfCode[code_at(codes, sample)];
  if (!has_further_alleles(type_)) return;
  const auto allele = [&](unsigned number) {
    if (number > n_alternates) throw CorruptRecord("it has more alleles than the .pvar names");
    return static_cast<std::uint8_t>(number);
  };
  static_cast<void>(allele(2));
  const std::string_view formats = take(1);
  std::vector<std::uint32_t> samples = read_patched_samples(codes, 1, value_at(formats, 0, 4));
  std::size_t width = width_for(n_alternates - 1);
  std::string_view values = take((samples.size() * width + 7) / 8);
  for (std::size_t k = 0; k < samples.size(); ++k) alleles[samples[k]] = {0, allele(2 + value_at(values, k, width))};

  samples = read_patched_samples(codes, 2, value_at(formats, 1, 4));
  width = width_for(n_alternates);
  const bool one_bit = n_alternates == 2;  // as the second allele can only be ALT2
  values = take((samples.size() * (one_bit ? 1 : 2 * width) + 7) / 8);
  for (std::size_t k = 0; k < samples.size(); ++k) {
    alleles[samples[k]] = {allele(1 + value_at(values, one_bit ? k : 2 * k, width)),
                           allele(one_bit ? 2 : 1 + value_at(values, 2 * k + 1, width))};
  }
}

// A first bit tells whether the bits after it, one for each heterozygous call, are the phases or say which have one.
void PgenRecord::skip_phases(const Codes& codes) {
  std::size_t n_heterozygous = 0;
  for (std::size_t sample = 0; sample < n_; ++sample) n_heterozygous += code_at(codes, sample) == 1 ? 1 : 0;
  const std::string_view bits = take(n_heterozygous / 8 + 1);
  if (value_at(bits, 0) == 0) return;
  std::size_t n_phased = 0;
  for (std::size_t k = 1; k <= n_heterozygous; ++k) n_phased += value_at(bits, k);
  static_cast<void>(take((n_phased + 7) / 8));
}

void PgenRecord::read_dosages(const Codes& codes, std::span<float> dosages) {
  enum Form : std::uint8_t { kListed = 0x20, kAll = 0x40, kMarked = 0x60 };
  if ((type_ & 0x10) != 0) skip_phases(codes);
  const auto dosage_at = [](const char* bytes) {
    const auto value = load<std::uint16_t>(bytes);
    return value == 0xFFFF ? kMissingDosage : static_cast<float>(value) * 0x1p-14F;
  };
  const auto take_dosage = [&](std::size_t sample) { dosages[sample] = dosage_at(take(2).data()); };
  if ((type_ & kMarked) == kAll) {
    const char* values = take(2 * n_).data();
#pragma omp simd
    for (std::size_t sample = 0; sample < n_; ++sample) dosages[sample] = dosage_at(values + 2 * sample);
  } else if ((type_ & kMarked) == kListed) {
    std::vector<std::size_t> samples;
    read_difflist(false, [&](std::size_t sample, unsigned) { samples.push_back(sample); });
    std::ranges::for_each(samples, take_dosage);
  } else {
    const std::string_view marks = take((n_ + 7) / 8);
    for (std::size_t first = 0; first < n_; first += 64) {
      std::uint64_t word = 0;
      marks.copy(reinterpret_cast<char*>(&word), sizeof word, first / 8);
      for (word &= ~std::uint64_t{0} >> (64 - std::min<std::size_t>(64, n_ - first)); word != 0; word &= word - 1)
        take_dosage(first + std::countr_zero(word));
    }
  }
}

}  // namespace composcan::io
