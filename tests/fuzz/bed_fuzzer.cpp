#include "io/text.h"
#include "tests/fuzz/harness.h"

namespace composcan::fuzz {

// The .fam and the .bim each end at a form feed, and the rest is the .bed.
void parse(std::string_view input) {
  write_scratch("in.fam", io::take_field(input, '\f'));
  write_scratch("in.bim", io::take_field(input, '\f'));
  write_scratch("in.bed", input);
  read_all({io::GenotypeFormat::bed, scratch("in")});
}

}  // namespace composcan::fuzz
