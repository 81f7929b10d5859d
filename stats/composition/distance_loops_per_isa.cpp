#include <cstdint>

#include "stats/composition/distance_loops.h"

// glibc has vector forms of pow, but its header declares them only under -ffast-math.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#pragma omp declare simd notinbranch
#endif
extern "C" double pow(double base, double exponent) noexcept;

namespace composcan::stats {
namespace {

double root(double x) { return __builtin_sqrt(x); }
float root(float x) { return __builtin_sqrtf(x); }
double size_of(double x) { return __builtin_fabs(x); }
float size_of(float x) { return __builtin_fabsf(x); }

template <class Real>
struct Share {
  Real above;
  Real below;
};

// sum_f weight above(a, b) / sum_f weight below(a, b), with a run of samples in the vector lanes.
template <bool kDivide, class Real, class Term>
void sum_features(const double* own, const FeatureView<Real>& features, std::size_t n_others, double* out, Term term) {
  constexpr std::size_t kRun = 256;
  for (std::size_t first = 0; first < n_others; first += kRun) {
    const std::size_t count = n_others - first < kRun ? n_others - first : kRun;
    Real above[kRun] = {};
    Real below[kRun] = {};
    for (std::size_t f = 0; f < features.n_features; ++f) {
      const Real* column = features.values + f * features.n_samples;
      const auto weight = static_cast<Real>(features.weights[f]);
      const auto value = static_cast<Real>(own[f]);
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) {
        above[i] += weight * term(value, column[first + i]).above;
        if (kDivide) below[i] += weight * term(value, column[first + i]).below;
      }
    }
    for (std::size_t i = 0; i < count; ++i) out[first + i] = kDivide && below[i] > 0 ? above[i] / below[i] : above[i];
  }
}

// Branches that are empty in both samples count for nothing, also at alpha = 0.
template <class Real, class Power>
void unifrac_with(const double* own, const FeatureView<Real>& features, std::size_t n_others, double* out,
                  Power power_less_one) {
  constexpr auto kTiny = static_cast<Real>(sizeof(Real) == sizeof(float) ? 1e-30 : 1e-300);
  sum_features<true>(own, features, n_others, out, [=](Real a, Real b) {
    const Real scale = power_less_one(a + b + kTiny);
    return Share<Real>{scale * size_of(a - b), scale * (a + b)};
  });
}

template <class Real>
void generalised_unifrac(const double* own, const FeatureView<Real>& features, std::size_t n_others, double* out) {
  const double alpha = features.alpha;
  if (alpha == 1) return unifrac_with(own, features, n_others, out, [](Real) { return Real{1}; });
  if (alpha == 0) return unifrac_with(own, features, n_others, out, [](Real s) { return 1 / s; });
  if (alpha == 0.5) return unifrac_with(own, features, n_others, out, [](Real s) { return 1 / root(s); });
  unifrac_with(own, features, n_others, out, [alpha](Real s) { return static_cast<Real>(pow(s, alpha - 1)); });
}

template <class Real>
void unweighted_unifrac(const double* own, const FeatureView<Real>& features, std::size_t n_others, double* out) {
  sum_features<true>(own, features, n_others, out, [](Real a, Real b) {
    const Real in_a = a > 0 ? 1 : 0;
    const Real in_b = b > 0 ? 1 : 0;
    return Share<Real>{size_of(in_a - in_b), in_a + in_b - in_a * in_b};
  });
}

template <class Real>
void squared_euclidean(const double* own, const FeatureView<Real>& features, std::size_t n_others, double* out) {
  sum_features<false>(own, features, n_others, out, [](Real a, Real b) { return Share<Real>{(a - b) * (a - b), 0}; });
}

}  // namespace

template <>
const DistanceLoops& compiled_for<DistanceLoops, InstructionSet::COMPOSCAN_ISA>() {
  static constexpr DistanceLoops kTable{{generalised_unifrac, generalised_unifrac},
                                        {unweighted_unifrac, unweighted_unifrac},
                                        {squared_euclidean, squared_euclidean}};
  return kTable;
}

}  // namespace composcan::stats
