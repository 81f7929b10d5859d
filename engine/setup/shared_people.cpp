#include "engine/setup/shared_people.h"

#include <unordered_map>

#include "engine/setup/reopened_run.h"
#include "stats/centring.h"
#include "stats/distributions/kernel_spectrum.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

// Each column takes a degree of freedom from survival, so the axes that hardly move the kernel test are left out.
Matrix tested_traits(const stats::Traits& traits) {
  constexpr double kVarianceLeftOut = 0.02;
  Matrix columns = traits.profile().columns();
  const auto append = [&](const Matrix& more) {
    columns.conservativeResize(Eigen::NoChange, columns.cols() + more.cols());
    if (more.cols() > 0) columns.rightCols(more.cols()) = more;
  };
  for (std::size_t source = 0; source < traits.phenotypes().distances.sources().size(); ++source) {
    append(traits.axes(source).leftCols(stats::count_influential(traits.axes(source), kVarianceLeftOut)));
    append(traits.spread(source));
    append(traits.row_effects(source));
  }
  append(traits.phenotypes().log_ratios.values);
  return stats::unit_residuals(columns, traits.basis()).first;
}

}  // namespace

std::vector<Index> places_among(const std::vector<io::SampleId>& samples, const std::vector<io::SampleId>& others) {
  std::unordered_multimap<std::string_view, Index> by_name;
  for (const io::SampleId& other : others) by_name.emplace(other.individual, std::ssize(by_name));
  std::unordered_map<std::string_view, int> uses;
  for (const io::SampleId& sample : samples) ++uses[sample.individual];
  std::vector<Index> places;
  for (const io::SampleId& sample : samples) {
    const bool unique = by_name.count(sample.individual) == 1 && uses[sample.individual] == 1;
    places.push_back(-1);
    for (auto [at, end] = by_name.equal_range(sample.individual); at != end; ++at) {
      if (unique || others[at->second].family == sample.family) places.back() = at->second;
    }
  }
  return places;
}

SharedPeople shared_people(const std::vector<io::SampleId>& samples, const std::filesystem::path& run,
                           const std::filesystem::path& cache) {
  const ReopenedRun other(io::RunDirectory(run), cache);
  if (other.setup().cohort().phenotypes.survival)
    throw Error("--beyond {}: this is a scan of survival. Name a run of gwas.", run.string());
  const std::vector<Index> places = places_among(samples, other.setup().cohort().samples);
  SharedPeople shared{places.size() - std::ranges::count(places, -1), {}};
  if (shared.count == 0) return shared;
  const Matrix traits = tested_traits(other.setup().autosomes().traits());
  shared.traits.setZero(std::ssize(samples), traits.cols());
  for (Index i = 0; i < shared.traits.rows(); ++i) {
    if (places[i] >= 0) shared.traits.row(i) = traits.row(places[i]);
  }
  return shared;
}

}  // namespace composcan::engine
