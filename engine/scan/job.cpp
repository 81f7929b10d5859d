#include "engine/scan/job.h"

#include <algorithm>

#include "engine/scan/result_row.h"
#include "io/results/fingerprint.h"

namespace composcan::engine {
namespace {

bool share_positions(const std::vector<io::ShardRecord>& some, const std::vector<io::ShardRecord>& others) {
  std::vector<io::Piece> extents;
  for (const io::ShardRecord& shard : some) {
    for (const io::Piece& piece : shard.pieces) io::add_piece(extents, piece);
  }
  const auto overlaps = [&](const io::Piece& piece) {
    return std::ranges::any_of(extents, [&](const io::Piece& extent) {
      return extent.chromosome == piece.chromosome && extent.first < piece.last && piece.first < extent.last;
    });
  };
  return std::ranges::any_of(others,
                             [&](const io::ShardRecord& shard) { return std::ranges::any_of(shard.pieces, overlaps); });
}

}  // namespace

Job::Job(const ScanOptions& options, const LoadedScan& scan, const io::RunRecord& run, io::RunDirectory directory,
         const io::GenotypeSource& source, Log& log)
    : options_(options),
      scan_(scan),
      run_(run),
      directory_(std::move(directory)),
      file_name_(io::display_name(source.path)),
      log_(log),
      record_(io::describe_job(source, options.selection, run.id)) {
  if (options.survival && scan.cohort().phenotypes.survival) file_name_ += " (survival)";
  record_.n_files = static_cast<std::uint32_t>(options.sources.size());
  record_.unchecked = run.kinship.unchecked;
}

io::VariantCounts Job::counts() const {
  io::VariantCounts sum;
  for (const io::ShardRecord& shard : shards_) sum += shard.variants;
  return sum;
}

void Job::announce() {
  if (from_pipe()) return;
  record_.name = directory_.name_for(record_, "");
  directory_.start(record_);
}

std::optional<io::Cursor> Job::resume() {
  if (std::string flaw; !from_pipe() && !options_.overwrite) shards_ = directory_.sound_shards(record_, flaw);
  if (!shards_.empty() && shards_.back().last) {
    log_.note("{}: finished earlier; {}", file_name_, counts().summary());
    return std::nullopt;
  }
  if (!shards_.empty()) log_.note("{}: resuming after shard {}", file_name_, shards_.size());
  directory_.set_aside_results(options_.page);
  return shards_.empty() ? 0 : shards_.back().end;
}

void Job::start_writer(const std::vector<io::Piece>& pieces, const stats::TestSuite& tests) {
  if (from_pipe()) {  // pipes have no name, so they are told apart by where their rows start
    record_.name = directory_.name_for(
        record_, pieces.empty() ? "none" : fmt::format("{}:{}", pieces[0].chromosome, pieces[0].first));
    directory_.start(record_);
    directory_.remove_shards(record_.name, 1);
  }
  writer_.emplace(
      directory_, run_,
      io::ShardRecord{.job = record_, .columns = result_columns(tests), .correlations = effect_correlations(tests)},
      std::move(shards_));
  for (const io::ShardBlock& block : before_rows_) writer_->add(block);
}

void Job::add(const io::ShardBlock& block, const stats::TestSuite* tests) {
  io::refuse_false_build(scan_.settings().genome_build, block.pieces, file_name_);
  if (!writer_ && !block.pieces.empty()) start_writer(block.pieces, *tests);
  writer_ ? writer_->add(block) : before_rows_.push_back(block);
}

void Job::finish(const std::string& timing) {
  if (!writer_) start_writer({}, *scan_.model().autosomes().tests());
  shards_ = writer_->finish();
  writer_.reset();
  if (from_pipe()) replace_earlier_pipes();
  log_.note("{}: {} ({})", file_name_, counts().summary(), timing);
  directory_.write_log(record_.name, log_.notes());
}

void Job::replace_earlier_pipes() const {
  for (const io::JobRecord& other : directory_.jobs()) {
    if (other.name == record_.name || other.flags() != record_.flags()) continue;
    std::string flaw;
    if (share_positions(shards_, directory_.sound_shards(other, flaw))) directory_.remove_job(other.name);
  }
}

}  // namespace composcan::engine
