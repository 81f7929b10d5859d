#include "engine/genotypes/variant_lookup.h"

#include <algorithm>

#include "engine/samples/sample_join.h"
#include "io/chromosome.h"
#include "io/input_file.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

class VisitingSink final : public io::VariantSink {
 public:
  explicit VisitingSink(const VariantVisitor& visitor) : visitor_(visitor) {}

  bool wants(const io::Variant& variant) override { return visitor_.wants(variant); }
  void take(const io::Variant& variant, const io::Calls& calls) override {
    if (InOrder step = visitor_.take(variant, calls)) steps.push_back(std::move(step));
  }
  void skip(const io::Variant&, io::Untestable) override {}

  std::vector<InOrder> steps;

 private:
  const VariantVisitor& visitor_;
};

}  // namespace

void visit_variants(const io::GenotypeSource& source, const std::vector<io::SampleId>& samples,
                    const std::vector<io::Region>& regions, const VariantVisitor& visitor) {
  if (io::files_of(source).empty()) {
    throw Error("{}: genotypes from a pipe cannot be read a second time. Save them as a file, and scan that.",
                io::display_name(source.path));
  }
  constexpr std::size_t kCallsPerBlock = 1 << 22;  // which a visitor may keep until the block is done
  const auto file = io::open_genotypes(source);
  const std::vector<std::uint32_t> columns = genotype_columns(samples, file->samples(), source.path.string());
  file->select({.regions = regions,
                .records_per_block = std::clamp<std::size_t>(kCallsPerBlock / (samples.size() + 1), 1, 256)});
  run_pipeline([&] {
    const std::shared_ptr<io::BlockReader> reader = file->reader(columns);
    const auto process = [&visitor, reader]() -> InOrder {
      VisitingSink sink(visitor);
      reader->decode(sink);
      return [steps = std::move(sink.steps)] {
        for (const InOrder& step : steps) step();
      };
    };
    return PipelineWorker{[&visitor, reader] { return !visitor.has_enough() && reader->fetch(); }, process};
  });
}

std::optional<io::Region> parse_region(std::string_view text, const io::Karyotype& karyotype) {
  const std::size_t colon = text.rfind(':');
  io::Region region{std::string(karyotype.standard(text.substr(0, colon)))};
  if (colon == std::string_view::npos) return region;
  std::string bounds(text.substr(colon + 1));
  std::erase(bounds, ',');
  const std::size_t dash = bounds.find('-');
  const auto first = io::parse_exactly<std::uint32_t>(std::string_view(bounds).substr(0, dash));
  const auto last =
      dash == std::string::npos ? first : io::parse_exactly<std::uint32_t>(std::string_view(bounds).substr(dash + 1));
  if (!first || !last || *first > *last) return std::nullopt;
  return io::Region{region.chromosome, *first, *last};
}

}  // namespace composcan::engine
