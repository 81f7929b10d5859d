#include "engine/model/setup_cache.h"

#include <optional>

#include "io/bytes.h"
#include "io/compression.h"
#include "io/input_file.h"
#include "io/output_file.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

namespace fs = std::filesystem;

// The mark and format version, the entry, and a checksum of both. A matrix is its rows, then its doubles by column.
constexpr std::string_view kMark = "composcan cache 1\n";

std::optional<std::string> read_entry(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  std::string bytes = io::read_whole_file(file);
  if (bytes.size() < kMark.size() + 4 || !bytes.starts_with(kMark)) return std::nullopt;
  const std::string_view checked(bytes.data(), bytes.size() - 4);
  if (io::crc32(checked) != io::load<std::uint32_t>(checked.end())) return std::nullopt;
  bytes.resize(checked.size());
  bytes.erase(0, kMark.size());
  return bytes;
}

void write_entry(const fs::path& file, std::string_view entry) {
  std::string checksum;
  io::append_bytes(checksum, io::crc32(entry, io::crc32(kMark)));
  fs::create_directories(file.parent_path());
  io::OutputFile out(file);
  fs::permissions(out.working_path(), fs::perms::owner_read | fs::perms::owner_write);
  for (const std::string_view part : {kMark, entry, std::string_view(checksum)}) out.write(part);
  out.commit();
}

}  // namespace

std::string SetupCache::bytes(const std::string& name, const std::function<std::string()>& compute) const {
  if (folder_.empty()) return compute();
  const fs::path file = folder_ / fmt::format("{}-{}.bin", inputs_.text(), name);
  if (auto entry = read_entry(file)) {
    log_->note("{}: from the cache", name);
    return std::move(*entry);
  }
  std::string entry = compute();
  write_entry(file, entry);
  return entry;
}

Matrix SetupCache::matrix(const std::string& name, const std::function<Matrix()>& compute) const {
  if (folder_.empty()) return compute();
  const std::string entry = bytes(name, [&] {
    const Matrix values = compute();
    std::string packed;
    io::append_bytes(packed, values.rows());
    return packed.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  });
  const auto rows = io::load<Index>(entry.data());
  Matrix values(rows, static_cast<Index>((entry.size() - sizeof rows) / sizeof(double)) / rows);
  entry.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(double), sizeof rows);
  return values;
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
