#pragma once

#include "engine/composition/composition.h"

namespace composcan::engine {

// One metric's matrix between all samples of a composition, in the table's order.
void write_distances(const CompositionOptions& options, const IdOptions& ids, const std::string& metric,
                     const std::filesystem::path& out, Log& log);

}  // namespace composcan::engine
