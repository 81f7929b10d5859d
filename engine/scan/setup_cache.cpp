#include "engine/scan/setup_cache.h"

#include "io/bytes.h"
#include "io/compression.h"
#include "io/input_file.h"
#include "io/output_file.h"
#include "stats/scan/variant_test.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

namespace fs = std::filesystem;

// The mark and format version, the rows, the doubles column by column, and a checksum of all that.
constexpr std::string_view kMark = "composcan cache 1\n";

std::optional<Matrix> read_entry(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  const std::string bytes = io::read_whole_file(file);
  constexpr std::size_t kHeader = kMark.size() + sizeof(Index);
  if (bytes.size() < kHeader + 4 || !bytes.starts_with(kMark)) return std::nullopt;
  const std::string_view checked(bytes.data(), bytes.size() - 4);
  const auto rows = io::load<Index>(&bytes[kMark.size()]);
  if (io::crc32(checked) != io::load<std::uint32_t>(checked.end()) || rows <= 0) return std::nullopt;
  Matrix values(rows, static_cast<Index>((checked.size() - kHeader) / sizeof(double)) / rows);
  checked.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(double), kHeader);
  return values;
}

void write_entry(const fs::path& file, const Matrix& values) {
  std::string bytes(kMark);
  io::append_bytes(bytes, values.rows());
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  io::append_bytes(bytes, io::crc32(bytes));
  fs::create_directories(file.parent_path());
  io::OutputFile out(file);
  fs::permissions(out.working_path(), fs::perms::owner_read | fs::perms::owner_write);
  out.write(bytes);
  out.commit();
}

}  // namespace

stats::Memo setup_cache(const fs::path& folder, const std::vector<stats::Covariate>& covariates,
                        const ScanCohort& cohort, Log& log) {
  io::Digest inputs;
  inputs.add(std::to_string(stats::kNumericsRevision));
  for (const stats::Covariate& covariate : covariates) {
    inputs.add_matrix(covariate.values);
    inputs.add(std::to_string(covariate.levels.size()));
  }
  cohort.add_distances_to(inputs);
  return [folder, inputs, &cohort, &log](std::size_t matrix, const std::string& name,
                                         const std::function<Matrix()>& compute) {
    io::Digest key = inputs;
    key.add(cohort.composition ? cohort.phenotypes.distances.name_of(matrix) : std::to_string(matrix));
    const fs::path file = folder / fmt::format("{}-{}-{}.bin", cohort.samples.size(), key.text(), name);
    if (auto values = read_entry(file)) {
      log.note("{} of {}: from the cache", name, cohort.phenotypes.distances.name_of(matrix));
      return std::move(*values);
    }
    Matrix values = compute();
    write_entry(file, values);
    return values;
  };
}

void refuse_cache_among_results(const fs::path& cache, const fs::path& results) {
  if (cache.empty()) return;
  const auto resolved = [](const fs::path& path) { return (fs::weakly_canonical(fs::absolute(path)) / "").string(); };
  if (resolved(cache).starts_with(resolved(results))) {
    throw Error(
        "--cache {}: the cache holds individuals' data, so it cannot be among the results. Choose a private folder.",
        cache.string());
  }
}

}  // namespace composcan::engine
