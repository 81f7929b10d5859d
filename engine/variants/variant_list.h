#pragma once

#include <filesystem>
#include <string>
#include <unordered_set>

#include "io/digest.h"
#include "io/genotypes/genotype_file.h"

namespace composcan::engine {

// The file's ID, or chrom_pos_ref_alt.
[[nodiscard]] std::string variant_id(const io::Variant& variant);

// The variants that a user names in a file.
class VariantList {
 public:
  // Without a path, the list is empty.
  explicit VariantList(const std::filesystem::path& path);

  [[nodiscard]] bool contains(const io::Variant& variant) const;
  void add_to(io::Digest& digest) const;

 private:
  std::unordered_set<std::string> ids_;
};

}  // namespace composcan::engine
