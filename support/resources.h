#pragma once

// What this process may use, as the kernel and a cluster's scheduler see it.

#include <optional>
#include <string_view>

namespace composcan {

[[nodiscard]] int cpu_allowance();

// The bytes that can still be mapped under ulimit -v. Nothing if there is no such limit.
[[nodiscard]] std::optional<double> address_space_left();

// Throws, saying how much is needed and for what, if the job may not use this many more bytes.
void require_memory(double bytes, std::string_view purpose);

// For a large allocation that is not yet touched. Faulting it in page by page would cost more than filling it.
void prefer_huge_pages(void* start, std::size_t bytes);

}  // namespace composcan
