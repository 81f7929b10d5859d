#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace composcan {

// A failure that the user can act on. The message reads "FILE, PLACE: cause. What to try."
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace composcan
