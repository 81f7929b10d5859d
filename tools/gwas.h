#pragma once

#include "engine/scan/scan.h"
#include "tools/distance_flags.h"

namespace composcan::tools {

// The flags of a scan, which are also the keys of a study file.
struct GwasFlags {
  std::vector<std::filesystem::path> vcf;
  std::vector<std::filesystem::path> bgen;
  std::vector<std::filesystem::path> bfile;
  std::filesystem::path sample;
  bool ref_last = false;
  DistanceFlags distances;
  engine::ScanSettings settings;
  std::vector<std::string> chromosomes;
  std::vector<std::string> ranges;
  std::string shard;
  std::filesystem::path out;
  bool overwrite = false;

  void declare(Flags& flags);
  [[nodiscard]] engine::ScanOptions options() const;
};

}  // namespace composcan::tools
