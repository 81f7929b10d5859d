#pragma once

#include "io/byte_stream.h"

namespace composcan::io {

// The one file in the data folder of a .qza. Empty if the file is another kind of zip archive.
[[nodiscard]] ByteSource qiime_data(const std::filesystem::path& path);

// The semantic type in its metadata.yaml, such as Phylogeny[Rooted]. Empty for any other file.
[[nodiscard]] std::string qiime_type(const std::filesystem::path& path);

}  // namespace composcan::io
