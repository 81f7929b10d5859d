#pragma once

#include "engine/setup/reopened_run.h"
#include "engine/variants/variant_index.h"

namespace composcan::engine {

// How many people are in both runs, whatever their IDs. `shared` are the variants of the first run's index that the
// second has too. Nothing if too few of them are spread over the genome to tell people apart.
[[nodiscard]] std::optional<std::size_t> count_shared_by_genotypes(const ReopenedRun& first, const ReopenedRun& second,
                                                                   const VariantIndex& index,
                                                                   std::span<const std::uint32_t> shared);

}  // namespace composcan::engine
