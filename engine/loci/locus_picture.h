#pragma once

#include "draw/locus_figure.h"
#include "engine/loci/lineage_effects.h"
#include "engine/rows/top_rows.h"

namespace composcan::engine {

// Chooses the lineages that the figure has room for.
[[nodiscard]] draw::Figure locus_picture(draw::Region region, const TopVariant& lead,
                                         const std::vector<LineageEffect>& effects);

}  // namespace composcan::engine
