#pragma once

#include <filesystem>

namespace composcan::test {

[[nodiscard]] std::filesystem::path program();
[[nodiscard]] std::filesystem::path source_directory();

// The folder of real data and independent reference values. It is not part of the project.
[[nodiscard]] std::filesystem::path conformance_directory();

}  // namespace composcan::test
