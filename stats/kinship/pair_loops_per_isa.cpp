#include "stats/kinship/pair_loops.h"

namespace composcan::stats {
namespace {

PairCounts count(const CallBits* first, const CallBits* second, std::size_t n_words) {
  PairCounts counts{};
  for (const CallBits* end = first + n_words; first != end; ++first, ++second) {
    counts.both_heterozygous += __builtin_popcountll(first->heterozygous & second->heterozygous);
    counts.only_first_heterozygous += __builtin_popcountll(first->heterozygous & second->homozygous);
    counts.only_second_heterozygous += __builtin_popcountll(first->homozygous & second->heterozygous);
    counts.opposite_homozygous +=
        __builtin_popcountll(first->homozygous & second->homozygous & (first->two_copies ^ second->two_copies));
  }
  return counts;
}

}  // namespace

template <>
const PairLoops& compiled_for<PairLoops, InstructionSet::COMPOSCAN_ISA>() {
  static constexpr PairLoops kTable{count};
  return kTable;
}

}  // namespace composcan::stats
