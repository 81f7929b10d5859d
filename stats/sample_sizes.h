#pragma once

// The numbers of samples at which a method gives way to a cheaper one.

#include "stats/matrix.h"

namespace composcan::stats {

// From here on the tests are defined by traits, and distances are taken to anchor samples. The tests on all pairs cost
// n^2 for each variant, and by now they agree closely with their forms on traits.
inline constexpr Index kLargeCohort = 1000;

// Above this, a kernel for predicting survival is cut to its leading eigenvectors, as each fit on the whole costs n^3.
inline constexpr Index kLargestWholeKernel = 1000;

// From here on, only the leading eigenpairs of a distance's kernel are computed. The whole spectrum costs n^3.
inline constexpr Index kLargeMatrix = 1500;

// From here on, the search for relatives drops most pairs after a few variants. Below it, all pairs take under a
// second.
inline constexpr Index kFewestForStagedSearch = 2000;

// Above this, the principal components of the genotypes come from subspace iteration, which costs n^2 and not n^3.
inline constexpr Index kLargestExactComponents = 3000;

// Above this, the check for relatives compares a few samples with all others. All pairs would outlast many a scan.
inline constexpr Index kLargestForAllPairsCheck = 4000;

// Above this, kinship is modelled family by family, from a smaller panel of hard calls. A dense matrix would take
// gigabytes, and minutes for each chromosome.
inline constexpr Index kLargestDenseCohort = 10'000;

// Above this, LD between hits comes from this many samples, to bound the memory. Hits then get no permutation p.
inline constexpr Index kMostHeldSamples = 10'000;

// Above this, families take in relatives up to the second degree. Ruling out the third takes several times as long.
inline constexpr Index kLargestForThirdDegree = 50'000;

}  // namespace composcan::stats
