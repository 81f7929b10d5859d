#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace composcan::io {

struct SampleId {
  std::string family;  // empty where the file has one name a sample
  std::string individual;

  // For messages and output: the family too, where it says something more.
  [[nodiscard]] std::string label() const;

  // FID_IID, as PLINK spells a sample in one word. Its 0_IID is plain IID.
  [[nodiscard]] std::string joined() const;
  auto operator<=>(const SampleId&) const = default;
};

// In PLINK's files, a family of 0 is none.
[[nodiscard]] inline SampleId plink_sample_id(std::string_view family, std::string_view individual) {
  return {std::string(family == "0" ? "" : family), std::string(individual)};
}

[[nodiscard]] bool has_families(const std::vector<SampleId>& ids);

enum class Sex : std::uint8_t { unknown, male, female };

// From "male", "M" or PLINK's 1, and "female", "F" or 2, in any letter case.
[[nodiscard]] Sex parse_sex(std::string_view text);

}  // namespace composcan::io
