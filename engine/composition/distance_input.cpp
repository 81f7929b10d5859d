#include "engine/composition/distance_input.h"

#include <algorithm>
#include <set>

#include "io/digest.h"
#include "stats/linear_algebra.h"
#include "stats/traits/anchors.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

// Samples in the order of a hash of their IDs, so that any first few are a fair sample of them.
std::vector<Index> shuffled(const std::vector<io::SampleId>& samples) {
  std::vector<std::pair<std::uint64_t, Index>> keys;
  for (const io::SampleId& sample : samples) {
    io::Digest hash;
    hash.add(sample.individual);
    keys.emplace_back(hash.value(), std::ssize(keys));
  }
  std::ranges::sort(keys);
  std::vector<Index> order(keys.size());
  std::ranges::transform(keys, order.begin(), &std::pair<std::uint64_t, Index>::second);
  return order;
}

}  // namespace

DistanceInput::DistanceInput(const DistanceOptions& options, SampleJoin& join, Log& log) {
  if (options.files.empty() == options.composition.path.empty()) {
    throw Error("Give either cell types with --composition, or matrices with --distance.");
  }
  for (const NamedFile& file : options.files) {
    io::DistanceFile matrix = io::read_distance_file(file.path, options.ids);
    const std::size_t table = join.intersect_tissue(matrix.ids, file.path.string());
    stored_.push_back({file, options.ids, std::move(matrix), table});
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

Matrix DistanceInput::Stored::between(const Rows& rows, const Rows& columns) const {
  const io::DistanceFile again =
      matrix.values.empty() ? io::read_distance_rows(file.path, ids_file, columns) : io::DistanceFile();
  if (matrix.values.empty() && again.ids != matrix.ids)
    throw Error("{}: the file changed while it was read. Run the job again.", file.path.string());
  Matrix kept =
      rows.size() == columns.size() ? stats::sample_matrix(std::ssize(rows)) : Matrix(rows.size(), columns.size());
  parallel_for(kept.cols(), [&](Index j) {
    const double* values =
        matrix.values.empty() ? &again.values[j * again.ids.size()] : &matrix.values[columns[j] * matrix.ids.size()];
    for (Index i = 0; i < kept.rows(); ++i) kept(i, j) = values[rows[i]];
  });
  return kept;
}

void DistanceInput::add_anchored(const SampleJoin& join, const std::optional<Composition>& analysed,
                                 stats::DistanceSet& set) const {
  const std::vector<Index> order = shuffled(join.samples());
  const std::vector<Index> anchors(order.begin(), order.begin() + stats::kAnchors);
  for (const Stored& stored : stored_) {
    const Rows rows = join.rows(stored.table);
    Rows columns;
    for (const Index anchor : anchors) columns.push_back(rows[anchor]);
    const Matrix all = stored.between(rows, columns);
    set.add(stored.file.name,
            stats::anchored_distances(all.rows(), anchors, [&](const std::vector<Index>& samples) -> Matrix {
              return select_rows(all, samples).transpose();
            }));
  }
  if (analysed) add_anchored_distances(*analysed, metrics_, order, set);
}

void DistanceInput::for_each(const SampleJoin& join,
                             const std::function<void(const std::string& name, stats::DistanceSource)>& use,
                             bool last_call) {
  for (Stored& stored : stored_) {
    Matrix distances = stored.between(join.rows(stored.table), join.rows(stored.table));
    if (last_call) stored.matrix = {};
    use(stored.file.name, {std::move(distances)});
  }
  if (!composition_) return;
  Log quiet;
  const Composition analysed = *composition(join, quiet);
  MetricDistances distances(analysed);
  for (const Metric& metric : metrics_)
    use(metric.name, {distances.distances(metric, &metric == &metrics_.back()), coordinates_of(analysed, metric)});
}

}  // namespace composcan::engine
