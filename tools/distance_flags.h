#pragma once

#include "engine/composition/distance_input.h"
#include "tools/flags.h"

namespace composcan::tools {

inline constexpr const char* kMetricHelp =
    "gunifrac[:ALPHA], unifrac, weighted-unifrac, euclidean, correlation, aitchison or bray-curtis, each with "
    "+knn:K:SIGMA if wanted; or nine (default: gunifrac with a tree, else aitchison)";

// Returns --composition itself.
Flag add_composition_flags(Flags& flags, engine::CompositionOptions& options);

void add_id_flags(Flags& flags, engine::IdOptions& options, const std::string& whose_names);

// A composition with its metrics, or matrices in files.
class DistanceFlags {
 public:
  void declare(Flags& flags);
  [[nodiscard]] engine::DistanceOptions options() const;

 private:
  engine::DistanceOptions options_;
  std::vector<std::string> files_;
};

}  // namespace composcan::tools
