#pragma once

#include <functional>
#include <vector>

namespace composcan::stats {

// Brent's method between the neighbours of the best point of a grid, whose values so far are given.
[[nodiscard]] double refine_maximum(const std::vector<double>& grid, const std::vector<double>& values, int bits,
                                    const std::function<double(double)>& f);

}  // namespace composcan::stats
