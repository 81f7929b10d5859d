#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/genotypes/genotype_file.h"

namespace composcan::engine {

// The file's ID, or chrom_pos_ref_alt.
[[nodiscard]] std::string variant_id(const io::Variant& variant);

// Takes the next ID off a list such as "rs10;rs999" or "rs10,rs999". Empty at the end.
[[nodiscard]] std::string_view take_id(std::string_view& list);

// What an ID such as 7:12345, chr7:12345:A:G, 7_12345_A_G_b38 or 7-12345-A-G says. The views point into the ID.
struct SpelledVariant {
  std::string_view chromosome;  // as it is written
  std::uint32_t position = 0;
  std::string_view other_allele;  // both are empty if the ID has no alleles
  std::string_view effect_allele;
};
[[nodiscard]] std::optional<SpelledVariant> spelled_by(std::string_view id);

}  // namespace composcan::engine
