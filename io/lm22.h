#pragma once

#include <string_view>

namespace composcan::io {

// The text of configs/lm22.nwk, and of configs/lm22_names.tsv: CIBERSORT's name, a tab and the node, on each line.
[[nodiscard]] std::string_view lm22_tree();
[[nodiscard]] std::string_view lm22_names();
// The same for configs/immunedeconv_names.tsv.
[[nodiscard]] std::string_view immunedeconv_names();

}  // namespace composcan::io
