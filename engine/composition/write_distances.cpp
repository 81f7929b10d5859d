#include "engine/composition/write_distances.h"

#include <algorithm>

#include "engine/composition/metric.h"
#include "io/tables/distance_file.h"
#include "support/error.h"

namespace composcan::engine {

void write_distances(const CompositionOptions& options, const IdOptions& ids, const std::string& metric,
                     const std::filesystem::path& out, Log& log) {
  const std::vector<Metric> metrics =
      parse_metrics(metric.empty() ? std::vector<std::string>{} : std::vector{metric}, !options.tree.empty());
  if (metrics.size() > 1)
    throw Error("--metric {} is several matrices, and a file holds one. Name one, or give it to gwas.", metric);
  const IdMap id_map(ids);
  const CompositionInput input(options, {}, log, id_map);
  SampleJoin join(input.ids(), input.file(), log, id_map, SampleJoin::Names::of_tissue);
  join.refuse_repeats();
  input.drop_thin_samples(join, SampleJoin::kOwnTable);
  Rows rows = join.rows(SampleJoin::kOwnTable);
  std::ranges::sort(rows);
  Composition composition = input.of_rows(rows, log);
  if (!ids.empty() && !options.pool) composition.ids = id_map.translated(composition.ids);
  const Matrix distances = MetricDistances(composition).distances(metrics[0], true);
  io::write_distance_file(out, composition.ids, {distances.data(), static_cast<std::size_t>(distances.size())});
}

}  // namespace composcan::engine
