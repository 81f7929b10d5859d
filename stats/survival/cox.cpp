#include "stats/survival/cox.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "stats/centring.h"
#include "stats/linear_algebra.h"
#include "stats/maximise.h"
#include "stats/tails.h"

namespace composcan::stats {
namespace {

[[noreturn]] void give_up() {
  throw NoConvergence(
      "the fit does not converge: a predictor is collinear with the others, or separates the deaths from the rest");
}

// On the coefficients of standardised columns. It moves a finite estimate by far less than is printed, and stops an
// infinite one where the other coefficients are at their limits.
constexpr double kRidge = 1e-8;

bool is_factored(const Matrix& v) { return v.cols() < v.rows(); }

// Newton's method on (a, beta). A factored Jacobian is reused for as long as it converges quickly.
class CoxSolver {
 public:
  CoxSolver(const Outcomes& outcomes, const Matrix& x, const Matrix& v)
      : likelihood_(outcomes), v_(v), m_(v.cols()), p_(x.cols()) {
    if (std::ranges::none_of(outcomes, &Outcome::died)) throw NoConvergence("there are no events");
    x_ = centred_columns(x);
    scales_ = column_squares(x_).cwiseSqrt() / std::sqrt(x.rows());
    for (Index k = 0; k < p_; ++k) {
      if (!(scales_[k] > 1e-12 * x.col(k).norm())) throw NoConvergence("a predictor is constant");
    }
    x_ = scaled_columns(std::move(x_), scales_.cwiseInverse());
  }

  // `jacobian` may come from a similar problem, and leaves as that of the solution.
  CoxFit solve(const CoxFit* start, std::optional<LuFactors>& jacobian) {
    Vector point = Vector::Zero(m_ + p_);
    if (start != nullptr) {
      Vector earlier(m_ + p_);
      earlier.head(m_) = start->a;
      earlier.tail(p_) = start->beta.cwiseProduct(scales_);
      if (move_to(earlier) > move_to(point)) point = earlier;
    }
    double value = move_to(point);

    double last_size = std::numeric_limits<double>::infinity();
    for (int iteration = 0; m_ + p_ > 0; ++iteration) {
      Vector right_side(m_ + p_);
      right_side.head(m_) = pulled_back(likelihood_.gradient()) - point.head(m_);
      right_side.tail(p_) = cross_product(x_, likelihood_.gradient()) - kRidge * point.tail(p_);
      const double size = right_side.cwiseAbs().maxCoeff();
      if (!jacobian || m_ == 0 || size > 0.3 * last_size) jacobian.emplace(jacobian_here());
      last_size = size;
      Vector step = jacobian->solve(right_side);
      if (size < 1e-9 * std::sqrt(x_.rows())) break;
      if (iteration == 200 || !step.allFinite() || (point.tail(p_).array().abs() > 50).any()) give_up();
      // The likelihood is flat along an infinite coefficient, so it would accept any step there.
      constexpr double kLongestStep = 2;
      if (p_ > 0) step /= std::max(1.0, step.tail(p_).cwiseAbs().maxCoeff() / kLongestStep);
      double next = move_to(point + step);
      for (int halvings = 0; !(next >= value - 1e-10 * std::abs(value)) && halvings < 40; ++halvings)
        next = move_to(point + (step /= 2));
      point += step;
      value = next;
    }
    return describe(point, value + ridge_penalty(point), jacobian.emplace(jacobian_here()));
  }

 private:
  [[nodiscard]] double ridge_penalty(const Vector& point) const { return kRidge * point.tail(p_).squaredNorm() / 2; }

  double move_to(const Vector& point) {
    Vector eta = x_ * point.tail(p_);
    if (m_ == 0) return likelihood_.evaluate(eta) - ridge_penalty(point);
    const Vector b = v_ * point.head(m_);
    return likelihood_.evaluate(eta + b) - ridge_penalty(point) -
           (is_factored(v_) ? point.head(m_).squaredNorm() : point.head(m_).dot(b)) / 2;
  }

  // From a row for each sample to a row for each entry of a.
  [[nodiscard]] Matrix pulled_back(Matrix by_sample) const {
    if (m_ == 0) return Matrix(0, by_sample.cols());
    return is_factored(v_) ? cross_product(v_, by_sample) : std::move(by_sample);
  }

  // [ I + W V    W X   ]    or    [ I + F' W F   F' W X ]
  // [ X' W V   X' W X  ]          [   X' W F     X' W X ]
  [[nodiscard]] Matrix jacobian_here() const {
    Matrix jacobian(m_ + p_, m_ + p_);
    const Matrix wx = likelihood_.information_times(x_);
    jacobian.bottomRightCorner(p_, p_) = cross_product(x_, wx) + kRidge * Matrix::Identity(p_, p_);
    if (m_ == 0) return jacobian;
    jacobian.topLeftCorner(m_, m_) = pulled_back(likelihood_.information_times(v_));
    jacobian.diagonal().head(m_).array() += 1;
    jacobian.topRightCorner(m_, p_) = pulled_back(wx);
    jacobian.bottomLeftCorner(p_, m_) = cross_product(wx, v_);
    return jacobian;
  }

  // The inverse's corner is cov(beta), and det(jacobian) = det(I + W V) / det(cov(beta)).
  [[nodiscard]] CoxFit describe(const Vector& point, double value, const LuFactors& jacobian) const {
    const Matrix picks_beta = Matrix::Identity(m_ + p_, m_ + p_).rightCols(p_);
    const Matrix covariance = cross_product(picks_beta, jacobian.solve(picks_beta));
    constexpr double kLargestFiniteVariance = 1e3;  // of the coefficient of a standardised column
    Vector errors(p_);
    for (Index k = 0; k < p_; ++k) {
      if (!(covariance(k, k) > 0)) give_up();
      errors[k] = covariance(k, k) < kLargestFiniteVariance ? std::sqrt(covariance(k, k)) / scales_[k] : std::nan("");
    }
    return {point.tail(p_).cwiseQuotient(scales_),
            errors,
            point.head(m_),
            likelihood_.gradient(),
            value,
            value - (jacobian.log_determinant() + LuFactors(covariance).log_determinant()) / 2};
  }

  PartialLikelihood likelihood_;
  const Matrix& v_;
  Index m_;
  Index p_;
  Matrix x_;  // standardised
  Vector scales_;
};

}  // namespace

// A column adds no information if it is constant within strata, or varies only among those who are never at risk.
std::vector<Index> informative_columns(const Matrix& x, const Outcomes& outcomes) {
  if (x.cols() == 0) return {};
  PartialLikelihood likelihood(outcomes);
  likelihood.evaluate(Vector::Zero(x.rows()));
  const Matrix unit = unit_residuals(x, orthonormal_basis(Matrix(x.rows(), 0))).first;
  Matrix information = cross_product(unit, likelihood.information_times(unit));
  std::vector<Index> kept;
  for (Index k = 0; k < x.cols(); ++k) {
    if (!(information(k, k) > 1e-10 * likelihood.expected().mean())) continue;
    kept.push_back(k);
    const double pivot = information(k, k);
    information -= matrix_product(information.middleCols(k, 1), information.middleRows(k, 1)) / pivot;
  }
  return kept;
}

Matrix cox_columns(const std::vector<Covariate>& covariates, const Outcomes& outcomes) {
  const Matrix x = design_columns(covariates, std::ssize(outcomes));
  return select_columns(x, informative_columns(x, outcomes));
}

CoxFit fit_cox(const Outcomes& outcomes, const Matrix& x, const Matrix& v) {
  std::optional<LuFactors> jacobian;
  return CoxSolver(outcomes, x, v).solve(nullptr, jacobian);
}

RatioEstimate CoxFit::last_hazard_ratio() const {
  const double se = standard_errors[beta.size() - 1];
  return {std::isnan(se) ? se : beta[beta.size() - 1], se};
}

ProportionalHazards test_proportional_hazards(const Outcomes& outcomes, const Matrix& x, const CoxFit& fit) {
  const std::vector<Index> finite =
      indices_where(x.cols(), [&](Index k) { return !std::isnan(fit.standard_errors[k]); });
  if (finite.empty() || finite.back() != x.cols() - 1) return {};
  const Matrix z = centred_columns(select_columns(x, finite));
  const std::vector<SurvivalStep> curve = kaplan_meier(outcomes);
  PartialLikelihood likelihood(outcomes);
  // The information of z, of z with z g(t), and of z g(t) alone; and the score of z g(t).
  std::array<Matrix, 3> information;
  Vector score;
  for (int power = 0; power < 3; ++power) {
    likelihood.weigh_times([&](double time) {
      const auto step = std::ranges::lower_bound(curve, time, {}, &SurvivalStep::time);
      return std::pow(step == curve.begin() ? 0 : 1 - step[-1].survival, power);
    });
    likelihood.evaluate(matrix_product(x, fit.beta));
    information[power] = cross_product(z, likelihood.information_times(z));
    if (power == 1) score = cross_product(z, likelihood.gradient());
  }
  const Matrix variance =
      information[2] - matrix_product(information[1], LuFactors(information[0]).solve(information[1]));
  const Index last = z.cols() - 1;
  if (!(variance(last, last) > 1e-9 * information[2](last, last))) return {};
  return {log_chi_square_tail(score[last] * score[last] / variance(last, last), 1),
          log_chi_square_tail(score.dot(solve_normal_equations(variance, score)), static_cast<double>(z.cols()))};
}

double score_test_log_p(const Outcomes& outcomes, const Matrix& x) {
  PartialLikelihood likelihood(outcomes);
  likelihood.evaluate(Vector::Zero(x.rows()));
  const Vector score = cross_product(x, likelihood.gradient());
  const double statistic = score.dot(solve_normal_equations(cross_product(x, likelihood.information_times(x)), score));
  return log_chi_square_tail(statistic, static_cast<double>(x.cols()));
}

KernelCoxFit fit_kernel_cox(const Outcomes& outcomes, const Matrix& x, const Matrix& kernel) {
  constexpr double kHopeless = 3;  // below the best log-likelihood so far
  const std::vector<double> grid{-6, -4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2};
  const double mean_diagonal = is_factored(kernel) ? row_squares(kernel).mean() : kernel.diagonal().mean();
  const auto variance_at = [&](double log10) { return std::pow(10, log10) / mean_diagonal; };
  std::map<double, CoxFit> fits;
  std::optional<LuFactors> jacobian;
  const auto integrated = [&](double log10) {
    if (fits.contains(log10)) return fits[log10].integrated;
    const auto nearest =
        std::ranges::min_element(fits, {}, [&](const auto& fit) { return std::abs(fit.first - log10); });
    const double scale = is_factored(kernel) ? std::sqrt(variance_at(log10)) : variance_at(log10);
    CoxFit fit =
        CoxSolver(outcomes, x, scale * kernel).solve(nearest == fits.end() ? nullptr : &nearest->second, jacobian);
    return (fits[log10] = std::move(fit)).integrated;
  };
  std::vector<double> values;
  for (const double point : grid) {
    values.push_back(integrated(point));
    if (values.back() < std::ranges::max(values) - kHopeless) break;
  }
  const bool at_bound = std::ranges::max_element(values) == values.begin();
  // Brent's tolerance is relative, so the search is shifted away from 0.
  constexpr double kShift = 10;
  std::vector<double> shifted = grid;
  for (double& point : shifted) point += kShift;
  const double best =
      at_bound ? grid[0]
               : refine_maximum(shifted, values, 14, [&](double at) { return integrated(at - kShift); }) - kShift;
  return {fits.at(best), variance_at(best), at_bound};
}

}  // namespace composcan::stats
