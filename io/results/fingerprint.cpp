#include "io/results/fingerprint.h"

#include <algorithm>

#include <fmt/core.h>
#include <sys/stat.h>

#include "io/digest.h"
#include "io/input_file.h"
#include "support/parallel.h"

namespace composcan::io {

namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kPieceBytes = 1 << 18;
constexpr std::uint64_t kMostPieces = 256;

// All of a file of up to 64 MB, and that much of a larger one, evenly spread from its first byte to its last.
void add_pieces(const InputFile& file, Digest& digest) {
  const std::uint64_t length = std::min(kPieceBytes, file.size());
  std::vector<Digest> pieces(std::min(kMostPieces, file.size() / kPieceBytes + 2));
  parallel_for(std::ssize(pieces), [&](std::ptrdiff_t i) {
    pieces[i].add(file.read((file.size() - length) * i / (pieces.size() - 1), length));
  });
  digest.add(std::to_string(file.size()));
  for (const Digest& piece : pieces) digest.add(piece.text());
}

}  // namespace

std::string genotype_fingerprint(const GenotypeSource& source) {
  const std::vector<fs::path> files = files_of(source);
  if (files.empty()) return "";
  Digest content;
  Digest times;
  content.add(source.ref_last ? "last" : "first");
  for (const fs::path& path : files) {
    const InputFile file(path);
    add_pieces(file, content);
    struct stat status {};
    stat(path.c_str(), &status);
    // Unlike the time of modification, that of the inode's last change cannot be set back.
    const timespec& time = file.size() > kMostPieces * kPieceBytes ? status.st_ctim : status.st_mtim;
    times.add(fmt::format("{}.{}", time.tv_sec, time.tv_nsec));
  }
  return content.text() + ' ' + times.text();
}

std::vector<GenotypeSource> absolute_sources(std::vector<GenotypeSource> sources) {
  for (GenotypeSource& source : sources) {
    source.path = files_of(source).empty() ? "-" : fs::absolute(source.path).lexically_normal();
    if (!source.sample_file.empty()) source.sample_file = fs::absolute(source.sample_file).lexically_normal();
  }
  return sources;
}

JobRecord describe_job(const GenotypeSource& source, const Selection& selection, const std::string& run_id) {
  return {.run_id = run_id,
          .source = absolute_sources({source})[0],
          .fingerprint = genotype_fingerprint(source),
          .regions = selection.regions,
          .part = selection.part,
          .n_parts = selection.n_parts};
}

}  // namespace composcan::io
