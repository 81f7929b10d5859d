#include <algorithm>

#include "stats/centring.h"
#include "stats/covariance/mixed_covariance.h"
#include "stats/linear_algebra.h"
#include "stats/loops/packed.h"
#include "support/error.h"

namespace composcan::stats {
namespace {

class DenseCovariance final : public MixedCovariance {
 public:
  DenseCovariance(Matrix kinship, const Matrix& basis) {
    const Index m = basis.rows() - basis.cols();
    project_out(kinship, basis);
    // The covariates get an eigenvalue below all others, so that their vectors come first and can be dropped.
    kinship.noalias() -= (1.1 * kinship.norm() * basis) * basis.transpose();
    Eigen::MatrixXf narrow = kinship.cast<float>();
    kinship = Matrix();
    // A matrix from a file, cut off at a threshold, may have negative eigenvalues.
    Vector values = decompose_in_place(narrow).tail(m).cast<double>().cwiseMax(0);
    if (!(values.mean() > 0))
      throw Error(
          "The kinship matrix has no variation once the covariates are taken out. Check it, or pass --kinship none.");
    values /= values.mean();
    vectors_ = narrow.rightCols(m);
    // Twins give an eigenvalue of 2. Each axis adds noise to the guards, so a small cohort gets few.
    n_ancestral_ = (values.tail(std::clamp<Index>(m / 40, 1, 8)).array() > 2).count();
    set_eigenvalues(values);
  }

  [[nodiscard]] Kind kind() const override { return Kind::dense; }
  [[nodiscard]] Matrix ancestry() const override { return vectors_.rightCols(n_ancestral_).cast<double>(); }

  [[nodiscard]] LaneInformation lane_information(const Steps& steps) const override {
    return [rotation = PackedColumns(vectors_.cast<double>()), weights = PackedColumns(inverse_variances(steps)),
            count = padded(vectors_.cols())](const LaneLoops& loops, const LaneRow* r, LaneScratch& scratch,
                                             std::vector<LaneTotals>& out) {
      rotation.project(loops, r, 1, scratch.products);
      scratch.products.resize(count);
      scratch.rows.resize(std::max(scratch.rows.size(), count));
      for (std::size_t k = 0; k < count; ++k) {
        const double* rotated = scratch.products[k].of;
        float* squares = scratch.rows[k].of;
#pragma omp simd
        for (std::size_t lane = 0; lane < kLanes; ++lane)
          squares[lane] = static_cast<float>(rotated[lane] * rotated[lane]);
      }
      weights.project(loops, scratch.rows.data(), 1, out);
    };
  }

  [[nodiscard]] LaneWhitener lane_whitener(Index step) const override {
    const Eigen::VectorXf roots = inverse_variances({step}).cwiseSqrt().cast<float>();
    const Eigen::MatrixXf scaled = vectors_ * roots.asDiagonal();
    return [root = PackedColumns((scaled * vectors_.transpose()).cast<double>()), n = vectors_.rows()](
               const LaneLoops& loops, const LaneRow* r, LaneScratch& scratch, LaneRow* out) {
      root.project(loops, r, 1, scratch.products);
      for (Index i = 0; i < n; ++i)
        std::ranges::transform(scratch.products[i].of, out[i].of, [](double x) { return static_cast<float>(x); });
    };
  }

 private:
  [[nodiscard]] Matrix rotated(const Matrix& columns) const override {
    return (vectors_.transpose() * Eigen::MatrixXf(columns.cast<float>())).cast<double>();
  }
  [[nodiscard]] Matrix unrotated(const Matrix& columns) const override {
    return (vectors_ * Eigen::MatrixXf(columns.cast<float>())).cast<double>();
  }

  Eigen::MatrixXf vectors_;
  Index n_ancestral_ = 0;  // the last few vectors, whose eigenvalues stand out
};

}  // namespace

SharedMixedCovariance dense_covariance(Matrix kinship, double alpha, const Matrix& basis) {
  return std::make_shared<DenseCovariance>(with_shared_environment(std::move(kinship), alpha), basis);
}

}  // namespace composcan::stats
