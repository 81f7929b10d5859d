#include "stats/survival/prediction.h"

#include <algorithm>

#include "stats/composition/kernels.h"
#include "stats/low_rank.h"
#include "stats/normal_scores.h"
#include "stats/quantiles.h"

namespace composcan::stats {
namespace {

// K[test, training] times the martingale residuals of the null model, for all splits in one product.
Matrix limit_risks(const Matrix& kernel, const Outcomes& outcomes, const std::vector<Split>& splits) {
  Matrix residuals = Matrix::Zero(kernel.rows(), std::ssize(splits));
  for (Index s = 0; s < residuals.cols(); ++s) {
    const std::vector<Index>& training = splits[s].training;
    PartialLikelihood likelihood(outcomes_of(outcomes, training));
    likelihood.evaluate(Vector::Zero(std::ssize(training)));
    for (Index i = 0; i < std::ssize(training); ++i) residuals(training[i], s) = likelihood.gradient()[i];
  }
  return matrix_product(kernel, residuals);
}

// Column by column, so that samples with equal rows tie exactly.
Vector linear_predictor(const Matrix& x, const Vector& beta) {
  Vector sum = Vector::Zero(x.rows());
  for (Index c = 0; c < x.cols(); ++c) sum += beta[c] * x.col(c);
  return sum;
}

double median_concordance(const RiskModel& model, const Outcomes& outcomes, const std::vector<Split>& splits) {
  const Matrix limits = model.x.cols() == 0 ? limit_risks(model.kernel, outcomes, splits) : Matrix();
  std::vector<double> scores;
  for (Index s = 0; s < std::ssize(splits); ++s) {
    try {
      const Vector risks = model.x.cols() == 0 ? select_entries(limits.col(s), splits[s].test)
                                               : predict(model, outcomes, splits[s]).risks;
      if (const double c = concordance(outcomes_of(outcomes, splits[s].test), risks); !std::isnan(c))
        scores.push_back(c);
    } catch (const NoConvergence&) {
      scores.push_back(0.5);  // no prediction at all
    }
  }
  return scores.empty() ? 0.5 : quantile(scores, 0.5);
}

}  // namespace

std::vector<Split> random_splits(Index n, int count, std::uint64_t seed) {
  std::vector<Split> splits;
  for (int s = 0; s < count; ++s) {
    std::vector<Index> order = index_range(n);
    Random(~seed, s).shuffle(std::span(order));  // another stream than the shuffles of outcomes
    const auto cut = order.begin() + std::lround(0.7 * static_cast<double>(n));
    splits.push_back({{order.begin(), cut}, {cut, order.end()}});
  }
  return splits;
}

Matrix factors_for_fitting(const Matrix& kernel) {
  if (kernel.rows() <= kLargestWholeKernel) return {};
  return root_factors(leading_eigenpairs(kernel, kLeadingOfLargeKernel, 3));
}

Prediction predict(const RiskModel& model, const Outcomes& outcomes, const Split& split) {
  const std::vector<Index>& training = split.training;
  const Outcomes known = outcomes_of(outcomes, training);
  // A rare category may be absent from the training samples.
  const std::vector<Index> columns = informative_columns(select_rows(model.x, training), known);
  const Matrix x = select_block(model.x, training, columns);
  const Matrix x_test = select_block(model.x, split.test, columns);
  if (model.kernel.size() == 0) return {linear_predictor(x_test, fit_cox(known, x).beta)};

  const bool factored = model.factors.size() > 0 && model.factors.cols() < std::ssize(training);
  const KernelCoxFit fit = fit_kernel_cox(
      known, x, factored ? select_rows(model.factors, training) : select_block(model.kernel, training, training));
  Vector risks = linear_predictor(x_test, fit.beta);
  for (Index k = 0; k < std::ssize(training); ++k) {
    for (Index i = 0; i < risks.size(); ++i)
      risks[i] += fit.residuals[k] * (fit.variance * model.kernel(split.test[i], training[k]));
  }
  return {std::move(risks), fit.variance, fit.at_lower_bound};
}

double proportional_hazards_of_risks(const Outcomes& outcomes, const std::vector<Split>& splits,
                                     const std::vector<Prediction>& predictions) {
  Vector sums = Vector::Zero(std::ssize(outcomes));
  Vector counts = sums;
  for (std::size_t s = 0; s < splits.size(); ++s) {
    const Matrix scores = normal_scores(predictions[s].risks);
    for (Index i = 0; i < scores.rows(); ++i) {
      sums[splits[s].test[i]] += scores(i, 0);
      ++counts[splits[s].test[i]];
    }
  }
  const std::vector<Index> tested = indices_where(counts.size(), [&](Index i) { return counts[i] > 0; });
  const Outcomes own = outcomes_of(outcomes, tested);
  const Matrix risks = select_rows(divided_rows(sums, counts), tested);
  try {
    return test_proportional_hazards(own, risks, fit_cox(own, risks)).last_log_p;
  } catch (const NoConvergence&) {
    return std::nan("");
  }
}

PermutationResult outcome_shuffle_test(const RiskModel& model, const Outcomes& outcomes,
                                       const std::vector<Split>& splits, const PermutationOptions& options) {
  Blocks strata;
  for (int i = 0; i < std::ssize(outcomes); ++i) {
    strata.resize(std::max<std::size_t>(strata.size(), outcomes[i].stratum + 1));
    strata[outcomes[i].stratum].push_back({{i}, i});
  }
  std::erase_if(strata, [](const std::vector<Unit>& units) { return units.empty(); });
  const auto statistic = [&](std::span<const int> arrangement) {
    return median_concordance(model, outcomes_of(outcomes, {arrangement.begin(), arrangement.end()}), splits);
  };
  return permutation_test(strata, one_at_a_time(statistic), options);
}

}  // namespace composcan::stats
