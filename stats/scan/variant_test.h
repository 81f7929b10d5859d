#pragma once

// The one interface of the tests of a variant. To add a test, write a file in statistics/ that defines its TestKind,
// and name that in test_list.cpp.

#include <memory>
#include <string_view>

#include "stats/low_rank.h"
#include "stats/scan/null_model.h"
#include "support/random.h"
#include "support/result_column.h"

namespace composcan::stats {

// Raise this with any change that gives other rows for the same inputs and settings. Jobs of different revisions are
// refused in one run.
inline constexpr int kNumericsRevision = 4;

// Below this p the guards are computed.
inline constexpr double kLogNotableP = -4.605170185988091;  // log(0.01)

struct TestColumn : ResultColumn {
  bool is_main_p = false;           // a p-value that may enter p_value; without a name, it is written only as that
  std::vector<std::string> labels;  // of a column of labels
};

// Where a test writes: values[v][c] is its column c for the batch's variant v. NaN is a missing value.
struct Values {
  double* first;
  std::size_t stride;

  double* operator[](std::size_t variant) const { return first + variant * stride; }
};

// The two columns of a test of distances.
struct TestResult {
  double statistic = 0;
  double log_p = 0;

  void write(double* columns) const {
    columns[0] = statistic;
    columns[1] = log_p;
  }
};

// It belongs to one thread, and may keep scratch space.
using Runner = std::function<void(VariantBatch&, Values)>;

// For a test that needs every sample's dosage: test(LaneBatch&, Values).
template <class Test>
[[nodiscard]] Runner on_lanes(Test test) {
  return [test](VariantBatch& batch, Values values) {
    batch.in_lanes([&](LaneBatch& lanes, std::size_t first) { test(lanes, Values{values[first], values.stride}); });
  };
}

class VariantTest {
 public:
  virtual ~VariantTest() = default;

  [[nodiscard]] virtual std::vector<TestColumn> columns() const = 0;

  // It may leave out the variants that the covariates explain.
  [[nodiscard]] virtual Runner runner() const = 0;

  // For one of its columns of p-values; empty if that has no permutation p. It is never asked under a mixed model.
  [[nodiscard]] virtual Permuter permuter(std::size_t /*column*/) const { return {}; }

  // What its statistic adds to a swap of two samples in a permutation, in nanoseconds, roughly.
  [[nodiscard]] virtual double cost_of_swap() const { return kMostAxes; }

  // Between its slopes at a null variant, if a meta-analysis needs them.
  [[nodiscard]] virtual Matrix correlations() const { return {}; }
};

struct TestSetup {
  NullModel& model;
  std::size_t source;  // of distances, for a test that runs on each
};

struct TestKind {
  enum class Use : std::uint8_t {
    by_default,  // in --tests, and in p_value
    on_request,  // in --tests, and in p_value when no default test runs
    by_own_flag  // in p_value only if it is a whole method
  };
  enum class Input : std::uint8_t { each_distance, composition, composition_or_distances, outcomes };

  std::string_view name;
  Use use;
  Input input;
  std::unique_ptr<VariantTest> (*make)(const TestSetup&);
  std::string_view method;            // a sentence for a paper
  std::string_view method_on_traits;  // if it has another form there
  double weight = 1;                  // in p_value
  Pooling pooling = Pooling::by_kind;
  Finds finds = Finds::unspecified;
  bool guarded = false;      // see guards.h
  bool conditional = false;  // its set-up is cheap enough to repeat for each signal of a locus
  int bytes_per_pair = 0;    // of memory that it keeps for each distance, unless the cohort is large
  // It takes rounded calls as they are, missing ones included, and deals with the covariates itself.
  bool takes_hard_calls = false;

  [[nodiscard]] bool has_input(const Phenotypes& phenotypes) const;
};

// All tests, in the order of their columns.
[[nodiscard]] const std::vector<const TestKind*>& test_kinds();

// Those with the given names, in that same order.
[[nodiscard]] std::vector<const TestKind*> test_kinds(const std::vector<std::string>& names);

// For a test that has a form on traits besides its form on all pairs of samples.
template <class Test, class OnTraits = Test>
std::unique_ptr<VariantTest> make_test(const TestSetup& setup) {
  if (setup.model.method().on_traits) return std::make_unique<OnTraits>(setup);
  return std::make_unique<Test>(setup);
}

// A name as part of a column's.
[[nodiscard]] std::string without_spaces(std::string name);

}  // namespace composcan::stats
