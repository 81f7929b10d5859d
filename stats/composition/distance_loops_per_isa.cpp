#include <cstdint>

#include "stats/composition/distance_loops.h"

// glibc has vector forms of pow, but its header declares them only under -ffast-math.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#pragma omp declare simd notinbranch
#endif
extern "C" double pow(double base, double exponent) noexcept;

namespace composcan::stats {
namespace {

struct Share {
  double above;
  double below;
};

// sum_f weight above(a, b) / sum_f weight below(a, b), with a run of samples in the vector lanes.
template <bool kDivide, class Term>
void sum_features(const double* own, const FeatureView& features, std::size_t n_others, double* out, Term term) {
  constexpr std::size_t kRun = 256;
  for (std::size_t first = 0; first < n_others; first += kRun) {
    const std::size_t count = n_others - first < kRun ? n_others - first : kRun;
    double above[kRun] = {};
    double below[kRun] = {};
    for (std::size_t f = 0; f < features.n_features; ++f) {
      const double* column = features.values + f * features.n_samples;
      const double weight = features.weights[f];
      const double value = own[f];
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
template <class Power>
void unifrac_with(const double* own, const FeatureView& features, std::size_t n_others, double* out,
                  Power power_less_one) {
  sum_features<true>(own, features, n_others, out, [=](double a, double b) {
    const double scale = power_less_one(a + b + 1e-300);
    return Share{scale * __builtin_fabs(a - b), scale * (a + b)};
  });
}

void generalised_unifrac(const double* own, const FeatureView& features, std::size_t n_others, double* out) {
  const double alpha = features.alpha;
  if (alpha == 1) return unifrac_with(own, features, n_others, out, [](double) { return 1.0; });
  if (alpha == 0) return unifrac_with(own, features, n_others, out, [](double s) { return 1 / s; });
  if (alpha == 0.5) return unifrac_with(own, features, n_others, out, [](double s) { return 1 / __builtin_sqrt(s); });
  unifrac_with(own, features, n_others, out, [alpha](double s) { return pow(s, alpha - 1); });
}

void unweighted_unifrac(const double* own, const FeatureView& features, std::size_t n_others, double* out) {
  sum_features<true>(own, features, n_others, out, [](double a, double b) {
    const double in_a = a > 0 ? 1 : 0;
    const double in_b = b > 0 ? 1 : 0;
    return Share{__builtin_fabs(in_a - in_b), in_a + in_b - in_a * in_b};
  });
}

void squared_euclidean(const double* own, const FeatureView& features, std::size_t n_others, double* out) {
  sum_features<false>(own, features, n_others, out, [](double a, double b) { return Share{(a - b) * (a - b), 0}; });
}

}  // namespace

template <>
const DistanceLoops& compiled_for<DistanceLoops, InstructionSet::COMPOSCAN_ISA>() {
  static constexpr DistanceLoops kTable{generalised_unifrac, unweighted_unifrac, squared_euclidean};
  return kTable;
}

}  // namespace composcan::stats
