#include "engine/samples/groups.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "draw/canvas.h"

namespace composcan::engine {
namespace {

SampleGroups by_category(const stats::Covariate& variable, const std::vector<Index>& samples) {
  std::vector<std::vector<Index>> members(variable.levels.size());
  for (const Index i : samples) members[static_cast<std::size_t>(variable.values[i])].push_back(i);
  std::vector<std::size_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t level) { return members[level].empty(); });
  if (order.size() > draw::kCategoryColours.size())
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t level) { return members[level].size(); });
  SampleGroups groups;
  for (const std::size_t level : order) {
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

SampleGroups by_quantile(const Vector& values, std::vector<Index> samples, int n_parts) {
  const auto value_of = [&](Index i) { return values[i]; };
  std::ranges::stable_sort(samples, {}, value_of);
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
  std::vector<Index> samples;
  for (Index i = 0; i < variable.values.size(); ++i) {
    if (!std::isnan(variable.values[i])) samples.push_back(i);
  }
  return variable.categorical() ? by_category(variable, samples) : by_quantile(variable.values, samples, n_parts);
}

}  // namespace composcan::engine
