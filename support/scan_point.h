#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace composcan {

inline constexpr double kGenomeWideSignificance = 7.30103;  // -log10(5e-8)

struct ScanPoint {
  std::uint32_t position;
  float significance;  // -log10 p
};

struct ChromosomePoints {
  std::string name;
  std::vector<ScanPoint> points;  // by position
};

}  // namespace composcan
