#pragma once

#include "engine/loci/clumps.h"
#include "engine/rows/p_value_track.h"
#include "stats/locus/conditional_tests.h"

namespace composcan::engine {

// A stretch of a chromosome whose variants are analysed together.
struct Locus {
  io::Region region;
  std::string chromosome_label;
  std::span<const ScanPoint> points;     // the scan's rows in it
  std::vector<const TopVariant*> leads;  // best first
};

// Each lead has a window that takes in its neighbours, and the leads that it is linked to. Windows that overlap are one
// locus. Both the leads and the loci come best first.
[[nodiscard]] std::vector<Locus> loci_of(const std::vector<TopVariant>& leads, const PValueTrack& scan,
                                         const ClumpOptions& options);

// The genotypes of a locus: of all its variants, or of the best ones if all would take too much memory. A variant's own
// statistics are never computed again, as the run may be of a release whose statistics differ.
struct HeldLocus {
  std::vector<io::Row> rows;
  std::vector<stats::HeldDosages> dosages;
  std::vector<Index> leads;  // where the locus's leads are
  std::vector<ScanPoint> not_held;
};

// Reads as many loci at once as fit in about a gigabyte, and calls use(places, held) with their places among `loci`.
void for_each_batch_of_loci(
    const std::vector<Locus>& loci, const ReopenedRun& run, io::Results& results,
    const std::function<void(const std::vector<std::size_t>&, const std::vector<HeldLocus>&)>& use);

}  // namespace composcan::engine
