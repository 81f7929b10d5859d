#include "support/scratch_folder.h"

#include <cstdlib>

#include "support/error.h"

namespace composcan {

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "composcan-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw Error("{}: cannot make a temporary folder. Set TMPDIR to one that you may write to.", pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace composcan
