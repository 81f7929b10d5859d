#pragma once

#include "io/genotypes/genotype_file.h"
#include "stats/kinship/panel.h"
#include "stats/sample_sizes.h"

namespace composcan::engine {

// Autosomal variants that pass the default filters, evenly spaced over the files. Pipes add nothing. Unplaced variants
// are taken only if there are no others. Throws if memory does not allow it.
[[nodiscard]] stats::Panel read_panel(const std::vector<io::GenotypeSource>& sources,
                                      const std::vector<io::SampleId>& samples, stats::PanelSize size);

}  // namespace composcan::engine
