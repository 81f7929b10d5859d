#include "tests/stats/naive.h"

#include <algorithm>
#include <numeric>

#include <gtest/gtest.h>

namespace composcan::test {

std::vector<InstructionSet> available_instruction_sets() {
  std::vector sets{InstructionSet::portable, InstructionSet::avx2, InstructionSet::avx512};
  std::erase_if(sets, [](InstructionSet set) { return set > best_instruction_set(); });
  return sets;
}

Matrix random_matrix(Index rows, Index columns, Random& random) {
  Matrix values(rows, columns);
  std::generate_n(values.data(), values.size(), [&] { return random.normal(); });
  return values;
}

Matrix random_distances(Index n, Random& random) {
  Matrix distances = Matrix::Zero(n, n);
  for (int axis = 0; axis < 4; ++axis) distances += gap_matrix(random_matrix(n, 1, random).array().exp());
  return distances;
}

Vector random_dosages(Index n, bool fractional, Random& random) {
  Vector g(n);
  for (double& dosage : g) {
    dosage = static_cast<double>(random.below(3));
    if (fractional && random.below(2) == 0) dosage = static_cast<float>(0.8 * dosage + 0.4 * random.uniform());
  }
  return g;
}

Matrix gap_matrix(const Vector& x, int power) {
  const Index n = x.size();
  Matrix gaps(n, n);
  const double* values = x.data();
  double* out = gaps.data();
  for (Index k = 0; k < n * n; ++k) out[k] = std::pow(std::abs(values[k % n] - values[k / n]), power);
  return gaps;
}

Matrix naive_centred(Matrix m) {
  m.diagonal().setZero();
  m.array() -= m.sum() / static_cast<double>(m.rows() * (m.rows() - 1));
  m.diagonal().setZero();
  return m;
}

stats::PairSums naive_pair_sums(const Matrix& m) {
  const Vector r = m.rowwise().sum();
  return {m.sum(),
          m.array().square().sum(),
          m.array().cube().sum(),
          r.squaredNorm(),
          r.array().cube().sum(),
          (m.cwiseAbs2() * r).sum(),
          (m * m * m).trace(),
          r.dot(m * r)};
}

std::vector<double> all_permuted_sums(const Matrix& a, const Matrix& b) {
  const Index n = a.rows();
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::vector<double> sums;
  do {
    double& sum = sums.emplace_back();
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < i; ++j) sum += a.data()[i * n + j] * b.data()[order[i] * n + order[j]];
    }
  } while (std::next_permutation(order.begin(), order.end()));
  return sums;
}

void expect_close(const stats::PairSums& actual, const stats::PairSums& expected, double relative) {
  using Sums = stats::PairSums;
  for (const auto sum : {&Sums::s1, &Sums::s2, &Sums::s3, &Sums::r2, &Sums::r3, &Sums::m3, &Sums::t3, &Sums::p3}) {
    EXPECT_NEAR(actual.*sum, expected.*sum, relative * (std::abs(expected.*sum) + 1));
  }
}

}  // namespace composcan::test
