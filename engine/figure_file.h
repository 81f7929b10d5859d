#pragma once

#include "draw/canvas.h"
#include "io/output_file.h"

namespace composcan::engine {

// In the format that the name ends in. Nothing is written without a name.
inline void write_figure(const std::filesystem::path& path, const draw::Figure& figure) {
  if (!path.empty()) io::write_file(path, draw::render(figure, draw::format_of(path)));
}

}  // namespace composcan::engine
