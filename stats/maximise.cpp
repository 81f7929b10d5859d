#include "stats/maximise.h"

#include <algorithm>
#include <cstdint>

#include <boost/math/tools/minima.hpp>

namespace composcan::stats {

double refine_maximum(const std::vector<double>& grid, const std::vector<double>& values, int bits,
                      const std::function<double(double)>& f) {
  const auto best = static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
  std::uintmax_t most_steps = 60;
  const auto [x, lowest] =
      boost::math::tools::brent_find_minima([&](double at) { return -f(at); }, grid[std::max<std::size_t>(best, 1) - 1],
                                            grid[std::min(best + 1, grid.size() - 1)], bits, most_steps);
  return -lowest > values[best] ? x : grid[best];
}

}  // namespace composcan::stats
