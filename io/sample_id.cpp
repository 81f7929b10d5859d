#include "io/sample_id.h"

#include "io/text.h"

namespace composcan::io {

std::string SampleId::label() const {
  return family.empty() || family == individual ? individual : family + "_" + individual;
}

Sex parse_sex(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "1" || word == "m" || word == "male") return Sex::male;
  if (word == "2" || word == "f" || word == "female") return Sex::female;
  return Sex::unknown;
}

}  // namespace composcan::io
