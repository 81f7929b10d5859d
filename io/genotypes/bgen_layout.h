#pragma once

// The header and the variant blocks of BGEN 1.1-1.3.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/compression.h"
#include "io/input_file.h"
#include "io/sample_id.h"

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

}  // namespace composcan::io
