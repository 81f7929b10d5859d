#include "engine/association/ordination.h"

#include <fmt/core.h>

#include "draw/summary_figures.h"
#include "engine/samples/groups.h"
#include "stats/low_rank.h"

namespace composcan::engine {

draw::Figure ordination_figure(const Matrix& distances, const std::optional<stats::Covariate>& variable) {
  constexpr std::array kRising{draw::kBlue, draw::kSkyBlue, draw::kOrange, draw::kVermilion};
  const stats::PrincipalCoordinates coordinates = stats::principal_coordinates(distances);
  const stats::Covariate colouring = variable.value_or(stats::Covariate{"", Vector::Zero(distances.rows()), {}});
  const SampleGroups samples = groups_of(colouring, kRising.size());
  std::vector<draw::PointGroup> groups;
  for (std::size_t g = 0; g < samples.names.size(); ++g) {
    const std::size_t step = g * (kRising.size() - 1) / std::max<std::size_t>(samples.names.size() - 1, 1);
    groups.push_back({{samples.names[g], samples.ordered ? kRising.at(step) : draw::kCategoryColours.at(g)}, {}});
    for (const Index i : samples.members[g])
      groups.back().points.push_back({coordinates.points(i, 0), coordinates.points(i, 1)});
  }
  const auto title = [&](int axis) {
    return fmt::format("Coordinate {} ({:.0f}%)", axis + 1, 100 * coordinates.shares[axis]);
  };
  return draw::scatter_figure(std::move(groups), title(0), title(1), colouring.name);
}

}  // namespace composcan::engine
