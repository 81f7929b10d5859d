#include "io/compositions/composition_file.h"
#include "tests/fuzz/harness.h"

namespace composcan::fuzz {

// JSON or HDF5, as it is or inside gzip, zstd or a QIIME 2 archive.
void parse(std::string_view input) {
  Log log;
  static_cast<void>(io::read_composition_file(write_scratch("in.qza", input), {.rank = "phylum"}, {}, log));
}

}  // namespace composcan::fuzz
