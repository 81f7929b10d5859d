#pragma once

// Unaligned little-endian values, as all our binary formats store them.

#include <bit>
#include <cstring>
#include <string>

namespace composcan::io {

static_assert(std::endian::native == std::endian::little);

template <class T>
[[nodiscard]] inline T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
inline void append_bytes(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace composcan::io
