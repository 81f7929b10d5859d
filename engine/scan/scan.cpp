#include "engine/scan/scan.h"

#include <atomic>
#include <deque>
#include <utility>

#include "engine/genotypes/variant_lookup.h"
#include "engine/model/setup_cache.h"
#include "engine/scan/block_scanner.h"
#include "engine/scan/result_row.h"
#include "io/input_file.h"
#include "io/results/fingerprint.h"
#include "stats/blas_setup.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/pipeline.h"
#include "support/progress.h"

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

class Job {
 public:
  Job(const ScanOptions& options, const ScanSetup& setup, const io::RunRecord& run, const io::GenotypeSource& source,
      Log& log)
      : options_(options),
        setup_(setup),
        run_(run),
        source_(source),
        log_(log),
        directory_(options.out),
        record_(io::describe_job(source, options.selection, run.id)) {
    record_.n_files = static_cast<std::uint32_t>(options.sources.size());
    record_.unchecked = run.kinship.unchecked;
  }

  [[nodiscard]] const std::string& name() const { return record_.name; }

  // From now on, readers know that the job must be finished.
  void announce() {
    if (from_pipe()) return;
    record_.name = directory_.name_for(record_, "");
    directory_.start(record_);
  }

  // The file is opened here unless the caller has it open already.
  io::VariantCounts run(std::unique_ptr<io::GenotypeFile> file) {
    const std::string file_name = io::display_name(source_.path);
    if (std::string flaw; !from_pipe() && !options_.overwrite) shards_ = directory_.sound_shards(record_, flaw);
    if (!shards_.empty() && shards_.back().last) {
      log_.note("{}: finished earlier; {}", file_name, counts().summary());
      return counts();
    }
    if (!shards_.empty()) log_.note("{}: resuming after shard {}", file_name, shards_.size());
    directory_.set_aside_results(options_.page);
    if (!file) file = io::open_genotypes(source_);
    const std::string timing = scan(*file, genotype_columns(setup_.cohort().samples, file->samples(), file_name));
    if (from_pipe()) replace_earlier_pipes();
    log_.note("{}: {} ({})", file_name, counts().summary(), timing);
    directory_.write_log(record_.name, log_.notes());
    return counts();
  }

 private:
  [[nodiscard]] bool from_pipe() const { return record_.fingerprint.empty(); }

  [[nodiscard]] io::VariantCounts counts() const {
    io::VariantCounts sum;
    for (const io::ShardRecord& shard : shards_) sum += shard.variants;
    return sum;
  }

  // Pipes have no name, so they are told apart by where their rows start.
  void start_pipe(const std::vector<io::Piece>& pieces) {
    record_.name = directory_.name_for(
        record_, pieces.empty() ? "none" : fmt::format("{}:{}", pieces[0].chromosome, pieces[0].first));
    directory_.start(record_);
    directory_.remove_shards(record_.name, 1);
  }

  void replace_earlier_pipes() const {
    for (const io::JobRecord& other : directory_.jobs()) {
      if (other.name == record_.name || other.flags() != record_.flags()) continue;
      std::string flaw;
      if (share_positions(shards_, directory_.sound_shards(other, flaw))) directory_.remove_job(other.name);
    }
  }

  // Returns how long it took, for the log.
  std::string scan(io::GenotypeFile& file, const std::vector<std::uint32_t>& columns) {
    io::Selection selection = options_.selection;
    selection.resume_from = shards_.empty() ? 0 : shards_.back().end;
    // A block is to take no longer, and to hold no more, as the cohort grows.
    constexpr std::size_t kCallsPerBlock = 1 << 23;
    constexpr std::size_t kWholeBatches = 64;
    selection.records_per_block = std::clamp(kCallsPerBlock / columns.size() / kWholeBatches * kWholeBatches,
                                             kWholeBatches, selection.records_per_block);
    file.select(selection);

    // The writer waits for the first row, so that only the strata that the job meets are set up.
    std::optional<io::ShardWriter> writer;
    std::vector<io::ShardBlock> before_rows;
    const auto start_writer = [&](const std::vector<io::Piece>& pieces, const stats::TestSuite& tests) {
      if (from_pipe()) start_pipe(pieces);
      writer.emplace(
          directory_, run_,
          io::ShardRecord{.job = record_, .columns = result_columns(tests), .correlations = effect_correlations(tests)},
          std::move(shards_));
      for (const io::ShardBlock& block : before_rows) writer->add(block);
    };

    Progress progress(source_.path.filename());
    const double earlier_setup_seconds = setup_.setup_seconds();
    const auto store = [&](const io::ShardBlock& block, const stats::TestSuite* tests, double share) {
      if (!writer && !block.pieces.empty()) start_writer(block.pieces, *tests);
      if (writer) {
        writer->add(block);
      } else {
        before_rows.push_back(block);
      }
      progress.advance(block.variants.total(), share);
    };
    const double serial_seconds = run_pipeline([&] {
      const std::shared_ptr<io::BlockReader> reader = file.reader(columns);
      const auto scanner = std::make_shared<BlockScanner>(setup_, source_, columns);
      const auto process = [&store, reader, scanner]() -> InOrder {
        io::ShardBlock rows = scanner->scan(*reader);
        return [&store, block = std::move(rows), tests = scanner->first_tests(), share = reader->progress()] {
          store(block, tests.get(), share);
        };
      };
      return PipelineWorker{[reader] { return reader->fetch(); }, process};
    });
    if (!writer) start_writer({}, *setup_.autosomes().tests());
    shards_ = writer->finish();
    return fmt::format(
        "{:.2f} s, of which {:.2f} s set-up; {} threads, {}, {} BLAS; {:.3f} s reading and writing in order",
        progress.seconds(), setup_.setup_seconds() - earlier_setup_seconds, thread_count(), name_of(instruction_set()),
        stats::blas_kernels(), serial_seconds);
  }

  const ScanOptions& options_;
  const ScanSetup& setup_;
  const io::RunRecord& run_;
  const io::GenotypeSource& source_;
  Log& log_;
  io::RunDirectory directory_;
  io::JobRecord record_;
  std::vector<io::ShardRecord> shards_;
};

ScanSetup set_up(const ScanOptions& options, const io::GenotypeFile& first_file, Log& log) {
  refuse_cache_among_results(options.settings.cache, options.out);
  const auto or_sources = [&](const std::vector<io::GenotypeSource>& others) {
    return others.empty() ? options.sources : others;
  };
  return {validated(options.settings),
          first_file.samples(),
          io::display_name(options.sources.front().path),
          {or_sources(options.condition_sources), or_sources(options.kinship_sources)},
          nullptr,
          log};
}

// Opens every file, and reads up to the first variant that would get a row. A pipe cannot be tried.
bool has_testable_variant(const ScanOptions& options, const ScanSetup& setup) {
  const std::vector<io::Region>& regions = options.selection.regions;
  const auto has_records = [&](const io::GenotypeSource& source) {
    return !io::chromosomes_in(source, regions).empty();
  };
  const bool anywhere = options.may_be_empty && std::ranges::any_of(options.sources, has_records);
  std::atomic<bool> found = false;
  for (const io::GenotypeSource& source : options.sources) {
    if (io::files_of(source).empty()) return true;
    const auto take = [&](const io::Variant& variant, const io::Calls& calls) -> InOrder {
      if (!setup.prepare(source, variant, calls).skip) found = true;
      return {};
    };
    visit_variants(source, setup.cohort().samples, anywhere ? std::vector<io::Region>() : regions,
                   {[&](const io::Variant& variant) { return !setup.filter().before_decoding(variant); }, take,
                    [&] { return found.load(); }});
  }
  return found;
}

}  // namespace

std::string prepare_scan(const ScanOptions& options, Log& log) {
  return set_up(options, *io::open_genotypes(options.sources.front()), log).record(options.out).id;
}

std::vector<std::string> run_scan(const ScanOptions& options, Log& log) {
  std::unique_ptr<io::GenotypeFile> first_file = io::open_genotypes(options.sources.front());
  const ScanSetup setup = set_up(options, *first_file, log);
  const io::RunRecord run = setup.record(options.out);
  std::deque<Job> jobs;
  for (const io::GenotypeSource& source : options.sources) jobs.emplace_back(options, setup, run, source, log);

  const io::RunDirectory directory(options.out);
  if (options.overwrite && !directory.jobs().empty() && !has_testable_variant(options, setup)) {
    throw Error("{}: no variant would be tested, so the run in {} is kept. Check --chr, --range and the filters.",
                io::display_name(options.sources.front().path), options.out.string());
  }
  directory.claim(run, options.overwrite || options.replaces_others);
  for (Job& job : jobs) job.announce();
  io::VariantCounts counts;
  for (Job& job : jobs) counts += job.run(std::exchange(first_file, nullptr));
  if (const std::filesystem::path& list = options.settings.filters.exclude;
      !list.empty() && !counts.skipped.contains("excluded"))
    log.note("{}: --exclude names none of these variants", list.string());

  std::vector<std::string> names;
  std::ranges::transform(jobs, std::back_inserter(names), &Job::name);
  if (counts.tested > 0 || options.selection.n_parts > 1 || (options.may_be_empty && counts.total() > 0)) return names;
  for (const std::string& name : names) directory.remove_job(name);
  const std::string file = io::display_name(options.sources.front().path);
  if (counts.total() == 0) throw Error("{}: there is no variant to test. Check the file, --chr and --range.", file);
  throw Error("{}: {}. Relax the filters that are named, or check the genotypes.", file, counts.summary());
}

}  // namespace composcan::engine
