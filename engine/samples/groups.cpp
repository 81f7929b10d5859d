#include "engine/samples/groups.h"

#include <algorithm>

#include <fmt/core.h>

#include "draw/canvas.h"

namespace composcan::engine {
namespace {

SampleGroups by_category(const stats::Covariate& variable) {
  std::vector<std::vector<Index>> members(variable.levels.size());
  for (Index i = 0; i < variable.values.size(); ++i) {
    if (!std::isnan(variable.values[i])) members[static_cast<std::size_t>(variable.values[i])].push_back(i);
  }
  Vector sizes(std::ssize(members));
  for (Index level = 0; level < sizes.size(); ++level) sizes[level] = static_cast<double>(members[level].size());
  std::vector<Index> order = indices_where(sizes.size(), [&](Index level) { return sizes[level] > 0; });
  if (order.size() > draw::kCategoryColours.size()) order = sorted_by_key(order, -sizes);
  SampleGroups groups;
  for (const Index level : order) {
    if (groups.names.size() < draw::kCategoryColours.size()) {
      groups.names.push_back(variable.levels[level]);
      groups.members.emplace_back();
    } else {
      groups.names.back() = "all others";
    }
    std::ranges::copy(members[level], std::back_inserter(groups.members.back()));
  }
  return groups;
}

SampleGroups by_quantile(const Vector& values, int n_parts) {
  const auto value_of = [&](Index i) { return values[i]; };
  std::vector<Index> samples = ascending_order(values);
  SampleGroups groups{.ordered = true};
  auto begin = samples.begin();
  for (int part = 1; begin != samples.end(); ++part) {
    // Tied values stay together, on the side of the cut that leaves the groups more even.
    const auto cut = std::max(samples.begin() + (std::ssize(samples) * part + n_parts - 1) / n_parts, begin + 1);
    const auto [first_tied, after_tied] = std::ranges::equal_range(samples, values[cut[-1]], {}, value_of);
    const auto end =
        part < n_parts && first_tied > begin && cut - first_tied < after_tied - cut ? first_tied : after_tied;
    const double low = values[*begin];
    const double high = values[end[-1]];
    groups.names.push_back(low == high ? fmt::format("{:.3g}", low) : fmt::format("{:.3g} to {:.3g}", low, high));
    groups.members.emplace_back(begin, end);
    begin = end;
  }
  return groups;
}

}  // namespace

SampleGroups groups_of(const stats::Covariate& variable, int n_parts) {
  return variable.categorical() ? by_category(variable) : by_quantile(variable.values, n_parts);
}

}  // namespace composcan::engine
