#pragma once

#include <memory>

namespace composcan::io {

template <auto release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    release(handle);
  }
};

// Owns an object of a C library.
template <class T, auto release>
using Handle = std::unique_ptr<T, Releaser<release>>;

}  // namespace composcan::io
