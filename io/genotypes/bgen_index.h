#pragma once

#include <optional>

#include "io/genotypes/spans.h"
#include "io/input_file.h"

namespace composcan::io {

// The bgenix index beside a BGEN file. Each gives nothing if it is absent, unreadable or made for another file.

// For each region, the bytes from its first variant in the file to the end of its last.
[[nodiscard]] std::optional<std::vector<Span>> bgen_region_spans(const InputFile& bgen,
                                                                 const std::vector<Region>& regions,
                                                                 const Karyotype& karyotype);

[[nodiscard]] std::optional<std::vector<std::string>> bgen_chromosomes(const InputFile& bgen);

// The start of the first variant at or after a byte.
[[nodiscard]] std::optional<Cursor> bgen_variant_from(const InputFile& bgen, std::uint64_t byte);

}  // namespace composcan::io
