#include "stats/linear_algebra.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <lapacke.h>

#include "stats/blas_setup.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::stats {
namespace {

// Every decomposition ends here. A status of 0 is not enough: faulty kernels have returned NaN with it.
template <class... Results>
void require_sound(int status, const char* decomposition, const Results&... results) {
  if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  // Unlike allFinite(), a sum vectorises.
  if (status == 0 && (std::isfinite(results.sum()) && ...)) return;
  throw Error("{} failed (LAPACK's status {}, {} kernels). Check the tables for huge values.", decomposition, status,
              blas_kernels());
}

constexpr const char* kEigen = "An eigendecomposition";

// Job 'V' leaves the eigenvectors in `matrix`; 'N' destroys it.
Vector divide_and_conquer(char job, Matrix& matrix) {
  const int n = static_cast<int>(matrix.rows());
  Vector values(n);
  if (n == 0) return values;
  const int status = LAPACKE_dsyevd(LAPACK_COL_MAJOR, job, 'L', n, matrix.data(), n, values.data());
  require_sound(status, kEigen, values, matrix);
  return values;
}

}  // namespace

Matrix sample_matrix(Index n) {
  const auto bytes = sizeof(double) * n * n;
  require_memory(static_cast<double>(bytes), fmt::format("This needs a matrix of all pairs of the {} samples", n));
  Matrix matrix(n, n);
  prefer_huge_pages(matrix.data(), bytes);
  return matrix;
}

void for_each_strip(Index size, const std::function<void(Index, Index)>& body) {
  parallel_for((size + kStrip - 1) / kStrip,
               [&](Index strip) { body(strip * kStrip, std::min(kStrip, size - strip * kStrip)); });
}

Matrix parallel_product(const Matrix& a, const Matrix& b) {
  Matrix product(a.rows(), b.cols());
  for_each_strip(a.rows(), [&](Index first, Index count) {
    product.middleRows(first, count).noalias() = a.middleRows(first, count) * b;
  });
  return product;
}

Matrix weighted_grams(const Matrix& y, const Matrix& w) {
  constexpr Index kRowsAtOnce = 512;
  const Index k = y.cols();
  Matrix grams = Matrix::Zero(k * k, w.cols());
  parallel_for(k > 0 ? w.cols() : 0, [&](Index a) {
    Eigen::Map<Matrix> gram(grams.col(a).data(), k, k);
    Matrix weighted;
    for (Index first = 0; first < y.rows(); first += kRowsAtOnce) {
      const Index count = std::min(kRowsAtOnce, y.rows() - first);
      weighted = w.col(a).segment(first, count).asDiagonal() * y.middleRows(first, count);
      gram.noalias() += y.middleRows(first, count).transpose() * weighted;
    }
  });
  return grams;
}

Vector symmetric_eigenvalues(Matrix matrix) { return divide_and_conquer('N', matrix); }

Eigensystem symmetric_eigensystem(Matrix matrix) {
  Vector values = divide_and_conquer('V', matrix);
  return {std::move(values), std::move(matrix)};
}

Eigen::VectorXf decompose_in_place(Eigen::MatrixXf& matrix) {
  const int n = static_cast<int>(matrix.rows());
  Eigen::VectorXf values(n);
  // Asked for the size of its workspace, LAPACK gives a float, which from n = 2,895 on can be rounded down.
  constexpr int kLargest = 32'000;  // for that size to be an int
  if (n > kLargest)
    throw Error("A mixed model on all pairs has a limit of {} samples, and there are {}. Take a subset with --keep.",
                kLargest, n);
  std::vector<float> work(1 + 6 * n + 2 * n * n + 64 * n);
  std::vector<int> integers(3 + 5 * n);
  // For the lower triangle, OpenBLAS's SSE kernel of ssymv multiplies 0 by whatever an earlier product has left in its
  // buffer, and half of an ordinary double may read as a NaN. The kernel for the upper triangle does not.
  matrix.transposeInPlace();
  const int status =
      LAPACKE_ssyevd_work(LAPACK_COL_MAJOR, 'V', 'U', n, matrix.data(), n, values.data(), work.data(),
                          static_cast<int>(work.size()), integers.data(), static_cast<int>(integers.size()));
  require_sound(status, kEigen, values, matrix);
  return values;
}

Eigensystem largest_eigenpairs(Matrix matrix, Index count) {
  const int n = static_cast<int>(matrix.rows());
  if (count >= n) return symmetric_eigensystem(std::move(matrix));
  Eigensystem system{Vector(n), Matrix(n, count)};
  std::vector<int> supports(2 * count);
  int n_found = 0;
  Matrix destroyed = matrix;
  const int status =
      LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, destroyed.data(), n, 0, 0, n - static_cast<int>(count) + 1, n,
                     0, &n_found, system.values.data(), system.vectors.data(), n, supports.data());
  if (status == 0 && n_found != count) {  // it misses eigenvalues that are tied with the last one wanted
    const Eigensystem all = symmetric_eigensystem(std::move(matrix));
    return {all.values.tail(count), all.vectors.rightCols(count)};
  }
  system.values.conservativeResize(count);
  require_sound(status, kEigen, system.values, system.vectors);
  return system;
}

Matrix orthonormalised(Matrix columns) {
  const int n = static_cast<int>(columns.rows());
  const int k = static_cast<int>(columns.cols());
  std::vector<double> factors(k);
  int status = LAPACKE_dgeqrf(LAPACK_COL_MAJOR, n, k, columns.data(), n, factors.data());
  if (status == 0) status = LAPACKE_dorgqr(LAPACK_COL_MAJOR, n, k, k, columns.data(), n, factors.data());
  require_sound(status, "A QR decomposition", columns);
  return columns;
}

bool is_positive_definite(Matrix symmetric) {
  const int n = static_cast<int>(symmetric.rows());
  const int status = LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, symmetric.data(), n);
  if (status > 0) return false;
  require_sound(status, "A Cholesky decomposition", symmetric.diagonal());
  return true;
}

// A singular matrix is no failure here: Newton's method meets one, and tells by the solution that it is not finite.
LuFactors::LuFactors(Matrix square) : factors_(std::move(square)), pivots_(factors_.rows()) {
  const int n = static_cast<int>(factors_.rows());
  if (n > 0) LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, factors_.data(), n, pivots_.data());
}

Matrix LuFactors::solve(Matrix right_sides) const {
  for (Index k = 0; k < right_sides.cols(); ++k) {
    auto column = right_sides.col(k);
    for (Index i = 0; i < column.size(); ++i) std::swap(column[i], column[pivots_[i] - 1]);
    factors_.triangularView<Eigen::UnitLower>().solveInPlace(column);
    factors_.triangularView<Eigen::Upper>().solveInPlace(column);
  }
  return right_sides;
}

double LuFactors::log_determinant() const { return factors_.diagonal().array().abs().log().sum(); }

Vector solve_normal_equations(const Matrix& gram, const Vector& right_side) {
  constexpr double kRankTolerance = 1e-11;
  // Equal diagonals make the rank independent of the columns' units.
  const Vector scale = inverse_roots(gram.diagonal(), 0);
  const Eigensystem system = symmetric_eigensystem(scaled_columns(scaled_rows(gram, scale), scale));
  const double floor = kRankTolerance * system.values.maxCoeff();
  Vector rotated = cross_product(system.vectors, scaled_rows(right_side, scale));
  for (Index k = 0; k < rotated.size(); ++k) rotated[k] *= system.values[k] > floor ? 1 / system.values[k] : 0;
  return scaled_rows(matrix_product(system.vectors, rotated), scale);
}

}  // namespace composcan::stats
