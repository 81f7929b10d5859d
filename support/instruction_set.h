#pragma once

#include <cstdint>
#include <string_view>

namespace composcan {

enum class InstructionSet : std::uint8_t { portable, avx2, avx512 };

[[nodiscard]] InstructionSet best_instruction_set();

// The best that the CPU has, or a lesser one named in the environment variable COMPOSCAN_SIMD.
[[nodiscard]] InstructionSet instruction_set();

[[nodiscard]] std::string_view name_of(InstructionSet set);

}  // namespace composcan
