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
  std::vector<std::vector<std::uint32_t>> columns;
  for (const Job* job : jobs)
    columns.push_back(genotype_columns(job->scan().cohort().samples, file.samples(), io::display_name(source.path)));
  const SharedColumns shared(columns);
  const auto setup_seconds = [&] {
    double seconds = 0;
    for (const Job* job : jobs) seconds += job->scan().model().setup_seconds();
    return seconds;
  };
  const double earlier_setup_seconds = setup_seconds();
  Progress progress(source.path.filename());
  const double serial_seconds = run_pipeline([&] {
    const std::shared_ptr<io::BlockReader> reader = file.reader(shared.columns);
    const auto scanners = std::make_shared<std::deque<BlockScanner>>();
    std::vector<io::VariantSink*> sinks;
    for (std::size_t k = 0; k < jobs.size(); ++k)
      sinks.push_back(&scanners->emplace_back(jobs[k]->scan(), source, columns[k]));
    const auto process = [&, reader, scanners, sink = std::make_shared<SharedBlock>(shared, sinks)]() -> InOrder {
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
  std::map<io::Cursor, std::vector<Job*>> by_start;
  for (Job* job : jobs) {
    const std::size_t fitting = kCallsPerBlock / job->scan().cohort().samples.size() / kWholeBatches * kWholeBatches;
    selection.records_per_block = std::clamp(fitting, kWholeBatches, selection.records_per_block);
    if (const std::optional<io::Cursor> start = job->resume()) by_start[*start].push_back(job);
  }
  for (const auto& [start, together] : by_start) {
    if (!file) file = io::open_genotypes(source);
    selection.resume_from = start;
    file->select(selection);
    scan_together(together, source, *std::exchange(file, nullptr));
  }
}

}  // namespace composcan::engine
