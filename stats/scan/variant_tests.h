#pragma once

// What a scan computes for each variant, whatever the method.

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stats/design.h"
#include "stats/scan/lane_loops.h"

namespace composcan::stats {

// Raise this with any change that gives other rows for the same inputs and settings. Jobs of different revisions are
// refused in one run.
inline constexpr int kNumericsRevision = 2;

// Named distance matrices. Those that are multiples of one another give the same tests, and are kept once.
class DistanceSet {
 public:
  // Scales the matrix to a largest entry of 1, which no test notices and single precision needs.
  void add(std::string name, Matrix distances);

  [[nodiscard]] const std::vector<Matrix>& matrices() const { return matrices_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::size_t matrix_of(std::size_t name) const { return matrix_of_[name]; }
  [[nodiscard]] const std::string& name_of(std::size_t matrix) const;

  // What follows a column's name: nothing for a single matrix, else ".NAME".
  [[nodiscard]] std::string suffix(std::size_t name) const { return names_.size() > 1 ? "." + names_[name] : ""; }

 private:
  std::vector<Matrix> matrices_;
  std::vector<std::string> names_;
  std::vector<std::size_t> matrix_of_;
};

struct NamedColumns {
  std::vector<std::string> names;
  Matrix values;
};

struct TestPlan {
  bool distance = true;
  bool kernel = true;
  NamedColumns log_ratios;            // for the per-cell-type scan; may be empty
  std::optional<Vector> interaction;  // the interacting covariate, which is among the covariates too
  bool screen = true;                 // in a large cohort
};

struct ResultColumn {
  std::string name;
  std::size_t slot = 0;   // its place among a variant's values
  bool is_log_p = false;  // stored as a natural logarithm, printed as a probability
};

// One thread's tests. It holds variants back until enough of them fill the vector lanes.
class VariantTester {
 public:
  virtual ~VariantTester() = default;

  // NaN is a missing dosage.
  virtual void add(std::span<const float> dosages, const DosageSummary& summary) = 0;

  // The values of all variants added since the last call, n_slots() for each. They last until the next add().
  [[nodiscard]] virtual std::span<const double> finish() = 0;
};

class VariantTests {
 public:
  // The combined p and its -log10. The first is NaN for a variant that the covariates explain.
  enum Slot : std::uint8_t { kLogP, kNegLog10P, kFirstOwnSlot };

  virtual ~VariantTests() = default;

  [[nodiscard]] const std::vector<ResultColumn>& columns() const { return columns_; }
  [[nodiscard]] std::size_t n_slots() const { return n_slots_; }
  [[nodiscard]] virtual std::unique_ptr<VariantTester> tester() const = 0;

  // The rank at which each screened test is approximated, by its column of p-values.
  [[nodiscard]] virtual std::map<std::string, std::int64_t> screen_ranks() const { return {}; }

  static void set_combined(double* values, double log_p);

 protected:
  // Returns the first of `count` new slots.
  std::size_t reserve_slots(std::size_t count) { return (n_slots_ += count) - count; }
  void add_column(std::string name, std::size_t slot, bool is_log_p = false) {
    columns_.push_back({std::move(name), slot, is_log_p});
  }

 private:
  std::vector<ResultColumn> columns_{{"p_value", kLogP, true}, {"neg_log_10_p_value", kNegLog10P, false}};
  std::size_t n_slots_ = kFirstOwnSlot;
};

}  // namespace composcan::stats
