#include "engine/loci/hit_permutations.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "stats/low_rank.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace composcan::engine {
namespace {

constexpr std::size_t kMostByDefault = 100;
constexpr Index kRough = 100;
constexpr Index kPrecise = 1000;

using Column = stats::TestSuite::Column;

struct Task {
  Hit* hit;
  std::shared_ptr<const stats::TestSuite> tests;
  const Column* column;
  Index n_kept = 0;

  // In nanoseconds on a current core, roughly. It is counted and not timed, so that results do not depend on the
  // machine.
  [[nodiscard]] double cost_of_each_kept() const {
    const Matrix& basis = tests->model().traits().basis();
    const double swap = 30 + 2 * static_cast<double>(basis.cols()) + column->owner->test->cost_of_swap();
    return stats::splitting_swaps(basis.rows(), hit->variant.log_p) * swap;
  }
};

// As many as possible get a rough p, and then what is left makes some of those precise.
void share_out(std::vector<Task>& tasks) {
  double budget = 8e9;
  std::ranges::stable_sort(tasks, {},
                           [](const Task& task) { return std::abs(task.hit->variant.log_p - kLogGenomeWideP); });
  for (const Index n_kept : {kRough, kPrecise}) {
    for (Task& task : tasks) {
      const double cost = static_cast<double>(n_kept - task.n_kept) * task.cost_of_each_kept();
      if (cost > budget) continue;
      budget -= cost;
      task.n_kept = n_kept;
    }
  }
  std::erase_if(tasks, [](const Task& task) { return task.n_kept == 0; });
}

Random random_for(const TopVariant& variant, std::uint64_t seed) {
  io::Digest key(io::Digest::Hash::crc32);
  for (const std::size_t column : {io::kChromosome, io::kPosition, io::kEffectAllele, io::kOtherAllele})
    key.add(variant.row.cell(column));
  return Random(seed, key.value());
}

}  // namespace

void add_permutation_p(std::vector<Hit>& hits, const ScanModel& model, const HitsOptions& options) {
  // Relatives are not exchangeable, and permuting them would confirm false hits.
  if (model.kinship().record().mixed || std::ssize(model.cohort().samples) > stats::kMostHeldSamples) return;
  const auto most = static_cast<std::size_t>(options.most_permuted.value_or(kMostByDefault));
  std::vector<Task> tasks;
  for (Hit& hit : std::span(hits).first(std::min(hits.size(), most))) {
    if (hit.test.empty()) continue;
    const std::shared_ptr<const stats::TestSuite> tests = hit.variant.stratum->tests();
    tasks.push_back({&hit, tests, &*std::ranges::find(tests->columns(), hit.test, &ResultColumn::name),
                     options.most_permuted ? kPrecise : 0});
  }
  if (!options.most_permuted) share_out(tasks);

  // A test's permuter may hold an n x n matrix, so one is made at a time.
  std::map<const Column*, std::vector<const Task*>> by_column;
  for (const Task& task : tasks) by_column[task.column].push_back(&task);
  Progress progress("permutations");
  std::atomic<std::size_t> n_done = 0;
  for (const auto& entry : by_column) {
    const stats::TestSuite::PlacedTest& owner = *entry.first->owner;
    const stats::Permuter permuter = owner.test->permuter(entry.first->slot - owner.slot);
    parallel_for(permuter ? std::ssize(entry.second) : 0, [&](std::ptrdiff_t i) {
      const Task& task = *entry.second[i];
      task.hit->permutation_p =
          permuter(task.hit->variant.dosages, {random_for(task.hit->variant, options.seed), task.n_kept});
      progress.advance(1, static_cast<double>(++n_done) / static_cast<double>(tasks.size()));
    });
  }
}

}  // namespace composcan::engine
