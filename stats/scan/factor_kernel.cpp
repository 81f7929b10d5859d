#include "stats/scan/factor_kernel.h"

namespace composcan::stats {

FactorKernel::FactorKernel(NullModel& model, const Mixtures& factors) : model_(model), mixing_(factors.mixing) {
  if (mixing_.size() == 0) return;
  const TraitBlock traits = model.add_traits(factors.unit_inputs);
  first_trait_ = traits.first;
  factors_ = matrix_product(traits.directions, mixing_);
  trace_ = factors_.squaredNorm();
  Spectrum spectrum;
  for (const double value : symmetric_eigenvalues(cross_product(factors_))) spectrum.push_back({value});
  if (const double rest = model.degrees() - static_cast<double>(factors_.cols()); rest > 0)
    spectrum.push_back({0, rest});
  // With as many factors as samples, all of one size, every variant has the same q.
  const auto [lowest, highest] = std::ranges::minmax(spectrum, {}, &Eigenvalue::value);
  if (lowest.value > 0.999 * highest.value) return;
  tail_.emplace(spectrum);
  guard_.emplace(factors_, row_squares(factors_), guard_sums_of_factors(factors_), model.space());
}

void FactorKernel::test(VariantBatch& batch, const std::function<void(std::size_t, TestResult)>& use) const {
  LaneTotals q{};
  for (std::size_t v = 0; v < batch.size(); ++v) {
    if (!tail_) {
      use(v, {std::nan(""), std::nan("")});
      continue;
    }
    if (v % kLanes == 0)
      batch.loops().sum_squared_mixtures(batch.correlations(v / kLanes) + first_trait_, mixing_.data(), mixing_.rows(),
                                         mixing_.cols(), &q);
    const double own = q.of[v % kLanes];
    if (!batch.collinear(v)) use(v, {own / trace_, guard_->guarded(tail_->log_p(own), own, batch, v)});
  }
}

Permuter FactorKernel::permuter() const { return model_.permuter(factors_, squared_length); }

}  // namespace composcan::stats
