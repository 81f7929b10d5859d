#pragma once

// Reads chosen variants' dosages again, outside the scan itself.

#include <functional>
#include <optional>

#include "io/genotypes/genotype_file.h"
#include "stats/matrix.h"
#include "support/pipeline.h"

namespace composcan::engine {

// `take` runs on any thread and may change the calls; what it returns runs in the file's order.
struct VariantVisitor {
  std::function<bool(const io::Variant&)> wants;
  std::function<InOrder(const io::Variant&, const io::Calls&)> take;
  std::function<bool()> has_enough = [] { return false; };  // asked between blocks, to stop early
};

void visit_variants(const io::GenotypeSource& source, const std::vector<io::SampleId>& samples,
                    const std::vector<io::Region>& regions, const VariantVisitor& visitor);

[[nodiscard]] Vector with_mean_for_missing(std::span<const float> dosages);

// "7:1-5000000", "7:12345" or "7"; nothing for other text.
[[nodiscard]] std::optional<io::Region> parse_region(std::string_view text, const io::Karyotype& karyotype);

// A variant as a user names it: by its ID, chrom:pos or chrom_pos_ref_alt.
class VariantName {
 public:
  VariantName(const std::string& typed, const io::Karyotype& karyotype);

  [[nodiscard]] const std::string& text() const { return text_; }
  // If the name starts with what could be a chromosome and a position.
  [[nodiscard]] const std::optional<io::Region>& place() const { return place_; }
  [[nodiscard]] bool is(const io::Variant& variant) const;

 private:
  std::string text_;
  std::optional<io::Region> place_;
  std::string alleles_;  // what follows the position, as "_ref_alt"
};

}  // namespace composcan::engine
