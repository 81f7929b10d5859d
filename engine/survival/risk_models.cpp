#include "engine/survival/risk_models.h"

#include "io/text.h"
#include "stats/composition/kernels.h"

namespace composcan::engine {

Matrix survival_kernel(MetricDistances& distances, const Metric& metric, Log& log) {
  const Matrix& d = distances.base(metric);
  Matrix kernel = metric.neighbours > 0 ? stats::nearest_neighbour_kernel(d, distances.radii(metric), metric.sigma)
                  : metric.base == Metric::Base::correlation ? Matrix(1 - d.array())
                                                             : stats::exponential_kernel(d, 1, 1);
  if (stats::repair_kernel(kernel)) log.note("{}: the kernel's negative eigenvalues were set to 0", metric.name);
  return kernel;
}

void for_each_risk_model(const ModelChoice& choice, const Composition& composition, const std::vector<Index>& samples,
                         const Matrix& x, Log& log,
                         const std::function<void(const std::string&, const stats::RiskModel&)>& use) {
  MetricDistances distances(composition);
  for (const Metric& metric : choice.metrics) {
    stats::RiskModel model{x, select_block(survival_kernel(distances, metric, log), samples, samples)};
    // Entries that small would become subnormal in the fit, and slow it many times over.
    for (double& entry : std::span(model.kernel.data(), model.kernel.size()))
      entry = std::abs(entry) > 1e-100 ? entry : 0;
    model.factors = stats::factors_for_fitting(model.kernel);
    use(metric.name, model);
  }
  for (const std::string& name : choice.baseline_types) {
    const Index type = reference_type(composition, name);
    const Index reference = reference_type(composition, choice.reference_type);
    if (type == reference)
      throw Error("--baseline-type {} is the reference type. Name another --reference-type.", io::in_quotes(name));
    const stats::RiskModel model{
        side_by_side(x, select_block(all_log_ratios(composition, reference), samples, {type}))};
    log.note("{}: its log-ratio to {}", name, io::in_quotes(composition.cell_types[reference]));
    use(name, model);
  }
  // What the other models must beat before the composition can be said to predict.
  if (x.cols() > 0) use(kCovariatesModel, {x, {}});
}

}  // namespace composcan::engine
