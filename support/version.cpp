#include "support/version.h"

namespace composcan {

std::string_view program_version() { return COMPOSCAN_VERSION; }

}  // namespace composcan
