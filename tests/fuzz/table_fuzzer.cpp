#include "io/compositions/composition_file.h"
#include "io/tables/distance_file.h"
#include "io/tables/summary_statistics.h"
#include "io/tables/table.h"
#include "tests/fuzz/harness.h"

namespace composcan::fuzz {
namespace {

struct Ignored final : io::SummaryStatistics::Block {
  void add(const io::SummaryRow&) override {}
  InOrder finish() override { return {}; }
};

}  // namespace

// The first byte chooses the reader.
void parse(std::string_view input) {
  if (input.empty()) return;
  const auto file = write_scratch("in.txt", input.substr(1));
  Log log;
  if (input[0] == 'c') static_cast<void>(io::read_composition_file(file, {}, {}, log));
  if (input[0] == 'r') static_cast<void>(io::read_composition_file(file, {.rank = "phylum"}, {}, log));
  if (input[0] == 't') static_cast<void>(io::read_composition_file(file, {.type_column = "type"}, {}, log));
  if (input[0] == 'd') static_cast<void>(io::read_distance_file(file, {}));
  if (input[0] == 'l') static_cast<void>(io::read_sample_list(file));
  if (input[0] == 's') io::SummaryStatistics({file}).read([] { return std::make_unique<Ignored>(); });
}

}  // namespace composcan::fuzz
