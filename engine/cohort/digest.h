#pragma once

#include <span>
#include <string_view>

#include "io/compression.h"

namespace composcan::engine {

// Tells inputs apart without holding their values.
class Digest {
 public:
  void add(std::string_view text) { value_ = io::crc32("\n", io::crc32(text, value_)); }
  void add(std::span<const double> numbers) {
    add({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
  }

  template <class Dense>
  void add_matrix(const Dense& values) {
    add(std::span<const double>(values.data(), static_cast<std::size_t>(values.size())));
  }

  [[nodiscard]] std::uint32_t value() const { return value_; }

 private:
  std::uint32_t value_ = 0;
};

}  // namespace composcan::engine
