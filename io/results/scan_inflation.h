#pragma once

#include "io/results/manifest.h"
#include "support/log.h"

namespace composcan::io {

// For a run whose jobs could not check for relatives: throws if small p-values abound in most of the genome.
void refuse_inflated_scan(const std::vector<ShardRecord>& shards, const std::string& run_name, Log& log);

}  // namespace composcan::io
