#include "io/text.h"
#include "tests/fuzz/harness.h"

namespace composcan::fuzz {

// The .psam and the .pvar each end at a form feed, and the rest is the .pgen.
void parse(std::string_view input) {
  write_scratch("in.psam", io::take_field(input, '\f'));
  write_scratch("in.pvar", io::take_field(input, '\f'));
  write_scratch("in.pgen", input);
  read_all({io::GenotypeFormat::pgen, scratch("in")});
}

}  // namespace composcan::fuzz
