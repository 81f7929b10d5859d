// Do several cell types move, however rare? The kernel test on columns in which all types and lineages weigh alike.

#include "stats/scan/factor_kernel.h"

namespace composcan::stats {
namespace {

// Under a mixed model each column has its own heritability, and so is a trait of its own.
Mixtures factors_of(const NullModel& model) {
  const Mixtures& profile = model.traits().profile();
  return model.covariance()->is_mixed() && profile.mixing.size() > 0 ? Mixtures::of_columns(profile.columns())
                                                                     : profile;
}

class ProfileTest final : public VariantTest {
 public:
  explicit ProfileTest(const TestSetup& setup) : kernel_(setup.model, factors_of(setup.model)) {}

  [[nodiscard]] std::vector<TestColumn> columns() const override {
    return {{{"profile_p", ColumnKind::p_value}, true}};
  }

  [[nodiscard]] Runner runner() const override {
    return [this](VariantBatch& batch, Values values) {
      kernel_.test(batch, [values](std::size_t v, TestResult result) { values[v][0] = result.log_p; });
    };
  }

  [[nodiscard]] Permuter permuter(std::size_t) const override { return kernel_.permuter(); }

 private:
  FactorKernel kernel_;
};

}  // namespace

extern const TestKind kProfile{
    .name = "profile",
    .use = TestKind::Use::by_default,
    .input = TestKind::Input::composition_or_distances,
    .make = make_test<ProfileTest>,
    .method =
        "Joint changes were tested with a kernel of the whitened normal scores of all cell types and lineages or, "
        "without a composition, of the leading principal coordinates.",
    .pooling = Pooling::profile,
    .guarded = true,
    .conditional = true};

}  // namespace composcan::stats
