#pragma once

#include "io/results/manifest.h"

namespace composcan::io {

// A digest of the files' contents, then a space and one of their times of change. Empty for a pipe.
[[nodiscard]] std::string genotype_fingerprint(const GenotypeSource& source);

// A fingerprint without its times of change, which copying a file alters.
[[nodiscard]] inline std::string content_part(const std::string& fingerprint) {
  return fingerprint.substr(0, fingerprint.find(' '));
}

// With paths that hold from any folder. A pipe becomes "-".
[[nodiscard]] std::vector<GenotypeSource> absolute_sources(std::vector<GenotypeSource> sources);

// All of the job's record but its name.
[[nodiscard]] JobRecord describe_job(const GenotypeSource& source, const Selection& selection,
                                     const std::string& run_id);

}  // namespace composcan::io
