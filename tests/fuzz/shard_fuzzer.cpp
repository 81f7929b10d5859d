#include "io/compression.h"
#include "io/results/results.h"
#include "io/results/shard_writer.h"
#include "io/text.h"
#include "tests/fuzz/harness.h"

// The first byte says what the rest is: a merged file (m), the rows of a shard whose checksum is sound (r), or a
// manifest (j).
void composcan::fuzz::parse(std::string_view input) {
  if (input.empty()) return;
  const std::string_view rest = input.substr(1);
  const std::string_view rows =
      input[0] == 'r' ? rest : "1\t9\tA\tC\t0.5\t9\t1\tx\t0.1\n2\t5\tA\tC\t0.5\t9\t1\ty\t0.1\n";
  const io::RunDirectory directory(scratch("run"));
  if (input[0] != 'm') {
    const io::RunRecord run{.id = "run"};
    std::vector<ResultColumn> columns;
    for (const char* name : io::kLeadingColumns) columns.push_back({name});
    columns.push_back({"p_value", ColumnKind::p_value});
    const io::JobRecord job{.name = "job", .run_id = "run"};
    directory.claim(run, true);
    directory.start(job);
    io::ShardWriter writer(directory, run, {.job = job, .columns = columns}, {});
    writer.add({io::compress(io::Codec::zstd, rows), {{"1", 9, 9, 0}, {"2", 5, 5, rows.size()}}, {}, 1});
    static_cast<void>(writer.finish());
    if (input[0] == 'j') write_scratch("run/shards/job.0001.json", rest);
  }
  Log log;
  const auto results = io::open_results({input[0] == 'm' ? write_scratch("merged.tsv", rest) : directory.path()}, log);
  results->read([&](const std::string& lines) -> InOrder {
    results->for_each_row(lines, [&](const io::Row& row) { static_cast<void>(row.key()); });
    return {};
  });
}
