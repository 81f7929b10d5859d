#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace composcan::io {

// What either version of BIOM holds, before any check.
struct BiomContents {
  std::vector<std::string> taxa;
  std::vector<std::string> samples;
  std::vector<std::string> taxonomy;  // of each taxon, joined by semicolons; or none
  // One entry in each for every value that is stored.
  std::vector<std::int64_t> taxon_of;
  std::vector<std::int64_t> sample_of;
  std::vector<double> values;
};

// From the bytes of a whole file. Throws if they cannot be read. `file` is for messages.
[[nodiscard]] BiomContents parse_hdf5_biom(std::string& bytes, const std::string& file);

}  // namespace composcan::io
