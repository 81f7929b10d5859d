#pragma once

#include <mutex>
#include <ostream>
#include <string>
#include <vector>

#include <fmt/core.h>

namespace composcan {

// Notes for the user. They are also stored with results, so they hold counts and names, never an individual's data.
class Log {
 public:
  Log() = default;
  explicit Log(std::ostream& echo) : echo_(&echo) {}

  // A log of one step, whose notes also go to the whole command's.
  explicit Log(Log* whole) : whole_(whole) {}

  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    add(fmt::vformat(format, fmt::make_format_args(args...)));
  }

  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  void add(std::string line);

  std::ostream* echo_ = nullptr;
  Log* whole_ = nullptr;
  mutable std::mutex mutex_;
  std::vector<std::string> notes_;
};

}  // namespace composcan
