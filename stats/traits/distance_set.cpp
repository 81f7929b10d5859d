#include "stats/traits/distance_set.h"

#include <algorithm>

#include "support/error.h"

namespace composcan::stats {

void DistanceSet::add(std::string name, DistanceSource distances) {
  // Two files of one matrix at different scales agree to the six digits that such files usually have.
  constexpr double kRounding = 1e-5;
  if (std::ranges::count(names_, name) > 0) {
    throw Error("Two distances are named '{}'. Give each once, or name files with --distance NAME=FILE.", name);
  }
  const double largest = distances.matrix.maxCoeff();
  if (!(largest > 0)) throw Error("The distance '{}' is 0 between all analysed samples. Check its input.", name);
  distances.matrix /= largest;
  distances.coordinates /= largest;
  distances.mean_distances /= largest;
  distances.remainders /= largest * largest;
  const auto same = std::ranges::find_if(sources_, [&](const DistanceSource& other) {
    return ((other.matrix - distances.matrix).array().abs() <= kRounding).all() &&
           ((other.mean_distances - distances.mean_distances).array().abs() <= kRounding).all();
  });
  source_of_.push_back(same - sources_.begin());
  names_.push_back(std::move(name));
  if (same == sources_.end()) sources_.push_back(std::move(distances));
}

const std::string& DistanceSet::name_of(std::size_t source) const {
  return names_[std::ranges::find(source_of_, source) - source_of_.begin()];
}

}  // namespace composcan::stats
