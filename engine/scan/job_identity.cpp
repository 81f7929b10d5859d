#include "engine/scan/job_identity.h"

#include <algorithm>

#include "io/digest.h"
#include "io/input_file.h"

namespace composcan::engine {

namespace fs = std::filesystem;

std::string genotype_fingerprint(const io::GenotypeSource& source) {
  constexpr std::uint64_t kSampledBytes = 1 << 16;
  const std::vector<fs::path> files = io::files_of(source);
  if (files.empty()) return "";
  io::Digest content(io::Digest::Hash::crc32);
  io::Digest times(io::Digest::Hash::crc32);
  content.add(source.ref_last ? "last" : "first");
  for (const fs::path& path : files) {
    const io::InputFile file(path);
    const std::uint64_t count = std::min(kSampledBytes, file.size());
    content.add(std::to_string(file.size()) + file.read(0, count) + file.read(file.size() - count, count));
    times.add(std::to_string(fs::last_write_time(path).time_since_epoch().count()));
  }
  return content.text() + ' ' + times.text();
}

std::vector<io::GenotypeSource> absolute_sources(std::vector<io::GenotypeSource> sources) {
  for (io::GenotypeSource& source : sources) {
    source.path = io::files_of(source).empty() ? "-" : fs::absolute(source.path).lexically_normal();
    if (!source.sample_file.empty()) source.sample_file = fs::absolute(source.sample_file).lexically_normal();
  }
  return sources;
}

io::JobRecord describe_job(const io::GenotypeSource& source, const io::Selection& selection,
                           const std::string& run_id) {
  return {.run_id = run_id,
          .source = absolute_sources({source})[0],
          .fingerprint = genotype_fingerprint(source),
          .regions = selection.regions,
          .part = selection.part,
          .n_parts = selection.n_parts};
}

}  // namespace composcan::engine
