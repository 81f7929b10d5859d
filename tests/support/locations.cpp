#include "tests/support/locations.h"

namespace composcan::test {

std::filesystem::path program() { return COMPOSCAN_PROGRAM; }
std::filesystem::path source_directory() { return COMPOSCAN_SOURCE_DIR; }
std::filesystem::path conformance_directory() { return source_directory().parent_path() / "shared"; }

}  // namespace composcan::test
