#pragma once

#include "io/genotypes/genotype_file.h"
#include "stats/kinship/panel.h"
#include "stats/sample_sizes.h"

namespace composcan::engine {

inline constexpr Index kCheckPanelSize = 5000;
inline constexpr Index kModelPanelSize = 50'000;
inline constexpr Index kSparsePanelSize = 10'000;

// How much of a genome a panel shows.
enum class Reach : std::uint8_t {
  region,          // too little for any kinship
  few_variants,    // under 1,000, which are more likely candidates, with true effects, than a sample of the genome
  one_chromosome,  // which may be one job's share of a run
  genome
};
[[nodiscard]] Reach reach_of(const stats::Panel& panel);

// Up to `most` autosomal variants that pass the default filters, evenly spaced over the files. Pipes add nothing.
// Unplaced variants are taken only if there are no others.
[[nodiscard]] stats::Panel read_panel(const std::vector<io::GenotypeSource>& sources,
                                      const std::vector<io::SampleId>& samples, Index most, stats::Panel::Form form);
// The same with the size and form that a dense or a sparse kinship takes, if memory allows.
[[nodiscard]] stats::Panel read_model_panel(const std::vector<io::GenotypeSource>& sources,
                                            const std::vector<io::SampleId>& samples, bool sparse);

}  // namespace composcan::engine
