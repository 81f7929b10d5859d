#include "io/tables/composition_checks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

bool is_whole(double value) { return value == std::round(value) || std::isnan(value); }

class Checks {
 public:
  explicit Checks(const CompositionFile& composition) : c_(composition), n_(composition.ids.size()), sums_(n_) {
    for (std::size_t type = 0; type < c_.cell_types.size(); ++type) {
      for (std::size_t i = 0; i < n_; ++i) sums_[i] += at(i, type);
    }
    for (const double total : {1.0, 100.0})
      misfits_.emplace_back(total, worst([&](std::size_t i) { return sums_[i] / total; }));
  }

  void refuse_distance_matrix() const {
    if (c_.cell_types.size() != n_ || n_ < 3) return;
    for (std::size_t i = 0; i < n_; ++i) {
      if (at(i, i) != 0 || std::abs(at(i, 0) - at(0, i)) > 1e-3 * at(i, 0)) return;
    }
    throw Error("{}: this is a distance matrix, being symmetric with a zero diagonal. Give it with --distance.",
                c_.file);
  }

  // Suspects are each column alone, and all that lie before and after a run of columns.
  void refuse_extra_columns() const {
    constexpr std::size_t kMostAtOneEnd = 30;
    const std::size_t q = c_.cell_types.size();
    for (std::size_t type = 0; type < q && q > 2; ++type) {
      refuse_if_rest_is_closed({type});
      if (worst([&](std::size_t i) { return 2 * at(i, type) / sums_[i]; }, 1e-3) < 1e-3)
        refuse({type}, "it is the sum of the others");
    }
    for (std::size_t before = 0; before <= kMostAtOneEnd; ++before) {
      for (std::size_t after = 0; after <= kMostAtOneEnd && before + after + 2 <= q; ++after) {
        std::vector<std::size_t> suspects(before + after);
        for (std::size_t k = 0; k < suspects.size(); ++k) suspects[k] = k < before ? k : q - suspects.size() + k;
        if (suspects.size() > 1) refuse_if_rest_is_closed(suspects);
      }
    }
  }

  // Counts have no fixed sum, so what else stands among them shows by its name or by its fractions.
  void refuse_metadata() const {
    constexpr std::array<std::string_view, 7> kMetadata{"age", "sex", "gender", "batch", "bmi", "purity", "pc1"};
    std::vector<std::size_t> named;
    std::vector<std::size_t> fractional;
    std::size_t n_counts = 0;
    for (std::size_t type = 0; type < c_.cell_types.size(); ++type) {
      if (std::ranges::count(kMetadata, loose_name(c_.cell_types[type])) > 0) named.push_back(type);
      const auto column = std::span(c_.values).subspan(type * n_, n_);
      if (!std::ranges::all_of(column, is_whole)) {
        fractional.push_back(type);
      } else if (std::ranges::any_of(column, [](double value) { return value > 1; })) {
        ++n_counts;
      }
    }
    if (worst([&](std::size_t i) { return sums_[i] / (sums_[i] < 10 ? 1 : 100); }) < 0.02) return;
    if (!named.empty()) refuse(named, "by its name, this describes the samples");
    if (!fractional.empty() && n_counts >= 3 * fractional.size())
      refuse(fractional, "it has fractions, among columns of counts");
  }

  [[nodiscard]] bool holds_counts() const {
    return std::ranges::all_of(c_.values, is_whole) && worst([&](std::size_t i) { return sums_[i] / 100; }) > 0.055;
  }

 private:
  [[nodiscard]] double at(std::size_t sample, std::size_t type) const { return c_.values[type * n_ + sample]; }

  void refuse_if_rest_is_closed(const std::vector<std::size_t>& suspects) const {
    constexpr double kRounding = 0.02;
    for (const auto& [total, with] : misfits_) {
      if (with < 1e-3) return;
      const auto rest = [&, whole = total](std::size_t i) {
        double sum = sums_[i];
        for (const std::size_t type : suspects) sum -= at(i, type);
        return sum / whole;
      };
      if (worst(rest, kRounding) < std::min(kRounding, with / 10))
        refuse(suspects, fmt::format("without {} the rows sum to {}", suspects.size() > 1 ? "them" : "it", total));
    }
  }

  [[noreturn]] void refuse(const std::vector<std::size_t>& suspects, const std::string& cause) const {
    std::vector<std::string> names;
    for (const std::size_t type : suspects) names.push_back(c_.cell_types[type]);
    throw Error(
        "{}, column {}: {}. Leave out what is no cell type with --drop-columns, or list the cell types with "
        "--cell-types.",
        c_.file, listed(names), cause);
  }

  // The furthest that the ratio is from 1, among the samples that have values. The search ends at `enough`.
  template <class Ratio>
  [[nodiscard]] double worst(Ratio ratio, double enough = HUGE_VAL) const {
    double furthest = -1;
    for (std::size_t i = 0; i < n_ && furthest < enough; ++i) {
      if (sums_[i] > 0) furthest = std::max(furthest, std::abs(ratio(i) - 1));
    }
    return std::abs(furthest);
  }

  const CompositionFile& c_;
  std::size_t n_;
  std::vector<double> sums_;
  std::vector<std::pair<double, double>> misfits_;  // 1 and 100, and how far the sums are from each
};

}  // namespace

bool holds_counts(const CompositionFile& composition) { return Checks(composition).holds_counts(); }

void refuse_distance_matrix(const CompositionFile& composition) { Checks(composition).refuse_distance_matrix(); }

void refuse_other_columns(const CompositionFile& composition) {
  const Checks checks(composition);
  checks.refuse_extra_columns();
  checks.refuse_metadata();
}

}  // namespace composcan::io
