#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace composcan::io {

inline constexpr std::string_view kChromosomeX = "23";

// The name as in GWAS-SSF: no "chr", no leading zero, X = 23, Y = 24, MT = 25. X's pseudo-autosomal parts (XY, PAR1,
// PAR2) are X. Other contigs keep their names. The result points into `name` or at a constant.
[[nodiscard]] std::string_view standard_chromosome(std::string_view name);

// "XY" and "MT" for PLINK's 25 and 26, with or without "chr". Any other name stays.
[[nodiscard]] std::string_view from_plink_code(std::string_view name);

[[nodiscard]] bool names_pseudo_autosomal_part(std::string_view name);

// Of a standard name: all but X, Y, MT, PLINK's 26 and the unplaced 0.
[[nodiscard]] bool is_autosome(std::string_view name);

// Order of standard names: numbers by value, then the other contigs alphabetically.
[[nodiscard]] bool chromosome_before(std::string_view a, std::string_view b);

// Standard names, in order, from items such as "7", "chrX" and "1-22".
[[nodiscard]] std::vector<std::string> expand_chromosomes(const std::vector<std::string>& items);

// The reverse, for messages: "1-6, 8, 23".
[[nodiscard]] std::string abbreviate_chromosomes(const std::vector<std::string>& ordered_names);

}  // namespace composcan::io
