#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace composcan {

// Runs the action in a copy of this process that can open no file, and returns its bytes. Nothing if it threw, crashed
// or used up its processor time. The copy has one thread, so the action must not start a parallel loop.
[[nodiscard]] std::optional<std::vector<std::uint8_t>> run_in_child(
    const std::function<std::vector<std::uint8_t>()>& action, std::size_t cpu_seconds);

}  // namespace composcan
