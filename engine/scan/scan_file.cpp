#include "engine/scan/scan_file.h"

#include <algorithm>

#include "engine/samples/sample_join.h"
#include "engine/scan/block_scanner.h"
#include "engine/scan/shared_block.h"
#include "stats/blas_setup.h"
#include "support/instruction_set.h"
#include "support/parallel.h"
#include "support/pipeline.h"
#include "support/progress.h"

namespace composcan::engine {
namespace {

void scan_together(const std::vector<Job*>& jobs, const io::GenotypeSource& source, io::GenotypeFile& file) {
  const std::vector<std::uint32_t> columns =
      genotype_columns(jobs[0]->scan().cohort().samples, file.samples(), io::display_name(source.path));
  const auto setup_seconds = [&] {
    double seconds = 0;
    for (const Job* job : jobs) seconds += job->scan().model().setup_seconds();
    return seconds;
  };
  const double earlier_setup_seconds = setup_seconds();
  Progress progress(source.path.filename());
  const double serial_seconds = run_pipeline([&] {
    const std::shared_ptr<io::BlockReader> reader = file.reader(columns);
    const auto scanners = std::make_shared<std::deque<BlockScanner>>();
    std::vector<io::VariantSink*> sinks;
    for (const Job* job : jobs) sinks.push_back(&scanners->emplace_back(job->scan(), source, columns));
    const auto process = [&, reader, scanners, sink = std::make_shared<SharedBlock>(sinks)]() -> InOrder {
      for (BlockScanner& scanner : *scanners) scanner.start_block();
      reader->decode(*sink);
      std::vector<std::pair<io::ShardBlock, std::shared_ptr<const stats::TestSuite>>> blocks;
      for (BlockScanner& scanner : *scanners)
        blocks.emplace_back(scanner.finish_block(reader->end()), scanner.first_tests());
      return [&, blocks = std::move(blocks), share = reader->progress()] {
        for (std::size_t k = 0; k < jobs.size(); ++k) jobs[k]->add(blocks[k].first, blocks[k].second.get());
        progress.advance(blocks[0].first.variants.total(), share);
      };
    };
    return PipelineWorker{[reader] { return reader->fetch(); }, process};
  });
  for (Job* job : jobs) {
    job->finish(fmt::format(
        "{:.2f} s, of which {:.2f} s set-up; {} threads, {}, {} BLAS; {:.3f} s reading and writing in order",
        progress.seconds(), setup_seconds() - earlier_setup_seconds, thread_count(), name_of(instruction_set()),
        stats::blas_kernels(), serial_seconds));
  }
}

}  // namespace

void scan_file(const std::vector<Job*>& jobs, const io::GenotypeSource& source, io::Selection selection,
               std::unique_ptr<io::GenotypeFile> file) {
  // A block is to take no longer, and to hold no more, as the cohort grows. Every attempt must cut the same blocks.
  constexpr std::size_t kCallsPerBlock = 1 << 23;
  constexpr std::size_t kWholeBatches = 64;
  const std::size_t most_records = selection.records_per_block;
  std::vector<std::pair<io::Cursor, std::vector<Job*>>> passes;
  for (Job* job : jobs) {
    const std::optional<io::Cursor> start = job->resume();
    if (!start) continue;
    if (passes.empty() || passes.back().first != start ||
        passes.back().second[0]->scan().cohort().samples != job->scan().cohort().samples)
      passes.push_back({*start, {}});
    passes.back().second.push_back(job);
  }
  for (const auto& [start, together] : passes) {
    if (!file) file = io::open_genotypes(source);
    const std::size_t fitting = kCallsPerBlock / together[0]->scan().cohort().samples.size();
    selection.records_per_block = std::clamp(fitting / kWholeBatches * kWholeBatches, kWholeBatches, most_records);
    selection.resume_from = start;
    file->select(selection);
    scan_together(together, source, *std::exchange(file, nullptr));
  }
}

}  // namespace composcan::engine
