#pragma once

#include "engine/scan/job.h"

namespace composcan::engine {

// Runs the jobs that several runs have on one file. Those that start at the same place share its decoding, so a record
// that is invalid for a sample of one run is skipped in all. The file is opened unless it is given.
void scan_file(const std::vector<Job*>& jobs, const io::GenotypeSource& source, io::Selection selection,
               std::unique_ptr<io::GenotypeFile> file);

}  // namespace composcan::engine
