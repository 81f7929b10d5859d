#pragma once

// Taxa whose lineages are spelt out, as in k__Bacteria|p__Firmicutes or "Bacteria; Firmicutes".

#include <array>

#include "io/compositions/composition_file.h"

namespace composcan::io {

inline constexpr std::array<std::string_view, 8> kRanks{"kingdom", "phylum", "class",   "order",
                                                        "family",  "genus",  "species", "strain"};

// A table that lists clades beside their own descendants, as MetaPhlAn's does, would count each organism again. This
// leaves it the clades of one rank, which is the lowest if none is named. Any other table stays as it is.
void keep_one_rank(CompositionFile& composition, const CompositionChoices& choices, Log& log);

// The same for a table that gives each clade's rank in a column, as Kraken does: "s__NAME" for the clades that are
// kept, and "" for the others. Nothing if the column names no ranks.
[[nodiscard]] std::vector<std::string> clades_of_one_rank(const std::vector<std::string_view>& names,
                                                          const std::vector<std::string_view>& ranks,
                                                          const std::string& wanted_rank);

// Sums the taxa that share a lineage down to the rank. One that ends above it joins "LINEAGE;unclassified".
void sum_to_rank(CompositionFile& composition, const std::string& rank);

// The name by which a tree may know the taxon: the last of its lineage, and for MetaPhlAn's t__SGB123 just 123.
// For a gate it is the last of its path.
[[nodiscard]] std::string_view tip_name(std::string_view lineage);

}  // namespace composcan::io
