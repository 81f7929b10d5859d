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
  const Eigen::ArrayXd g = Eigen::Map<const Eigen::ArrayXf>(dosages.data(), std::ssize(dosages)).cast<double>();
  const double mean =
      g.isNaN().select(0, g).sum() / static_cast<double>(std::max<Index>(g.size() - g.isNaN().count(), 1));
  return g.isNaN().select(mean, g);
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
