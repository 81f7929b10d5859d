#pragma once

#include "io/genotypes/genotype_file.h"
#include "stats/kinship/panel.h"

namespace composcan::engine {

inline constexpr Index kCheckPanelSize = 5000;
inline constexpr Index kModelPanelSize = 50'000;
inline constexpr std::size_t kFewestChromosomes = 3;

// Up to `most` autosomal variants that pass the default filters, evenly spaced over the files. Pipes add nothing.
[[nodiscard]] stats::Panel read_panel(const std::vector<io::GenotypeSource>& sources,
                                      const std::vector<io::SampleId>& samples, Index most);

}  // namespace composcan::engine
