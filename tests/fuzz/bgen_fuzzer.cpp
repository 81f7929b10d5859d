#include "tests/fuzz/harness.h"

void composcan::fuzz::parse(std::string_view input) {
  read_all({io::GenotypeFormat::bgen, write_scratch("in.bgen", input), {}, input.size() % 2 == 0});
}
