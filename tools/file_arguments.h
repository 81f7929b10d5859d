#pragma once

// Values of flags that name files.

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace composcan::tools {

// NAME=FILE, or FILE with an empty name. A file's own name may hold an equals sign.
[[nodiscard]] std::pair<std::string, std::filesystem::path> split_named_file(const std::string& text);

// Throws if an output would replace an input, or another output.
void refuse_outputs_among_inputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

}  // namespace composcan::tools
