#include "io/results/shard_writer.h"

#include <algorithm>

#include "io/compression.h"
#include "io/genome_build.h"
#include "io/output_file.h"
#include "io/results/column_names.h"
#include "io/tables/text_output.h"
#include "support/error.h"

namespace composcan::io {
namespace {

// A shard ends with this much text or work: a reader can then hold several, and a killed job loses seconds.
constexpr std::uint64_t kShardText = std::uint64_t{16} << 20;
constexpr std::uint64_t kShardGenotypes = std::uint64_t{1} << 30;

}  // namespace

void add_piece(std::vector<Piece>& pieces, const Piece& added) {
  const auto piece =
      std::find_if(pieces.rbegin(), pieces.rend(), [&](const Piece& p) { return p.chromosome == added.chromosome; });
  if (piece == pieces.rend()) return pieces.push_back(added);
  piece->first = std::min(piece->first, added.first);
  piece->last = std::max(piece->last, added.last);
  piece->text_bytes += added.text_bytes;
  piece->n_rows += added.n_rows;
  piece->n_nominal += added.n_nominal;
  for (const auto& [window, tally] : added.windows) piece->windows[window] += tally;
}

void refuse_false_build(const std::string& stated, const std::vector<Piece>& pieces, const std::string& name) {
  if (stated.empty()) return;
  LastPositions last;
  for (const Piece& piece : pieces) last[piece.chromosome] = piece.last;
  if (const std::string_view shown = build_shown_by(last); !shown.empty() && shown != stated) {
    throw Error(
        "{}: it has variants beyond the ends of the chromosomes of --genome-build {}. Scan with --genome-build {}, and "
        "--overwrite if the run has begun. On any other build, leave the flag out.",
        name, stated, shown);
  }
}

ShardWriter::ShardWriter(const RunDirectory& directory, const RunRecord& run, ShardRecord pattern,
                         std::vector<ShardRecord> finished)
    : directory_(directory), run_(run), finished_(std::move(finished)), shard_(std::move(pattern)) {
  open();
}

void ShardWriter::add(const ShardBlock& block) {
  if (shard_.text_bytes >= kShardText || shard_.variants.total() * run_.n_samples >= kShardGenotypes) {
    close();
    open();
  }
  bytes_ += block.frame;
  shard_.end = block.end;
  shard_.variants += block.variants;
  for (const Piece& piece : block.pieces) {
    add_piece(shard_.pieces, piece);
    shard_.text_bytes += piece.text_bytes;
  }
}

std::vector<ShardRecord> ShardWriter::finish() {
  shard_.last = true;
  close();
  writing_.get();
  directory_.remove_shards(shard_.job.name, shard_.number + 1);
  return std::move(finished_);
}

void ShardWriter::open() {
  RowWriter header;
  header.row(names_of(shard_.columns));
  bytes_ = compress(Codec::zstd, header.view());
  shard_.number = static_cast<std::uint32_t>(finished_.size() + 1);
  shard_.begin = shard_.end = finished_.empty() ? 0 : finished_.back().end;
  if (shard_.number > 1) shard_.correlations.clear();
  shard_.variants = {};
  shard_.pieces.clear();
  shard_.text_bytes = header.view().size();
}

// The manifest comes second: it is what says that the shard is complete.
void ShardWriter::close() {
  shard_.file_bytes = bytes_.size();
  shard_.crc32 = crc32(bytes_);
  if (writing_.valid()) writing_.get();
  writing_ = std::async([this, shard = shard_, bytes = std::move(bytes_)] {
    write_file(directory_.shard_file(shard.job.name, shard.number), bytes);
    write_file(directory_.manifest_file(shard.job.name, shard.number), to_json_text(shard, run_));
  });
  finished_.push_back(shard_);
}

}  // namespace composcan::io
