#include <algorithm>

#include "io/bytes.h"
#include "io/genotypes/plink.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::uint64_t kBedHeaderBytes = 3;
constexpr std::uint64_t kHeaderBytes = 12;

}  // namespace

PgenIndex::PgenIndex(const InputFile& file, std::uint64_t n_samples, std::uint64_t n_variants, bool must_be_bed)
    : file_(file), n_samples_(n_samples), n_variants_(n_variants) {
  const std::string start = file.read(0, std::min(file.size(), kBedHeaderBytes));
  if (start.size() == kBedHeaderBytes && start.starts_with("\x6c\x1b")) mode_ = static_cast<std::uint8_t>(start[2]);
  if (must_be_bed && !is_bed())
    throw Error("{}: this is not a variant-major PLINK .bed file. Write it again with plink --make-bed.", file.name());
  if (!is_bed()) read_header();
  const Entry last = n_variants == 0 ? Entry{is_bed() ? kBedHeaderBytes : file.size()} : block(n_blocks() - 1).back();
  const std::uint64_t expected = last.offset + last.length;
  if (file.size() == expected || (mode_ == kExtended && file.size() > expected)) return;
  throw Error(
      "{}: {} bytes, but {} variants in the {} and {} samples in the {} need {}. One of the three files is "
      "truncated or belongs to other data. Copy them again.",
      file.name(), file.size(), n_variants, must_be_bed ? ".bim" : ".pvar", n_samples, must_be_bed ? ".fam" : ".psam",
      expected);
}

void PgenIndex::read_header() {
  const bool known = (mode_ >= kCalls && mode_ <= kPhasedDosages) || mode_ == kVariable || mode_ == kExtended;
  const std::string header = known ? file_.read(0, kHeaderBytes) : "";
  if (known) layout_ = static_cast<std::uint8_t>(header.back());
  if (!known || (layout_ & 8) != 0)
    throw Error("{}: this is not a .pgen file that holds its own index. Write it again with plink2 --make-pgen.",
                file_.name());
  const auto n_variants = load<std::uint32_t>(&header[3]);
  const auto n_samples = load<std::uint32_t>(&header[7]);
  if (n_variants == n_variants_ && n_samples == n_samples_) return;
  throw Error(
      "{}: it has {} variants and {} samples, but the .pvar lists {} and the .psam {}. Give the files that came with "
      "it.",
      file_.name(), n_variants, n_samples, n_variants_, n_samples_);
}

std::vector<PgenIndex::Entry> PgenIndex::block(std::uint64_t number) const {
  std::vector<Entry> entries(std::min(kBlock, n_variants_ - number * kBlock));
  const bool flags_references = layout_ >> 6 == 3;  // with a bit for each variant
  if (mode_ < kVariable) {
    const std::uint64_t n_tracks = std::max<int>(mode_ - kCalls, 0);
    const auto length = static_cast<std::uint32_t>((n_samples_ + 3) / 4 + 2 * n_samples_ * n_tracks);
    const auto type = static_cast<std::uint8_t>(n_tracks > 0 ? 0x40 : 0);
    const std::uint64_t start =
        is_bed() ? kBedHeaderBytes : kHeaderBytes + (flags_references ? (n_variants_ + 7) / 8 : 0);
    for (std::uint64_t k = 0; k < entries.size(); ++k)
      entries[k] = {start + (number * kBlock + k) * length, length, type};
    return entries;
  }
  // After the blocks' offsets, each block has its types, lengths, counts of alleles and flags.
  const std::uint64_t type_bits = (layout_ & 4) != 0 ? 8 : 4;
  const std::uint64_t length_bytes = (layout_ & 3) + 1;
  const std::uint64_t bits = type_bits + 8 * (length_bytes + (layout_ >> 4 & 3)) + (flags_references ? 1 : 0);
  const std::uint64_t lengths_at = (entries.size() * type_bits + 7) / 8;
  const std::string body = file_.read(kHeaderBytes + 8 * n_blocks() + number * kBlock * bits / 8,
                                      lengths_at + entries.size() * length_bytes);
  auto offset = load<std::uint64_t>(file_.read(kHeaderBytes + 8 * number, 8).data());
  for (std::uint64_t k = 0; k < entries.size(); offset += entries[k++].length) {
    entries[k].offset = offset;
    entries[k].type = static_cast<std::uint8_t>(
        static_cast<std::uint8_t>(body[k * type_bits / 8]) >> k * type_bits % 8 & ((1 << type_bits) - 1));
    std::memcpy(&entries[k].length, &body[lengths_at + k * length_bytes], length_bytes);
  }
  return entries;
}

}  // namespace composcan::io
