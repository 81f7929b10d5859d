#pragma once

// The parts of BGEN 1.1-1.3: its header, its variant blocks, their probabilities, and the bgenix index.

#include "io/compression.h"
#include "io/genotypes/formats.h"
#include "io/genotypes/spans.h"
#include "io/input_file.h"

namespace composcan::io {

struct BgenHeader {
  std::uint64_t first_variant = 0;  // its offset
  std::uint32_t n_variants = 0;
  std::uint32_t n_samples = 0;
  unsigned layout = 0;
  std::optional<Codec> codec;
  std::vector<SampleId> samples;  // empty if the file holds no IDs
};

[[nodiscard]] BgenHeader read_bgen_header(const InputFile& file);

struct BgenRecord {
  std::string_view id;
  std::string_view chromosome;
  std::uint32_t position = 0;
  std::vector<std::string_view> alleles;
  std::string_view stored;        // the genotype data, as compressed
  std::size_t inflated_size = 0;  // of that data
};

// Parses the variant block at the start of `bytes` and returns its size. A size beyond bytes.size() means that at
// least that many are needed, and leaves `record` unfinished. Throws CorruptRecord.
[[nodiscard]] std::size_t parse_bgen_record(std::string_view bytes, const BgenHeader& header, BgenRecord& record);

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

// The bgenix index beside a BGEN file. Each gives nothing if it is absent, unreadable or made for another file.

// For each region, the bytes from its first variant in the file to the end of its last.
[[nodiscard]] std::optional<std::vector<Span>> bgen_region_spans(const InputFile& bgen,
                                                                 const std::vector<Region>& regions,
                                                                 const Karyotype& karyotype);

[[nodiscard]] std::optional<std::vector<std::string>> bgen_chromosomes(const InputFile& bgen);

// The start of the first variant at or after a byte.
[[nodiscard]] std::optional<Cursor> bgen_variant_from(const InputFile& bgen, std::uint64_t byte);

}  // namespace composcan::io
