#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace composcan::io {

// Tells inputs apart without holding their values.
class Digest {
 public:
  enum class Hash : std::uint8_t { xxh3, crc32 };

  explicit Digest(Hash hash = Hash::xxh3) : hash_(hash) {}

  void add(std::string_view text);
  void add(std::span<const double> numbers) {
    add({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
  }

  template <class Dense>
  void add_matrix(const Dense& values) {
    add(std::span<const double>(values.data(), static_cast<std::size_t>(values.size())));
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

  // In hexadecimal.
  [[nodiscard]] std::string text() const;

 private:
  Hash hash_;
  std::uint64_t value_ = 0;
};

}  // namespace composcan::io
