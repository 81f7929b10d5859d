#pragma once

#include "engine/composition/metric.h"
#include "stats/survival/prediction.h"

namespace composcan::engine {

// A metric's kernel: the nearest-neighbour Gaussian for a +knn form, (1 + r) / 2 for correlation, and else exp(-d).
// It is repaired if it is not positive semi-definite.
[[nodiscard]] Matrix survival_kernel(MetricDistances& distances, const Metric& metric, Log& log);

inline constexpr const char* kCovariatesModel = "covariates";

struct ModelChoice {
  std::vector<Metric> metrics;
  std::vector<std::string> baseline_types;
  std::string reference_type;
};

// Builds one model at a time. Kernels come from all of the composition, and then keep `samples`, whose covariates x
// are.
void for_each_risk_model(const ModelChoice& choice, const Composition& composition, const std::vector<Index>& samples,
                         const Matrix& x, Log& log,
                         const std::function<void(const std::string& name, const stats::RiskModel&)>& use);

}  // namespace composcan::engine
