#include "tests/fuzz/harness.h"

#include <cstdlib>
#include <fstream>
#include <numeric>

#include <unistd.h>

#include "support/error.h"
#include "support/parallel.h"

namespace composcan::fuzz {
namespace {

class Sink final : public io::VariantSink {
 public:
  explicit Sink(std::size_t n_samples) : n_samples_(n_samples) {}

  bool wants(const io::Variant& v) override {
    text_.assign(v.chromosome).append(v.id).append(v.effect_allele).append(v.other_allele);
    return true;
  }
  void take(const io::Variant&, const io::Calls& calls) override {
    if (calls.dosages.size() != n_samples_ || (!calls.ploidy.empty() && calls.ploidy.size() != n_samples_))
      std::abort();
    dosages_.assign(calls.dosages.begin(), calls.dosages.end());
  }
  void skip(const io::Variant&, io::Untestable) override {}

 private:
  std::size_t n_samples_;
  std::string text_;
  std::vector<float> dosages_;
};

}  // namespace

std::filesystem::path scratch(const std::string& name) {
  static const auto kFolder = std::filesystem::temp_directory_path() / fmt::format("composcan-fuzz-{}", getpid());
  std::filesystem::create_directories(kFolder);
  return kFolder / name;
}

std::filesystem::path write_scratch(const std::string& name, std::string_view bytes) {
  std::ofstream(scratch(name), std::ios::binary) << bytes;
  return scratch(name);
}

void read_all(const io::GenotypeSource& source) {
  for (const io::Selection& selection :
       {io::Selection{.records_per_block = 2}, io::Selection{.part = 2, .n_parts = 3}}) {
    const auto file = io::open_genotypes(source);
    std::vector<std::uint32_t> columns(file->samples().size());
    std::iota(columns.rbegin(), columns.rend(), 0);
    if (columns.empty()) return;
    file->select(selection);
    const auto reader = file->reader(columns);
    for (Sink sink(columns.size()); reader->fetch();) reader->decode(sink);
  }
}

}  // namespace composcan::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  composcan::set_thread_count(1);
  try {
    composcan::fuzz::parse({data, size});
  } catch (const composcan::Error&) {
    return 0;
  }
  return 0;
}
