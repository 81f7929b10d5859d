#pragma once

// Reads chosen variants' dosages again, outside the scan itself.

#include <functional>
#include <optional>

#include "engine/variants/variant_list.h"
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

// "7:1-5000000", "7:12345" or "7"; nothing for other text.
[[nodiscard]] std::optional<io::Region> parse_region(std::string_view text, const io::Karyotype& karyotype);

}  // namespace composcan::engine
