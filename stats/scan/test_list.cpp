#include <algorithm>

#include "stats/scan/variant_test.h"

namespace composcan::stats {

extern const TestKind kPublished, kDistance, kKernel, kInteraction, kCellTypes, kSpread, kProfile, kLineages, kEffects,
    kSurvival;

// Add new tests at the end: users' scripts count columns.
const std::vector<const TestKind*>& test_kinds() {
  static const std::vector<const TestKind*> kAll{&kPublished, &kDistance, &kKernel,   &kInteraction, &kCellTypes,
                                                 &kSpread,    &kProfile,  &kLineages, &kEffects,     &kSurvival};
  return kAll;
}

std::vector<const TestKind*> test_kinds(const std::vector<std::string>& names) {
  std::vector<const TestKind*> kinds = test_kinds();
  std::erase_if(kinds, [&](const TestKind* kind) { return std::ranges::count(names, kind->name) == 0; });
  return kinds;
}

std::string without_spaces(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return name;
}

}  // namespace composcan::stats
