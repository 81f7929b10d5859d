#pragma once

#include "engine/scan/scan.h"
#include "engine/setup/setting_lists.h"
#include "tools/genotype_flags.h"

namespace composcan::tools {

// The flags of a scan, which are also the keys of a study file.
struct GwasFlags {
  GenotypeFlags genotypes;

  engine::ScanSettings settings;
  std::vector<std::string> chromosomes;
  std::vector<std::string> ranges;
  std::string shard;

  std::vector<std::filesystem::path> kinship_from;
  std::filesystem::path out;
  bool overwrite = false;

  void declare(Flags& flags, bool of_survival = false);
  [[nodiscard]] engine::ScanOptions options() const;
};

}  // namespace composcan::tools
