#include "stats/scan/variant_tests.h"

#include <algorithm>
#include <numbers>

#include "support/error.h"

namespace composcan::stats {

void DistanceSet::add(std::string name, Matrix distances) {
  // Two files of one matrix at different scales agree to the six digits that such files usually have.
  constexpr double kRounding = 1e-5;
  if (std::ranges::count(names_, name) > 0) {
    throw Error("Two distances are named '{}'. Give each once, or name files with --distance NAME=FILE.", name);
  }
  const double largest = distances.maxCoeff();
  if (!(largest > 0)) throw Error("The distance '{}' is 0 between all analysed samples. Check its input.", name);
  distances /= largest;
  const auto same = std::ranges::find_if(
      matrices_, [&](const Matrix& other) { return ((other - distances).array().abs() <= kRounding).all(); });
  matrix_of_.push_back(same - matrices_.begin());
  names_.push_back(std::move(name));
  if (same == matrices_.end()) matrices_.push_back(std::move(distances));
}

const std::string& DistanceSet::name_of(std::size_t matrix) const {
  return names_[std::ranges::find(matrix_of_, matrix) - matrix_of_.begin()];
}

void VariantTests::set_combined(double* values, double log_p) {
  values[kLogP] = log_p;
  values[kNegLog10P] = -log_p / std::numbers::ln10;
}

}  // namespace composcan::stats
