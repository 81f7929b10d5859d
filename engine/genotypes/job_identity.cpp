#include "engine/genotypes/job_identity.h"

#include <algorithm>

#include <fmt/core.h>
#include <sys/stat.h>

#include "io/digest.h"
#include "io/input_file.h"
#include "support/parallel.h"

namespace composcan::engine {

namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kPieceBytes = 1 << 18;
constexpr std::uint64_t kMostPieces = 256;

// All of a file of up to 64 MB, and that much of a larger one, evenly spread from its first byte to its last.
void add_pieces(const io::InputFile& file, io::Digest& digest) {
  const std::uint64_t length = std::min(kPieceBytes, file.size());
  std::vector<io::Digest> pieces(std::min(kMostPieces, file.size() / kPieceBytes + 2));
  parallel_for(std::ssize(pieces), [&](std::ptrdiff_t i) {
    pieces[i].add(file.read((file.size() - length) * i / (pieces.size() - 1), length));
  });
  digest.add(std::to_string(file.size()));
  for (const io::Digest& piece : pieces) digest.add(piece.text());
}

void add_ends(const io::InputFile& file, io::Digest& digest) {
  const std::uint64_t count = std::min<std::uint64_t>(1 << 16, file.size());
  digest.add(std::to_string(file.size()) + file.read(0, count) + file.read(file.size() - count, count));
}

}  // namespace

std::string genotype_fingerprint(const io::GenotypeSource& source, int format_version) {
  const std::vector<fs::path> files = io::files_of(source);
  if (files.empty()) return "";
  io::Digest content(format_version == 1 ? io::Digest::Hash::crc32 : io::Digest::Hash::xxh3);
  io::Digest times;
  content.add(source.ref_last ? "last" : "first");
  for (const fs::path& path : files) {
    const io::InputFile file(path);
    (format_version == 1 ? add_ends : add_pieces)(file, content);
    struct stat status {};
    stat(path.c_str(), &status);
    // Unlike the time of modification, that of the inode's last change cannot be set back.
    const timespec& time = file.size() > kMostPieces * kPieceBytes ? status.st_ctim : status.st_mtim;
    times.add(fmt::format("{}.{}", time.tv_sec, time.tv_nsec));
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
