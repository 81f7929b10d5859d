#pragma once

#include <string_view>

namespace composcan {

[[nodiscard]] std::string_view program_version();

}  // namespace composcan
