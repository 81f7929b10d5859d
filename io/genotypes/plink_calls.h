#pragma once

#include "io/genotypes/pgen_index.h"
#include "io/genotypes/pgen_record.h"

namespace composcan::io {

// One thread's calls from a .bed or a .pgen. It reads only the records that it is asked for, and a little ahead.
class PlinkCalls {
 public:
  // The file, the index and the columns must outlive it.
  PlinkCalls(const InputFile& file, const PgenIndex& index, std::size_t n_samples,
             std::span<const std::uint32_t> columns)
      : file_(file), index_(index), n_samples_(n_samples), columns_(columns) {}

  // Throws CorruptRecord.
  [[nodiscard]] std::optional<Untestable> decode(std::uint64_t variant, std::size_t n_alternates);
  // Of that variant: its hard calls if they are all that it has, and one ALT allele's dosages.
  [[nodiscard]] std::optional<HardCalls> packed() const;
  [[nodiscard]] Calls calls(std::size_t alternate);

 private:
  enum class Held : std::uint8_t { codes, alleles, dosages };

  [[nodiscard]] PgenRecord record_of(std::uint64_t variant);
  void load_base(std::uint64_t variant);
  void unpack_all();

  const InputFile& file_;
  const PgenIndex& index_;
  std::size_t n_samples_;
  std::span<const std::uint32_t> columns_;

  std::optional<std::uint64_t> block_;
  std::vector<PgenIndex::Entry> entries_;
  std::vector<char> window_;
  std::uint64_t window_start_ = 0;
  std::uint64_t window_end_ = 0;

  std::optional<std::uint64_t> base_variant_;
  PgenRecord::Codes base_;
  PgenRecord::Codes patched_;
  const PgenRecord::Codes* codes_ = &base_;
  Held held_ = Held::codes;
  std::vector<std::array<std::uint8_t, 2>> alleles_;
  std::vector<float> all_dosages_;
  std::vector<float> dosages_;
};

}  // namespace composcan::io
