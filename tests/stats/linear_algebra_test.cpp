#include "stats/linear_algebra.h"

#include <cstring>

#include "stats/blas_setup.h"
#include "tests/support/fixtures.h"

extern "C" {
void* blas_memory_alloc(int position);
void blas_memory_free(void* buffer);
}

namespace composcan::test {
namespace {

using ::testing::HasSubstr;

TEST(BlasKernels, FollowTheProcessorUnlessTheUserChose) {
  using enum InstructionSet;
  EXPECT_EQ(stats::kernels_for(avx512, "Prescott", false), "SkylakeX");
  EXPECT_EQ(stats::kernels_for(avx512, "Zen", false), "SkylakeX");
  EXPECT_EQ(stats::kernels_for(avx2, "Prescott", false), "Haswell");
  EXPECT_EQ(stats::kernels_for(avx2, "Barcelona", false), "Haswell");
  EXPECT_EQ(stats::kernels_for(avx2, "Zen", false), "Zen");
  EXPECT_EQ(stats::kernels_for(avx512, "Cooperlake", false), "Cooperlake");
  EXPECT_EQ(stats::kernels_for(avx512, "OfALaterRelease", false), "OfALaterRelease");
  EXPECT_EQ(stats::kernels_for(portable, "Prescott", false), "Prescott");
  EXPECT_EQ(stats::kernels_for(avx512, "Prescott", true), "Prescott");
}

TEST(BlasThreads, StayWithinTheBuffersOfTheBuild) {
  EXPECT_EQ(stats::most_threads_for("OpenBLAS 0.3.21 DYNAMIC_ARCH NO_AFFINITY Haswell MAX_THREADS=64"), 64);
  EXPECT_EQ(stats::most_threads_for("OpenBLAS 0.3.21 Haswell MAX_THREADS=4"), 25);
  EXPECT_EQ(stats::most_threads_for("OpenBLAS 0.3.21 Haswell SINGLE_THREADED"), 25);
}

using BlasLimit = ScratchTest;

TEST_F(BlasLimit, LowersTheThreadsOfACommand) {
  EXPECT_THAT(fail("composcan merge absent --out - --threads 1024"), HasSubstr("of 1024 threads, to stay within"));
}

// The eigenvalues are 0, and 1 for every other direction.
Matrix centring(Index n) { return Matrix::Identity(n, n).array() - 1 / static_cast<double>(n); }

TEST(Decompositions, FindTheLargestAmongTiedEigenvalues) {
  for (Index n = 3; n < 60; ++n) {
    const stats::Eigensystem system = stats::largest_eigenpairs(centring(n), 2);
    ASSERT_TRUE(system.values.isOnes(1e-12)) << n;
    ASSERT_TRUE((system.vectors.transpose() * centring(n) * system.vectors).isIdentity(1e-12)) << n;
  }
}

// The kernels that would fail are those of processors without AVX, which OPENBLAS_CORETYPE=Prescott selects on any.
TEST(Decompositions, IgnoreWhatIsLeftInTheBuffer) {
  for (Index n = 40; n < 44; ++n) {
    const Matrix symmetric =
        Matrix::NullaryExpr(n, n, [](Index i, Index j) { return 1 / static_cast<double>(1 + std::abs(i - j)); });
    Eigen::MatrixXf vectors = symmetric.cast<float>().triangularView<Eigen::Lower>();
    blas_memory_free(std::memset(blas_memory_alloc(0), 0xFF, 1 << 16));  // NaNs
    const Eigen::VectorXf values = stats::decompose_in_place(vectors);
    const Eigen::MatrixXf product = vectors * values.asDiagonal() * vectors.transpose();
    EXPECT_TRUE(product.isApprox(symmetric.cast<float>(), 1e-5F)) << n;  // 100 times a float's precision
  }
}

TEST(Decompositions, RefuseWhatIsNotFinite) {
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    Matrix matrix = centring(6) + Matrix::Identity(6, 6);
    matrix(3, 3) = bad;
    Eigen::MatrixXf narrow = matrix.cast<float>();
    EXPECT_THAT(error_of([&] { std::ignore = stats::symmetric_eigenvalues(matrix); }), HasSubstr("failed"));
    EXPECT_THAT(error_of([&] { std::ignore = stats::symmetric_eigensystem(matrix); }), HasSubstr("failed"));
    EXPECT_THAT(error_of([&] { std::ignore = stats::largest_eigenpairs(matrix, 2); }), HasSubstr("failed"));
    EXPECT_THAT(error_of([&] { std::ignore = stats::decompose_in_place(narrow); }), HasSubstr("failed"));
    EXPECT_THAT(error_of([&] { std::ignore = stats::orthonormalised(matrix); }), HasSubstr("failed"));
    EXPECT_THAT(error_of([&] { std::ignore = stats::is_positive_definite(matrix); }), HasSubstr("failed"));
  }
}

}  // namespace
}  // namespace composcan::test
