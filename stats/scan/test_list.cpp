#include <algorithm>

#include "stats/scan/variant_test.h"

namespace composcan::stats {

// Declares a test that a file in statistics/ defines, and lists it.
#define COMPOSCAN_TEST(kind)  \
  extern const TestKind kind; \
  kinds.push_back(&(kind))

const std::vector<const TestKind*>& test_kinds() {
  static const std::vector<const TestKind*> kAll = [] {
    std::vector<const TestKind*> kinds;
    COMPOSCAN_TEST(kPublished);
    COMPOSCAN_TEST(kDistance);
    COMPOSCAN_TEST(kKernel);
    COMPOSCAN_TEST(kInteraction);
    COMPOSCAN_TEST(kCellTypes);
    COMPOSCAN_TEST(kSpread);
    COMPOSCAN_TEST(kProfile);
    COMPOSCAN_TEST(kLineages);
    COMPOSCAN_TEST(kEffects);
    COMPOSCAN_TEST(kSurvival);
    return kinds;  // add new tests at the end: users' scripts count columns
  }();
  return kAll;
}

std::vector<const TestKind*> test_kinds(const std::vector<std::string>& names) {
  std::vector<const TestKind*> kinds = test_kinds();
  std::erase_if(kinds, [&](const TestKind* kind) { return std::ranges::count(names, kind->name) == 0; });
  return kinds;
}

bool TestKind::has_input(const Phenotypes& phenotypes) const {
  if (phenotypes.survival) return input == Input::outcomes;
  if (input == Input::each_distance) return !phenotypes.distances.sources().empty();
  return input == Input::composition ? phenotypes.lineages.n_tested > 0 : input == Input::composition_or_distances;
}

std::string without_spaces(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return name;
}

}  // namespace composcan::stats
