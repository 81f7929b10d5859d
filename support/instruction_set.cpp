#include "support/instruction_set.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/error.h"

namespace composcan {
namespace {

constexpr std::array<std::string_view, 3> kNames{"portable", "avx2", "avx512"};

InstructionSet choose() {
  const char* wanted = std::getenv("COMPOSCAN_SIMD");
  if (wanted == nullptr) return best_instruction_set();
  const auto* name = std::ranges::find(kNames, wanted);
  if (name == kNames.end()) throw Error("COMPOSCAN_SIMD is '{}'. Set it to portable, avx2 or avx512.", wanted);
  return std::min(best_instruction_set(), static_cast<InstructionSet>(name - kNames.begin()));
}

}  // namespace

InstructionSet best_instruction_set() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return wide ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::portable;
}

InstructionSet instruction_set() {
  static const InstructionSet chosen = choose();
  return chosen;
}

std::string_view name_of(InstructionSet set) { return kNames.at(static_cast<std::size_t>(set)); }

}  // namespace composcan
