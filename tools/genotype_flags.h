#pragma once

#include "io/genotypes/genotype_file.h"
#include "tools/flags.h"

namespace composcan::tools {

class GenotypeFlags {
 public:
  void declare(Flags& flags);

  // Throws if none was given.
  [[nodiscard]] std::vector<io::GenotypeSource> sources() const;

  // Further files of the same people, whose format is told by their names.
  [[nodiscard]] std::vector<io::GenotypeSource> sources_by_name(const std::vector<std::filesystem::path>& paths) const;

  [[nodiscard]] io::Karyotype karyotype() const { return karyotype_; }

 private:
  std::vector<std::filesystem::path> vcf_;
  std::vector<std::filesystem::path> bgen_;
  std::vector<std::filesystem::path> bfile_;
  std::vector<std::filesystem::path> pfile_;
  std::filesystem::path sample_;
  bool ref_last_ = false;
  io::Karyotype karyotype_;
};

}  // namespace composcan::tools
