#pragma once

#include <filesystem>
#include <string>
#include <unordered_set>
#include <vector>

#include "engine/variants/matching.h"
#include "engine/variants/variant_ids.h"
#include "io/digest.h"

namespace composcan::engine {

// Variants as a user names them: by an ID, a list of IDs, chrom:pos or chrom:pos:ref:alt.
class VariantList {
 public:
  // The words of a file. Without a path, the list is empty.
  explicit VariantList(const std::filesystem::path& path, const io::Karyotype& karyotype = {});
  VariantList(const std::vector<std::string>& names, const io::Karyotype& karyotype);

  // Of the name that fits best. An ID fits exactly.
  [[nodiscard]] Fit fit(const io::Variant& variant, const Conventions& conventions = Conventions::alike()) const;
  [[nodiscard]] bool contains(const io::Variant& variant) const { return fit(variant) != Fit::none; }
  void add_to(io::Digest& digest) const { digest.add(std::to_string(checksum_)); }

 private:
  struct Place {
    std::string chromosome;
    VariantKey key;
  };

  [[nodiscard]] Fit fit_by_place(const io::Variant& variant, const Conventions& conventions) const;

  io::Karyotype karyotype_;
  std::unordered_set<std::string> ids_;
  std::vector<Place> places_;   // by position, whatever the chromosome
  std::uint64_t checksum_ = 0;  // of the distinct names, in any order
};

// One such name.
class VariantName : public VariantList {
 public:
  VariantName(const std::string& typed, const io::Karyotype& karyotype);

  [[nodiscard]] const std::string& text() const { return text_; }
  // Where the variant must lie, if the name starts with what could be a chromosome and a position.
  [[nodiscard]] const std::optional<io::Region>& region() const { return region_; }

 private:
  std::string text_;
  std::optional<io::Region> region_;
};

}  // namespace composcan::engine
