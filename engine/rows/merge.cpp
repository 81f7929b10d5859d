#include "engine/rows/merge.h"

#include "io/compressed_output.h"
#include "io/results/correlations_file.h"
#include "io/results/finished_run.h"
#include "io/results/gwas_ssf.h"
#include "io/tables/text_output.h"

namespace composcan::engine {

void merge_results(const MergeOptions& options, Log& log) {
  const io::FinishedRun run = io::check_run(options.results, log);
  log.note("{}", run.variants().summary());
  const auto results = io::results_of(run);
  std::optional<io::GwasSsf> ssf;
  if (!options.gwas_ssf_type.empty()) ssf.emplace(run, *results, options.gwas_ssf_type);

  io::CompressedOutput out(options.out);
  io::RowWriter header;
  header.row(ssf ? io::GwasSsf::columns() : io::names_of(results->columns()));
  out.write(out.encode(std::string(header.view())));
  results->read([&](std::string lines) -> InOrder {
    return [&out, bytes = out.encode(ssf ? ssf->convert(lines) : std::move(lines))] { out.write(bytes); };
  });
  out.commit(io::CompressedOutput::Index::table);
  if (!ssf)
    io::write_correlations(options.out, results->columns(), results->correlations(), results->lineage_members());
  results->note_repeats(log);
  if (ssf) ssf->finish(options.out, run.run, log);
}

}  // namespace composcan::engine
