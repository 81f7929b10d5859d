#pragma once

namespace composcan::stats {

// Sums over the ordered pairs of a symmetric matrix M with a zero diagonal and row sums r. They are all that the first
// three permutation moments of sum_{i<j} A_ij B_ij need to know of A and of B.
template <class T>
struct PairSumsOf {
  T s1{};  // sum M_ij
  T s2{};  // sum M_ij^2
  T s3{};  // sum M_ij^3
  T r2{};  // sum r_i^2
  T r3{};  // sum r_i^3
  T m3{};  // sum M_ij^2 r_i
  T t3{};  // tr M^3
  T p3{};  // r' M r
};

using PairSums = PairSumsOf<double>;

}  // namespace composcan::stats
