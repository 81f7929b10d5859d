#include "io/genotypes/plink.h"
#include "io/limits.h"

namespace composcan::io {
namespace {

using FourDosages = std::array<float, 4>;

// The dosages of the four samples in a byte.
constexpr std::array<FourDosages, 256> dosages_of_bytes(FourDosages of_code) {
  std::array<FourDosages, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t i = 0; i < 4; ++i) table[byte][i] = of_code[byte >> 2 * i & 3];
  }
  return table;
}

constexpr FourDosages kBedCodes{2, kMissingDosage, 1, 0};
constexpr FourDosages kPgenCodes{0, 1, 2, kMissingDosage};
constexpr auto kBedBytes = dosages_of_bytes(kBedCodes);
constexpr auto kPgenBytes = dosages_of_bytes(kPgenCodes);

}  // namespace

// The window doubles while records are asked for one after another.
PgenRecord PlinkCalls::record_of(std::uint64_t variant) {
  constexpr std::uint64_t kLargestWindow = 1 << 17;
  const auto [offset, length, type] = entries_[variant % PgenIndex::kBlock];
  if (length > kLongestRecord || offset > file_.size() || length > file_.size() - offset)
    throw CorruptRecord("its record has an impossible length or place");
  if (offset < window_start_ || offset + length > window_end_) {
    const bool follows = offset >= window_start_ && offset <= window_end_;
    const std::uint64_t ahead = follows ? std::min(2 * (window_end_ - window_start_), kLargestWindow) : 0;
    const std::uint64_t size = std::min(std::max<std::uint64_t>(length, ahead), file_.size() - offset);
    window_.resize(std::max(window_.size(), size));
    file_.read(offset, size, window_.data());
    window_start_ = offset;
    window_end_ = offset + size;
  }
  return {{window_.data() + (offset - window_start_), length}, type, n_samples_};
}

void PlinkCalls::load_base(std::uint64_t variant) {
  for (; PgenRecord::needs_base(entries_[variant % PgenIndex::kBlock].type); --variant) {
    if (variant % PgenIndex::kBlock == 0) throw CorruptRecord("it refers to a record before the first of its block");
  }
  if (std::exchange(base_variant_, variant) != variant) record_of(variant).read_calls(base_);
}

std::optional<Untestable> PlinkCalls::decode(std::uint64_t variant, std::size_t n_alternates) {
  if (const std::uint64_t block = variant / PgenIndex::kBlock; std::exchange(block_, block) != block)
    entries_ = index_.block(block);
  const std::uint8_t type = entries_[variant % PgenIndex::kBlock].type;
  const bool multiallelic = n_alternates > 1 || PgenRecord::has_further_alleles(type);
  // The format has yet to define how a dosage is shared among several ALT alleles.
  if (multiallelic && PgenRecord::has_dosages(type)) return Untestable::ds_count;
  if (multiallelic && index_.is_bed()) throw CorruptRecord("it has several ALT alleles, which a .bed cannot hold");
  PgenRecord::Codes& codes = PgenRecord::needs_base(type) ? patched_ : base_;
  if (&codes == &base_) {
    base_variant_ = variant;
  } else {
    load_base(variant);
    patched_ = base_;
  }
  codes_ = &codes;
  PgenRecord record = record_of(variant);
  record.read_calls(codes);
  held_ = multiallelic ? Held::alleles : PgenRecord::has_dosages(type) ? Held::dosages : Held::codes;
  if (held_ == Held::alleles) record.read_alleles(codes, n_alternates, alleles_);
  if (held_ == Held::dosages) {
    unpack_all();
    record.read_dosages(codes, all_dosages_);
  }
  return std::nullopt;
}

std::optional<HardCalls> PlinkCalls::packed() const {
  if (held_ != Held::codes) return std::nullopt;
  return HardCalls{std::span(*codes_).first((n_samples_ + 3) / 4), index_.is_bed() ? kBedCodes : kPgenCodes};
}

void PlinkCalls::unpack_all() {
  const auto& table = index_.is_bed() ? kBedBytes : kPgenBytes;
  all_dosages_.resize(4 * codes_->size());
  float* out = all_dosages_.data();
  for (const std::uint8_t byte : *codes_) out = std::ranges::copy(table[byte], out).out;
}

Calls PlinkCalls::calls(std::size_t alternate) {
  // Looking up each sample's code costs more than unpacking them all, until those would not fit in the cache.
  constexpr std::size_t kMostUnpacked = 50'000;
  dosages_.resize(columns_.size());
  const auto gather = [&](auto dosage_of) {
    std::ranges::transform(columns_, dosages_.begin(), dosage_of);
    return Calls{dosages_};
  };
  const std::span<const std::uint8_t> codes = *codes_;
  if (held_ == Held::alleles) {
    return gather([&](std::uint32_t column) {
      return code_at(codes, column) == 3 ? kMissingDosage
                                         : static_cast<float>(std::ranges::count(alleles_[column], alternate + 1));
    });
  }
  if (held_ == Held::codes && (columns_.size() < codes.size() || n_samples_ > kMostUnpacked)) {
    return gather([&table = index_.is_bed() ? kBedBytes : kPgenBytes, codes](std::uint32_t column) {
      return table[codes[column / 4]][column % 4];
    });
  }
  if (held_ == Held::codes) unpack_all();
  return gather([all = all_dosages_.data()](std::uint32_t column) { return all[column]; });
}

}  // namespace composcan::io
