#pragma once

#include <filesystem>
#include <functional>

#include "io/digest.h"
#include "stats/matrix.h"
#include "support/log.h"

namespace composcan::engine {

// Keeps costly parts of a scan's set-up in a folder, under names that come from a digest of their inputs. A file that
// is damaged or from another version is computed again. Without a folder, everything is computed.
class SetupCache {
 public:
  SetupCache() = default;

  // The log must outlive it.
  SetupCache(std::filesystem::path folder, io::Digest inputs, Log& log)
      : folder_(std::move(folder)), inputs_(inputs), log_(&log) {}

  [[nodiscard]] std::string bytes(const std::string& name, const std::function<std::string()>& compute) const;
  [[nodiscard]] Matrix matrix(const std::string& name, const std::function<Matrix()>& compute) const;

 private:
  std::filesystem::path folder_;
  io::Digest inputs_;
  Log* log_ = nullptr;
};

// The cache has a row for each sample, and results are made to be shared.
void refuse_cache_among_results(const std::filesystem::path& cache, const std::filesystem::path& results);

}  // namespace composcan::engine
