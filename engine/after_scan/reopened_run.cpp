#include "engine/after_scan/reopened_run.h"

#include <algorithm>

#include "engine/scan/job_identity.h"
#include "support/error.h"

namespace composcan::engine {

ReopenedRun::ReopenedRun(const io::FinishedRun& run) {
  const std::string name = run.directory.path().string();
  for (io::JobRecord job : run.jobs) {
    if (job.run_id != run.run.id) continue;
    if (job.fingerprint.empty()) {
      throw Error(
          "{}: its genotypes came from a pipe, and cannot be read again. Scan a file, or the regions of interest.",
          name);
    }
    job.source = run.directory.locate(job.source);
    if (std::ranges::count(sources_, job.source.path, &io::GenotypeSource::path) > 0) continue;
    if (io::content_part(genotype_fingerprint(job.source)) != io::content_part(job.fingerprint)) {
      throw Error("{}: it has changed since the scan in {}. Rerun the job with {}.", job.source.path.string(), name,
                  job.flags());
    }
    sources_.push_back(job.source);
  }
  std::vector<io::GenotypeSource> panel = run.run.kinship.panel;
  for (io::GenotypeSource& source : panel) source = run.directory.locate(source);
  setup_.emplace(recorded_settings(run.run, run.directory), io::open_genotypes(sources_.at(0))->samples(),
                 sources_[0].path.string(), SetupFiles{sources_, panel}, &run.run.kinship, quiet_);
  if (setup_->identity(run.run) != run.run.id) {
    throw Error(
        "{}: the samples, tables or files for kinship that it was scanned with have changed since (run.json lists "
        "them). Restore "
        "them, or scan again with --overwrite.",
        name);
  }
}

}  // namespace composcan::engine
