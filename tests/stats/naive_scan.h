#pragma once

// The scan's tests as docs/methods.md defines them, with whole matrices in double precision.

#include <map>

#include "stats/scan/test_suite.h"

namespace composcan::test {

using ValuesByColumn = std::map<std::string, double>;

// What the real tests give for each variant; p-values are logarithms.
[[nodiscard]] std::vector<ValuesByColumn> scanned(const stats::TestSuite& suite, const std::vector<Vector>& variants);

[[nodiscard]] Vector naive_normal_scores(const Vector& values);
[[nodiscard]] double naive_log_cauchy(const std::vector<double>& log_ps);
[[nodiscard]] double naive_log_t_tail(double squared_correlation, double degrees);

// K's eigenvectors with positive eigenvalues, times the roots of those; the leading 64 at most.
[[nodiscard]] Matrix naive_axes(const Matrix& kernel);

class NaiveScan {
 public:
  // `design` has the intercept.
  explicit NaiveScan(const Matrix& design);

  Matrix x;
  Matrix residualiser;  // R
  double degrees;

  struct Fit {
    double beta, se, log_p, guarded_log_p;
  };
  [[nodiscard]] Fit regress(const Vector& trait, const Vector& g) const;

  [[nodiscard]] Matrix gower(const Matrix& distances) const;
  [[nodiscard]] Matrix profile(const Matrix& scores) const;
  [[nodiscard]] Matrix adjusted(const Matrix& distances) const;

  // The kernel test's own log p, that from permutation moments, and that for unequal variances.
  [[nodiscard]] std::array<double, 3> kernel_log_ps(const Matrix& kernel, const Vector& g) const;

  // Of the distance test's variance, for hard calls.
  [[nodiscard]] double distance_inflation(const Matrix& a, const Vector& g) const;

  // One part of the interaction test, from g, g^2 and r e.
  [[nodiscard]] double interaction_log_p(const Matrix& y, const Vector& g, const Vector& square,
                                         const Vector& product) const;

 private:
  [[nodiscard]] Vector fitted_variances(const Vector& r) const;
};

}  // namespace composcan::test
