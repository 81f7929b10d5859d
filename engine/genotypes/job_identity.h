#pragma once

#include "io/results/manifest.h"

namespace composcan::engine {

// A digest of the files' contents, then a space and one of their times of change. Empty for a pipe.
[[nodiscard]] std::string genotype_fingerprint(const io::GenotypeSource& source,
                                               int format_version = io::kRunFormatVersion);

// With paths that hold from any folder. A pipe becomes "-".
[[nodiscard]] std::vector<io::GenotypeSource> absolute_sources(std::vector<io::GenotypeSource> sources);

// All of the job's record but its name.
[[nodiscard]] io::JobRecord describe_job(const io::GenotypeSource& source, const io::Selection& selection,
                                         const std::string& run_id);

}  // namespace composcan::engine
