#include "stats/locus/conditional_tests.h"

#include "stats/scan/variant_tester.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

std::vector<Covariate> with_variants(std::vector<Covariate> covariates, const std::vector<const HeldDosages*>& given) {
  for (const HeldDosages* variant : given) covariates.push_back({"variant", variant->centred(), {}});
  return covariates;
}

}  // namespace

Vector with_mean_for_missing(std::span<const float> dosages) {
  double sum = 0;
  double n_called = 0;
  for (const float dosage : dosages) {
    if (std::isnan(dosage)) continue;
    sum += dosage;
    ++n_called;
  }
  const double mean = sum / std::max(n_called, 1.0);
  Vector filled(std::ssize(dosages));
  for (Index i = 0; i < filled.size(); ++i) filled[i] = std::isnan(dosages[i]) ? mean : dosages[i];
  return filled;
}

Vector HeldDosages::centred() const {
  const Vector g = with_mean_for_missing(values);
  return g.array() - g.mean();
}

Matrix test_variants(const TestSuite& tests, std::span<const HeldDosages> variants) {
  constexpr Index kAtOnce = 256;
  Matrix values(tests.n_slots(), variants.size());
  parallel_for((values.cols() + kAtOnce - 1) / kAtOnce, [&](Index part) {
    VariantTester tester(tests);
    for (const HeldDosages& variant :
         variants.subspan(part * kAtOnce, std::min(kAtOnce, values.cols() - part * kAtOnce)))
      tester.add(variant.values, variant.summary);
    std::ranges::copy(tester.finish(), values.col(part * kAtOnce).data());
  });
  return values;
}

ConditionalTests::ConditionalTests(const NullModel& model, const std::vector<const HeldDosages*>& given,
                                   const TestPlan& plan)
    : traits_(model.traits().phenotypes(), with_variants(model.traits().covariates(), given),
              model.traits().basis().rows()),
      suite_(traits_, plan, model.covariance()) {}

}  // namespace composcan::stats
