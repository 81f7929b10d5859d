#pragma once

#include "engine/rows/top_rows.h"
#include "engine/setup/reopened_run.h"

namespace composcan::engine {

struct ClumpOptions {
  double r2 = 0.5;
  double kb = 250;

  [[nodiscard]] std::uint32_t radius() const { return static_cast<std::uint32_t>(1000 * kb); }
};

// Of centred dosages; 0 if one of them is constant.
[[nodiscard]] double squared_correlation(const Vector& a, const Vector& b);

// Reads their genotypes again. Then, best first, each variant takes in its neighbours that are in LD with it.
[[nodiscard]] std::vector<TopVariant> clump(std::vector<TopVariant> variants, const ReopenedRun& run,
                                            const ClumpOptions& options);

}  // namespace composcan::engine
