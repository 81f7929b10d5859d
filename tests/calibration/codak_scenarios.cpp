#include "tests/calibration/codak_scenarios.h"

#include <atomic>
#include <random>

#include "stats/association/codak.h"
#include "stats/composition/distances.h"
#include "support/parallel.h"

namespace composcan::test {
namespace {

constexpr Index kScenarioSamples = 24;
constexpr Index kTypes = 20;

const Eigen::ArrayXd kBaseline{
    {.15, .13, .07, .05, .10, .05, .05, .05, .02, .10, .02, .003, .002, .004, .12, .04, .004, .007, .02, .01}};

// The first type gains t, and the last m share the loss unevenly. Returns the change in the log-proportions.
Vector draw_effect(char shift_case, Random& random) {
  if (shift_case == 'a') return Vector::Zero(kTypes);
  const double t = shift_case == 'd' ? 0.004 : 0.002;
  const Index m = shift_case == 'b' ? 19 : shift_case == 'c' ? 9 : 4;
  const double share = t / static_cast<double>(m);
  Eigen::ArrayXd change = Eigen::ArrayXd::NullaryExpr(m, [&] { return (2 * random.uniform() - 1) * (t - share); });
  const Eigen::ArrayXd in_excess = (change * change.sum() > 0).cast<double>();
  change -= in_excess * (change.sum() / in_excess.sum()) + share;
  const Eigen::ArrayXd lacking = (kBaseline.tail(m) + change <= 0).select(1e-4 - kBaseline.tail(m) - change, 0);
  const Eigen::ArrayXd rose = (change > 0).cast<double>();
  change += lacking - rose * (lacking.sum() / std::max(rose.sum(), 1.0));

  Eigen::ArrayXd shifted = kBaseline;
  shifted[0] += t;
  shifted.tail(m) += change;
  return (shifted / kBaseline).log();
}

// Noise is on the logits against the last type.
Vector draw_noise(double sd, Random& random) {
  return Vector::NullaryExpr(kTypes, [&](Index type) { return type + 1 < kTypes ? sd * random.normal() : 0; });
}

Vector draw_counts(const Vector& log_shares, Random& random) {
  std::mt19937_64 engine(random.bits());
  const Vector shares = log_shares.array().exp();
  Vector counts(kTypes);
  int left = 30'000 + 10'000 * static_cast<int>(random.below(3));
  for (Index type = 0; type < kTypes; ++type) {
    const int drawn =
        std::binomial_distribution<int>(left, std::min(shares[type] / shares.tail(kTypes - type).sum(), 1.0))(engine);
    counts[type] = std::max(drawn, 1);
    left -= drawn;
  }
  return counts / counts.sum();
}

bool rejects(const CodakScenario& scenario, Index data_set) {
  Random random(11, data_set);
  const Vector x = Vector::NullaryExpr(kScenarioSamples, [](Index i) { return i < kScenarioSamples / 2 ? 0.0 : 1.0; });
  const Vector z = Vector::NullaryExpr(kScenarioSamples, [](Index i) { return static_cast<double>(i % 2); });
  const Vector of_x = draw_effect(scenario.shift_case, random);
  const Vector of_z = draw_effect(scenario.design == "i" ? 'a' : 'b', random);
  stats::TestDesign design{{"x", x, {}}};
  Matrix p(kScenarioSamples, kTypes);
  Vector of_subject;
  for (Index i = 0; i < kScenarioSamples; ++i) {
    if (i % 2 == 0) of_subject = draw_noise(scenario.subject_sd, random);
    p.row(i) = draw_counts(kBaseline.log().matrix() + x[i] * of_x + z[i] * of_z + of_subject + draw_noise(0.2, random),
                           random);
    if (scenario.test == "between_subjects") design.subjects.push_back(static_cast<int>(i / 2));
  }
  if (scenario.design != "i") design.covariates = {{"z", z, {"0", "1"}}};
  const Matrix distances =
      scenario.test == "braycurtis"
          ? stats::MetricSpace::bray_curtis(p).all_pairs()
          : stats::euclidean_distances(scenario.test == "euclidean" ? p : stats::centred_log_ratios(p));
  const auto adjustment = scenario.test == "stratified"     ? stats::Adjustment::stratified
                          : scenario.test == "kennedy_cade" ? stats::Adjustment::kennedy_cade
                                                            : stats::Adjustment::freedman_lane;
  return stats::Codak(distances, design, stats::CodakKernel::gower, adjustment)
             .test({199, random.bits()})
             .permutations.p <= 0.05;
}

}  // namespace

std::vector<CodakScenario> codak_scenarios() {
  std::vector<CodakScenario> scenarios;
  for (const char shift_case : {'a', 'b', 'c', 'd'}) {
    for (const char* test : {"aitchison", "braycurtis", "euclidean"}) scenarios.push_back({"i", 0, shift_case, test});
  }
  for (const char shift_case : {'a', 'b'}) {
    for (const char* test : {"kennedy_cade", "freedman_lane", "stratified"})
      scenarios.push_back({"ii", 0, shift_case, test});
  }
  for (const double sd : {0.1, 0.3}) {
    for (const char* test : {"kennedy_cade", "freedman_lane", "stratified", "between_subjects"})
      scenarios.push_back({"iii", sd, 'a', test});
  }
  return scenarios;
}

double codak_rejection_rate(const CodakScenario& scenario, int n_data_sets) {
  std::atomic<int> count = 0;
  parallel_for(n_data_sets, [&](Index data_set) { count += rejects(scenario, data_set) ? 1 : 0; });
  return static_cast<double>(count) / n_data_sets;
}

}  // namespace composcan::test
