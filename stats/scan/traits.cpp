#include "stats/scan/traits.h"

#include <bit>

#include "stats/centring.h"
#include "stats/low_rank.h"
#include "stats/normal_scores.h"
#include "stats/scan/adjusted_distance.h"
#include "stats/scan/screen.h"
#include "support/error.h"

namespace composcan::stats {
namespace {

constexpr Index kMostAxes = 64;

// Largest first. An eigenvalue far below the largest is the rounding of a matrix that was read from text.
std::vector<Index> leading_positive(const Vector& values) {
  constexpr double kRounding = 1e-6;
  std::vector<Index> order;
  const double floor = kRounding * values.cwiseAbs().maxCoeff();
  for (Index k = 0; k < values.size(); ++k) {
    if (values[k] > floor) order.push_back(k);
  }
  std::ranges::stable_sort(order, std::greater(), [&](Index k) { return values[k]; });
  order.resize(std::min(std::ssize(order), kMostAxes));
  return order;
}

Matrix axes_of(const Eigensystem& system) {
  const std::vector<Index> order = leading_positive(system.values);
  return system.vectors(Eigen::all, order) * system.values(order).cwiseSqrt().asDiagonal();
}

// The axes of X X', from whichever of X X' and X' X is smaller.
Matrix axes_of_points(const Matrix& x) {
  if (x.cols() >= x.rows()) return axes_of(largest_eigenpairs(parallel_product(x, x.transpose()), kMostAxes));
  const Eigensystem system = largest_eigenpairs(parallel_product(x.transpose(), x), kMostAxes);
  const std::vector<Index> order = leading_positive(system.values);
  return order.empty() ? Matrix(x.rows(), 0) : parallel_product(x, system.vectors(Eigen::all, order));
}

}  // namespace

Traits::Traits(const Phenotypes& phenotypes, std::vector<Covariate> covariates, Index n_samples, Memo memo)
    : phenotypes_(phenotypes),
      covariates_(std::move(covariates)),
      basis_(orthonormal_basis(design_columns(covariates_, n_samples))),
      memo_(std::move(memo)) {}

template <class Value, class Compute>
const Value& Traits::once(std::map<std::size_t, Value>& known, std::size_t source, Compute compute) const {
  const std::scoped_lock lock(mutex_);
  if (!known.contains(source)) known.emplace(source, compute());
  return known.at(source);
}

void Traits::require_variation(std::size_t source, double size) const {
  if (size > 1e-7 * phenotypes_.distances.sources()[source].matrix.norm()) return;
  throw Error(
      "The distance '{}' does not vary between pairs of samples once the covariates are taken out, so there is "
      "nothing to test. Check the matrix and the covariates.",
      phenotypes_.distances.name_of(source));
}

Matrix Traits::adjusted_distance(std::size_t source) const {
  Matrix adjusted = stats::adjusted_distance(phenotypes_.distances.sources()[source].matrix, covariates_, basis_);
  require_variation(source, adjusted.norm());
  return adjusted;
}

Matrix Traits::kernel(std::size_t source) const {
  Matrix k = gower_matrix(phenotypes_.distances.sources()[source].matrix, basis_);
  const auto degrees = static_cast<double>(basis_.rows() - basis_.cols());
  require_variation(source, std::sqrt(k.squaredNorm() - std::pow(k.trace(), 2) / degrees));
  return k;
}

const Matrix& Traits::axes(std::size_t source) const {
  return once(axes_, source, [&] {
    const Matrix& coordinates = phenotypes_.distances.sources()[source].coordinates;
    if (coordinates.size() > 0 && std::min(coordinates.rows(), coordinates.cols()) < kLargeCohort)
      return axes_of_points(residuals_of(coordinates, basis_));
    if (!large()) return axes_of(largest_eigenpairs(kernel(source), kMostAxes));
    return axes_of(leading_.contains(source) ? leading_.at(source) : leading_eigenpairs(source, kernel(source)));
  });
}

const Vector& Traits::row_effects(std::size_t source) const {
  return once(row_effects_, source, [&] { return row_sums(adjusted_distance(source)); });
}

const Vector& Traits::spread(std::size_t source) const {
  return once(spreads_, source, [&]() -> Vector {
    // A sample that the covariates fit exactly, as the only one of its category, has no residual whatever its score.
    const Eigen::ArrayXd left = 1 - basis_.rowwise().squaredNorm().array();
    return normal_scores((left > 1e-9).select(kernel(source).diagonal().array() / left, 0));
  });
}

Matrix Traits::profile_inputs() const {
  const LineageTraits& lineages = phenotypes_.lineages;
  if (lineages.n_tested > 0) return lineages.values.leftCols(lineages.n_tested);
  Matrix scores(basis_.rows(), 0);
  for (std::size_t source = 0; source < phenotypes_.distances.sources().size(); ++source) {
    const Index count = std::min({Index{32}, std::max<Index>(basis_.rows() / 10, 1), axes(source).cols()});
    scores.conservativeResize(Eigen::NoChange, scores.cols() + count);
    scores.rightCols(count) = normal_scores(axes(source).leftCols(count));
  }
  return scores(Eigen::all, distinct_columns(scores));
}

// Rare and common types weigh alike, and the ridge silences the directions that shares summing to 1 leave empty.
const Mixtures& Traits::profile() const {
  return once(profile_, 0, [&] {
    constexpr double kRidge = 0.1;
    Mixtures profile{unit_residuals(profile_inputs(), basis_).first};
    if (profile.unit_inputs.cols() == 0) return profile;
    const Matrix axes = axes_of_points(profile.unit_inputs);  // U S
    if (axes.cols() == 0) return profile;
    const Eigen::ArrayXd squares = axes.colwise().squaredNorm();
    profile.mixing =
        profile.unit_inputs.transpose() * axes * (squares * (squares + kRidge).sqrt()).inverse().matrix().asDiagonal();
    return profile;
  });
}

const Eigensystem& Traits::leading_eigenpairs(std::size_t source, const Matrix& its_kernel) const {
  return once(leading_, source, [&] {
    return KernelScreen::eigenpairs(its_kernel, remembered_eigenpairs(source, "kernel", its_kernel));
  });
}

Matrix Traits::remembered(std::size_t source, const std::string& name, const std::function<Matrix()>& compute) const {
  return memo_ && large() ? memo_(source, name, compute) : compute();
}

PairSums Traits::remembered_sums(std::size_t source, const std::string& name,
                                 const std::function<PairSums()>& compute) const {
  using Numbers = std::array<double, sizeof(PairSums) / sizeof(double)>;
  const Matrix column = remembered(source, name + "-sums", [&]() -> Matrix {
    return Eigen::Vector<double, Numbers().size()>(std::bit_cast<Numbers>(compute()).data());
  });
  Numbers values{};
  std::copy_n(column.data(), values.size(), values.begin());
  return std::bit_cast<PairSums>(values);
}

EigenpairSource Traits::remembered_eigenpairs(std::size_t source, const std::string& name,
                                              const Matrix& symmetric) const {
  return [this, source, name, &symmetric](Index count) {
    const Matrix stacked = remembered(source, fmt::format("{}-eigenpairs{}", name, count), [&] {
      const Eigensystem leading = stats::leading_eigenpairs(symmetric, count, 2);
      return (Matrix(symmetric.rows() + 1, count) << leading.values.transpose(), leading.vectors).finished();
    });
    return Eigensystem{stacked.row(0), stacked.bottomRows(symmetric.rows())};
  };
}

}  // namespace composcan::stats
