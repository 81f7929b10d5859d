#pragma once

#include "engine/scan/job.h"

namespace composcan::engine {

// Runs the jobs that several runs have on one file, which is opened unless it is given. Jobs share its decoding if they
// start at the same place and have the same samples: whether a record is valid depends on whose calls are read.
void scan_file(const std::vector<Job*>& jobs, const io::GenotypeSource& source, io::Selection selection,
               std::unique_ptr<io::GenotypeFile> file);

}  // namespace composcan::engine
