#include "io/sample_id.h"

#include <algorithm>

#include "io/text.h"

namespace composcan::io {

std::string SampleId::label() const {
  return family.empty() || family == individual ? individual : family + "_" + individual;
}

std::string SampleId::joined() const {
  return family.empty() ? individual.substr(individual.starts_with("0_") ? 2 : 0) : family + '_' + individual;
}

bool has_families(const std::vector<SampleId>& ids) {
  return std::ranges::any_of(ids, [](const SampleId& id) { return !id.family.empty(); });
}

Sex parse_sex(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "1" || word == "m" || word == "male") return Sex::male;
  if (word == "2" || word == "f" || word == "female") return Sex::female;
  return Sex::unknown;
}

}  // namespace composcan::io
