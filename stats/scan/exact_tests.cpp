#include "stats/scan/exact_tests.h"

#include <bit>

#include "stats/centring.h"
#include "stats/low_rank.h"
#include "stats/scan/adjusted_distance.h"
#include "stats/scan/test_suite.h"
#include "support/error.h"

namespace composcan::stats {
namespace {

// One test of one matrix, on its way to being set up.
struct Setup {
  std::size_t matrix;
  const char* test;
  const Memo* memo;  // null where there is no cache, or nothing worth keeping

  [[nodiscard]] Matrix remember(const std::string& part, const std::function<Matrix()>& compute) const {
    return memo == nullptr ? compute() : (*memo)(matrix, fmt::format("{}-{}", test, part), compute);
  }

  [[nodiscard]] PairSums sums(const std::function<PairSums()>& compute) const {
    using Values = std::array<double, sizeof(PairSums) / sizeof(double)>;
    const Matrix column = remember("sums", [&]() -> Matrix {
      return Eigen::Vector<double, Values().size()>(std::bit_cast<Values>(compute()).data());
    });
    Values values{};
    std::copy_n(column.data(), values.size(), values.begin());
    return std::bit_cast<PairSums>(values);
  }

  [[nodiscard]] EigenpairSource eigenpairs(const Matrix& m) const {
    return [this, &m](Index count) {
      const Matrix stacked = remember(fmt::format("eigenpairs{}", count), [&] {
        const Eigensystem leading = leading_eigenpairs(m, count, 2);
        return (Matrix(m.rows() + 1, count) << leading.values.transpose(), leading.vectors).finished();
      });
      return Eigensystem{stacked.row(0), stacked.bottomRows(m.rows())};
    };
  }
};

class ExactTests final : public VariantTests {
 public:
  ExactTests(const DistanceSet& distances, const std::vector<Covariate>& covariates, Index n_samples,
             const TestPlan& plan, const Memo& memo)
      : suite_{SampleSpace(orthonormal_basis(design_columns(covariates, n_samples)))},
        large_(n_samples >= kLargeCohort),
        screens_(large_ && plan.screen) {
    std::vector<std::vector<ResultColumn>> columns;
    for (std::size_t m = 0; m < distances.matrices().size(); ++m) {
      columns.push_back(add_matrix(distances, covariates, plan, {m, "", memo && large_ ? &memo : nullptr}));
    }
    for (std::size_t name = 0; name < distances.names().size(); ++name) {
      for (const ResultColumn& column : columns[distances.matrix_of(name)]) {
        add_column(column.name + distances.suffix(name), column.slot, column.is_log_p);
        if (rank_of_slot_.contains(column.slot))
          screen_ranks_[column.name + distances.suffix(name)] = rank_of_slot_[column.slot];
      }
    }
    if (!plan.log_ratios.names.empty()) add_cell_types(plan.log_ratios);
    suite_.n_slots = n_slots();
    suite_.screened = !screen_ranks_.empty();
  }

  [[nodiscard]] std::unique_ptr<VariantTester> tester() const override { return make_tester(suite_); }
  [[nodiscard]] std::map<std::string, std::int64_t> screen_ranks() const override { return screen_ranks_; }

 private:
  std::vector<ResultColumn> add_matrix(const DistanceSet& set, const std::vector<Covariate>& covariates,
                                       const TestPlan& plan, Setup setup) {
    const Matrix& distances = set.matrices()[setup.matrix];
    const Matrix& basis = suite_.space.basis;
    const auto require_variation = [&](double size) {
      if (size > 1e-7 * distances.norm()) return;
      throw Error(
          "The distance '{}' does not vary between pairs of samples once the covariates are taken out, so there is "
          "nothing to test. Check the matrix and the covariates.",
          set.name_of(setup.matrix));
    };
    std::vector<ResultColumn> columns;
    if (plan.distance) {
      Matrix adjusted = adjusted_distance(distances, covariates, basis);
      require_variation(adjusted.norm());
      setup.test = "distance";
      const std::size_t slot = add_distance_test(adjusted, setup);
      columns.insert(columns.end(), {{"distance_z", slot, false}, {"distance_p", slot + 1, true}});
      suite_.combined_slots.push_back(slot + 1);
    }
    if (!plan.kernel && !plan.interaction) return columns;
    Matrix kernel = gower_matrix(distances, basis);
    require_variation(std::sqrt(kernel.squaredNorm() -
                                std::pow(kernel.trace(), 2) / static_cast<double>(basis.rows() - basis.cols())));
    if (plan.kernel) {
      setup.test = "kernel";
      const std::size_t slot = add_kernel_test(kernel, setup);
      columns.insert(columns.end(), {{"kernel_r2", slot, false}, {"kernel_p", slot + 1, true}});
      suite_.combined_slots.push_back(slot + 1);
    }
    if (plan.interaction) {
      weigh_by_covariate(kernel, *plan.interaction, basis);
      setup.test = "interaction";
      columns.push_back({"interaction_p", add_kernel_test(kernel, setup) + 1, true});
    }
    return columns;
  }

  std::size_t add_distance_test(Matrix& adjusted, const Setup& setup) {
    DistanceTest test(adjusted, setup.sums([&] { return pair_sums(adjusted); }));
    std::optional<DistanceScreen> screen;
    if (screens_) {
      const Vector row_effects = split_row_effects(adjusted);
      screen = DistanceScreen::build(row_effects, adjusted, setup.eigenpairs(adjusted));
    }
    return place(suite_.distance_tests, std::move(test), std::move(screen));
  }

  // The spectrum is the same with and without a screen, so that the two give the same small p-values.
  std::size_t add_kernel_test(Matrix& kernel, const Setup& setup) {
    const Matrix& basis = suite_.space.basis;
    const PairSums sums = setup.sums([&] { return guard_sums(kernel); });
    const Eigensystem leading = large_ ? KernelScreen::eigenpairs(kernel, setup.eigenpairs(kernel)) : Eigensystem{};
    const Spectrum spectrum = large_ ? trace_matched_spectrum(kernel, leading.values, sums, basis.cols())
                                     : residual_spectrum(kernel, basis.cols());
    return place(suite_.kernel_tests, KernelTest(kernel, spectrum, sums),
                 screens_ ? KernelScreen::build(kernel, leading, basis) : std::nullopt);
  }

  template <class Test, class Screen>
  std::size_t place(std::vector<PlacedTest<Test, Screen>>& tests, Test test, std::optional<Screen> screen) {
    const std::size_t slot = reserve_slots(2);
    if (screen) rank_of_slot_[slot + 1] = screen->rank();
    tests.push_back({std::move(test), std::move(screen), slot});
    return slot;
  }

  void add_cell_types(const NamedColumns& log_ratios) {
    const bool alone = suite_.combined_slots.empty();
    suite_.cell_types.emplace(log_ratios.values, suite_.space.basis);
    suite_.cell_type_slot = n_slots();
    for (std::string name : log_ratios.names) {
      std::ranges::replace(name, ' ', '_');
      const std::size_t slot = reserve_slots(CellTypeTest::kValuesPerType);
      add_column("beta." + name, slot);
      add_column("se." + name, slot + 1);
      add_column("p." + name, slot + 2, true);
      if (alone) suite_.combined_slots.push_back(slot + 2);
    }
  }

  TestSuite suite_;
  bool large_;
  bool screens_;
  std::map<std::size_t, Index> rank_of_slot_;
  std::map<std::string, std::int64_t> screen_ranks_;
};

}  // namespace

std::unique_ptr<VariantTests> exact_tests(const DistanceSet& distances, const std::vector<Covariate>& covariates,
                                          Index n_samples, const TestPlan& plan, const Memo& memo) {
  return std::make_unique<ExactTests>(distances, covariates, n_samples, plan, memo);
}

}  // namespace composcan::stats
