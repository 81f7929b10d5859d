#include "engine/cohort/distance_input.h"

#include <set>

#include "stats/linear_algebra.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

Matrix take_samples(const io::DistanceFile& file, const Rows& rows) {
  const Index n = std::ssize(rows);
  Matrix kept = stats::sample_matrix(n);
  parallel_for(n, [&](Index j) {
    for (Index i = 0; i < n; ++i) kept(i, j) = file.values[rows[j] * file.ids.size() + rows[i]];
  });
  return kept;
}

}  // namespace

DistanceInput::DistanceInput(const DistanceOptions& options, SampleJoin& join, Log& log) {
  if (options.files.empty() == options.composition.path.empty()) {
    throw Error("Give either cell types with --composition, or matrices with --distance.");
  }
  for (const NamedFile& file : options.files) {
    io::DistanceFile matrix = io::read_distance_file(file.path, options.ids);
    const std::size_t table = join.intersect_tissue(matrix.ids, file.path.string());
    stored_.push_back({file.name, std::move(matrix), table});
  }
  if (!stored_.empty()) return;

  metrics_ = parse_metrics(options.metrics, !options.composition.tree.empty());
  composition_.emplace(options.composition, join.tissue_counter(), log, join.id_map());
  composition_table_ = join.intersect_tissue(composition_->ids(), composition_->file());
  composition_->drop_thin_samples(join, composition_table_);
}

std::size_t DistanceInput::n_distinct() const {
  std::set<std::tuple<Metric::Base, double, Index>> forms;
  for (const Metric& metric : metrics_) forms.emplace(metric.base, metric.alpha, metric.neighbours);
  return stored_.size() + forms.size();
}

double DistanceInput::bytes_held() const {
  double bytes = 0;
  for (const Stored& stored : stored_) bytes += static_cast<double>(sizeof(double) * stored.matrix.values.size());
  return bytes;
}

std::optional<Composition> DistanceInput::composition(const SampleJoin& join, Log& log) const {
  return composition_ ? std::optional(composition_->of_rows(join.rows(composition_table_), log)) : std::nullopt;
}

void DistanceInput::for_each(const SampleJoin& join,
                             const std::function<void(const std::string& name, stats::DistanceSource)>& use,
                             bool last_call) {
  for (Stored& stored : stored_) {
    Matrix distances = take_samples(stored.matrix, join.rows(stored.table));
    if (last_call) stored.matrix = {};
    use(stored.name, {std::move(distances)});
  }
  if (!composition_) return;
  Log quiet;
  const Composition analysed = *composition(join, quiet);
  MetricDistances distances(analysed);
  for (const Metric& metric : metrics_)
    use(metric.name, {distances.distances(metric, &metric == &metrics_.back()), distances.coordinates(metric)});
}

}  // namespace composcan::engine
