#include "stats/covariance/mixed_covariance.h"
#include "stats/linear_algebra.h"
#include "stats/loops/packed.h"
#include "support/parallel.h"

namespace composcan::stats {
namespace {

// Each family is decomposed alone, and its members' places become those of its eigenvectors.
class FamilyCovariance final : public MixedCovariance {
 public:
  FamilyCovariance(const Families& families, double alpha) : vectors_(families.list.size()) {
    Vector values = Vector::Ones(families.n_samples);
    parallel_for(std::ssize(vectors_), [&](Index f) {
      const Eigensystem system = symmetric_eigensystem(with_shared_environment(families.list[f].relatedness, alpha));
      vectors_[f] = system.vectors.cast<float>();
      values(families.list[f].members) = system.values.cwiseMax(0);
    });
    for (const Families::Family& family : families.list)
      related_.insert(related_.end(), family.members.begin(), family.members.end());
    set_eigenvalues(values);
  }

  [[nodiscard]] Kind kind() const override { return Kind::families; }
  [[nodiscard]] std::span<const Index> related() const override { return related_; }

  [[nodiscard]] LaneInformation lane_information(const Steps& steps) const override {
    return [this, weights = PackedColumns(inverse_variances(steps)(related_, Eigen::all).array() - 1)](
               const LaneLoops& loops, const LaneRow* r, LaneScratch& scratch, std::vector<LaneTotals>& out) {
      using Lanes = Eigen::Array<float, kLanes, 1>;
      scratch.rows.resize(padded(related_.size()));
      LaneRow* squares = scratch.rows.data();
      for (const Eigen::MatrixXf& vectors : vectors_) {
        for (Index k = 0; k < vectors.cols(); ++k) {
          Lanes sum = Lanes::Zero();
          for (Index i = 0; i < vectors.rows(); ++i) sum += vectors(i, k) * Eigen::Map<const Lanes>(r[i].of);
          Eigen::Map<Lanes>(squares++->of) = sum.square();
        }
        r += vectors.rows();
      }
      weights.project(loops, scratch.rows.data(), 1, out);
    };
  }

  [[nodiscard]] LaneWhitener lane_whitener(Index step) const override {
    return [this, roots = Vector(inverse_variances({step}).cwiseSqrt())](const LaneLoops&, const LaneRow* r,
                                                                         LaneScratch&, LaneRow* out) {
      Matrix x(roots.size(), 1);
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        for (Index i = 0; i < x.size(); ++i) x(i) = r[i].of[lane];
        x = turned(scaled_rows(turned(std::move(x), false), roots), true);
        for (Index i = 0; i < x.size(); ++i) out[i].of[lane] = static_cast<float>(x(i));
      }
    };
  }

 private:
  [[nodiscard]] Matrix rotated(const Matrix& columns) const override { return turned(columns, false); }
  [[nodiscard]] Matrix unrotated(const Matrix& columns) const override { return turned(columns, true); }

  [[nodiscard]] Matrix turned(Matrix columns, bool back) const {
    std::vector<double> own;
    for (auto column : columns.colwise()) {
      const Index* members = related_.data();
      for (const Eigen::MatrixXf& vectors : vectors_) {
        own.assign(vectors.rows(), 0);
        for (Index i = 0; i < vectors.rows(); ++i) {
          for (Index k = 0; k < vectors.rows(); ++k)
            own[k] += (back ? vectors(k, i) : vectors(i, k)) * column[members[i]];
        }
        for (const double value : own) column[*members++] = value;
      }
    }
    return columns;
  }

  std::vector<Eigen::MatrixXf> vectors_;  // of each family
  std::vector<Index> related_;            // family by family
};

}  // namespace

SharedMixedCovariance family_covariance(const Families& families, double alpha) {
  return std::make_shared<FamilyCovariance>(families, alpha);
}

}  // namespace composcan::stats
