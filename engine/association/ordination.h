#pragma once

#include <optional>

#include "draw/canvas.h"
#include "stats/design.h"

namespace composcan::engine {

// The samples' first two principal coordinates, coloured by the variable if there is one.
[[nodiscard]] draw::Figure ordination_figure(const Matrix& distances, const std::optional<stats::Covariate>& variable);

}  // namespace composcan::engine
