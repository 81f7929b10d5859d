#pragma once

// The Biological Observation Matrix: JSON in version 1 of the format, and HDF5 in version 2.

#include "io/byte_stream.h"
#include "io/compositions/composition_file.h"

namespace composcan::io {

[[nodiscard]] bool is_biom(std::string_view start);

[[nodiscard]] CompositionFile read_biom(ByteStream bytes);

}  // namespace composcan::io
