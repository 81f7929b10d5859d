#pragma once

#include <stdexcept>

#include <fmt/core.h>

namespace composcan {

// A failure that the user can act on. The message reads "FILE, PLACE: cause. What to try."
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args) : Error(fmt::make_format_args(args...), format) {}

 private:
  // Cold and not inlined, so that the compiler spends little on the hundreds of places that throw.
  [[gnu::cold, gnu::noinline]] Error(fmt::format_args args, fmt::string_view format)
      : std::runtime_error(fmt::vformat(format, args)) {}
};

}  // namespace composcan
