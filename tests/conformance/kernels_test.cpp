#include "stats/composition/kernels.h"

#include <numeric>

#include "engine/composition/metric.h"
#include "stats/centring.h"
#include "stats/composition/distances.h"
#include "stats/linear_algebra.h"
#include "tests/conformance/colon_cohort.h"

namespace composcan::test {
namespace {

class KernelConformance : public ColonConformance {
 protected:
  Matrix matrix_named(const std::string& name) {
    engine::Rows rows(450);
    std::iota(rows.begin(), rows.end(), 0);
    const engine::Composition composition =
        name.ends_with("_n449") ? cohort().composition()
                                : engine::CompositionInput(composition_options(name), {}, log).of_rows(rows, log);
    const engine::Metric metric = engine::parse_metrics({metric_of(name)}, true)[0];
    engine::MetricDistances distances(composition);
    if (name.starts_with("dist_")) return distances.distances(metric, true);
    const Matrix& d = distances.base(metric);
    if (metric.neighbours > 0) return stats::nearest_neighbour_kernel(d, distances.radii(metric), metric.sigma);
    if (name.ends_with("_exp")) return stats::exponential_kernel(d, 1, 1);
    if (name.ends_with("_correlation")) return 1 - d.array();
    if (name.find("_gower") == std::string::npos)
      return stats::exponential_kernel(d, stats::median_distance(d), name.ends_with("_laplace") ? 1 : 2);
    Matrix gower = stats::gower_matrix(d, stats::orthonormal_basis(Matrix(d.rows(), 0)));
    if (name.ends_with("_psd")) {
      EXPECT_TRUE(stats::repair_kernel(gower));
    }
    return gower;
  }

  static void expect_equal(double actual, double expected) {
    ASSERT_NEAR(actual, expected, 1e-9 * std::abs(expected) + 1e-11);
  }
};

TEST_F(KernelConformance, WholeMatricesAndTheirCorners) {
  for (const Row& expected : reference("dist_full_summary")) {
    const std::string& name = expected.at("matrix");
    SCOPED_TRACE(name);
    const Matrix m = matrix_named(name);
    expect_equal((m.sum() - m.trace()) / 2, expected.number("upper_sum"));
    expect_equal((m.squaredNorm() - m.diagonal().squaredNorm()) / 2, expected.number("upper_sumsq"));
    expect_equal(stats::median_distance(m), expected.number("upper_median"));
    expect_equal(m.trace(), expected.number("trace"));
    if (name.starts_with("dist_")) continue;
    const Vector values = stats::symmetric_eigenvalues(m);
    expect_equal(values.maxCoeff(), expected.number("eigen_max"));
    EXPECT_EQ((values.array() < -1e-10 * values.maxCoeff()).count(), expected.number("n_negative"));
    if (!std::filesystem::exists(path("reference/" + name + ".tsv"))) continue;
    const std::vector<Row> corner = reference(name);
    for (Index k = 0; k < 1600; ++k)
      expect_equal(m(k / 40, k % 40), corner[k / 40].number(corner[k % 40].at("sample")));
  }
}

TEST_F(KernelConformance, NeighbourhoodRadii) {
  const Vector radii = stats::neighbourhood_radii(matrix_named("dist_gunifrac_0.5"), 40);
  Index i = 0;
  for (const Row& expected : reference("knn_mu_gunifrac_0.5")) expect_equal(radii[i++], expected.number("mu_450"));
}

}  // namespace
}  // namespace composcan::test
