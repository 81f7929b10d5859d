#include "io/compression.h"
#include "tests/fuzz/harness.h"

// As it stands, and then in BGZF blocks so small that lines straddle them.
void composcan::fuzz::parse(std::string_view input) {
  constexpr std::size_t kBlock = 200;
  read_all({io::GenotypeFormat::vcf, write_scratch("in.vcf", input)});
  std::string blocks;
  for (std::size_t start = 0; start < input.size(); start += kBlock)
    io::append_bgzf_blocks(input.substr(start, kBlock), blocks);
  read_all({io::GenotypeFormat::vcf, write_scratch("in.vcf.gz", blocks.append(io::bgzf_end_marker()))});
}
