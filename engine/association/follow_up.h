#pragma once

#include "draw/canvas.h"
#include "engine/association/association.h"

namespace composcan::engine {

struct RankedTypes {
  std::string table;
  draw::Figure figure;
};

// Which cell types carry a CODAK association, by the follow-up that the options name.
[[nodiscard]] RankedTypes rank_cell_types(const AssociationOptions& options, const Composition& composition,
                                          const Metric& metric, const stats::TestDesign& design, Log& log);

}  // namespace composcan::engine
