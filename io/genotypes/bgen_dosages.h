#pragma once

#include <optional>

#include "io/genotypes/bgen_layout.h"
#include "io/genotypes/formats.h"

namespace composcan::io {

// Turns a BGEN variant's probabilities into the dosages of the chosen samples.
class BgenDosages {
 public:
  BgenDosages(const BgenHeader& header, std::span<const std::uint32_t> columns, bool ref_last)
      : header_(header), columns_(columns), ref_last_(ref_last) {}

  // Returns the reason if the variant has no usable dosages. Throws CorruptRecord.
  [[nodiscard]] std::optional<Untestable> decode(const BgenRecord& record);

  // Of the k-th allele other than the reference, which is the first or the last.
  [[nodiscard]] Calls calls(std::size_t k) {
    return {decoded_.of(k), all_diploid_ ? std::span<const std::uint8_t>() : decoded_.ploidy};
  }

 private:
  struct Layout2;

  void decode_layout1();
  template <class Value, class Pair>
  void decode_diploid_biallelic(const Layout2& data);
  [[nodiscard]] std::optional<Untestable> decode_any(const Layout2& data);
  void count_copies(const Layout2& data, std::uint64_t first_value, unsigned ploidy);

  const BgenHeader& header_;
  std::span<const std::uint32_t> columns_;
  bool ref_last_;
  bool all_diploid_ = true;
  std::vector<char> inflated_;
  std::vector<std::uint32_t> gathered_;
  std::vector<std::uint64_t> first_values_;
  std::vector<std::int64_t> copies_;
  AlleleDosages decoded_;
};

}  // namespace composcan::io
