#include "engine/genotypes/read_panel.h"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "engine/genotypes/variant_filter.h"
#include "engine/samples/sample_join.h"
#include "io/chromosome.h"
#include "io/input_file.h"
#include "stats/loops/packed_calls.h"
#include "support/pipeline.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

// Takes the first variants of a block that are fit for the panel.
class PanelSink final : public io::VariantSink {
 public:
  PanelSink(const stats::Panel& panel, std::span<const std::uint32_t> columns, const io::GenotypeSource& source,
            bool unplaced)
      : panel_(panel), columns_(columns), karyotype_(source.karyotype), unplaced_(unplaced) {
    if (panel.form() == stats::Panel::Form::hard_calls && source.is_plink() && !columns.empty())
      packed_.emplace(columns);
  }

  bool wants(const io::Variant& variant) override {
    ++n_offered;
    return static_cast<double>(taken.size()) < quota &&
           (unplaced_ ? variant.chromosome == "0" : karyotype_.is_autosome(variant.chromosome));
  }
  void take(const io::Variant& variant, const io::Calls& calls) override {
    if (is_fit(variant, stats::loops_for<stats::LaneLoops>().summarise(calls.dosages.data(), calls.dosages.size())))
      taken.emplace_back(variant.chromosome, panel_.encode(calls.dosages));
  }
  bool take_packed(const io::Variant& variant, const io::HardCalls& calls) override {
    if (packed_ && is_fit(variant, packed_->assign(calls.codes, calls.dosage_of_code)))
      taken.emplace_back(variant.chromosome, panel_.encode(calls.codes, calls.dosage_of_code, columns_));
    return packed_.has_value();
  }
  void skip(const io::Variant&, io::Untestable) override {}
  [[nodiscard]] bool has_enough() const override { return quota > 0 && static_cast<double>(taken.size()) >= quota; }

  std::vector<std::pair<std::string, stats::Panel::Encoded>> taken;
  double quota = 0;
  double n_offered = 0;

 private:
  [[nodiscard]] bool is_fit(const io::Variant& variant, const stats::DosageSummary& summary) const {
    static const VariantFilter kDefaults{FilterSettings()};
    return !kDefaults.after_decoding(imputation_quality(variant, summary, 0), summary, columns_.size());
  }

  const stats::Panel& panel_;
  std::span<const std::uint32_t> columns_;
  std::optional<stats::PackedCalls> packed_;
  io::Karyotype karyotype_;
  bool unplaced_;
};

// From the share of the file that its first block takes.
double estimate_records(const io::GenotypeSource& source, const stats::Panel& panel) {
  const auto file = io::open_genotypes(source);
  file->select({.records_per_block = 512});
  const auto reader = file->reader({});
  if (!reader->fetch()) return 0;
  PanelSink counter(panel, {}, source, false);
  reader->decode(counter);
  return counter.n_offered / reader->progress();
}

// A large file is cut into as many blocks as variants are wanted, and only the start of each is decoded.
void add_variants(const io::GenotypeSource& source, const std::vector<io::SampleId>& samples, double wanted,
                  bool unplaced, stats::Panel& panel) {
  const double spacing = estimate_records(source, panel) / wanted;
  const bool takes_all =
      !(spacing > (std::ssize(samples) > stats::kLargestDenseCohort ? 1.1 : 2));  // the panel is thinned later
  const auto file = io::open_genotypes(source);
  const std::vector<std::uint32_t> columns = genotype_columns(samples, file->samples(), source.path.string());
  file->select({.records_per_block =
                    takes_all ? 256 : static_cast<std::size_t>(std::min(spacing < 2 ? 8 * spacing : spacing, 1e5))});
  double progress = 0;
  run_pipeline([&] {
    const std::shared_ptr<io::BlockReader> reader = file->reader(columns);
    const auto sink = std::make_shared<PanelSink>(panel, columns, source, unplaced);
    sink->quota = std::numeric_limits<double>::infinity();
    const auto fetch = [&, reader, sink] {
      if (!reader->fetch()) return false;
      if (!takes_all)
        sink->quota =
            std::max(std::round(wanted * (reader->progress() - std::exchange(progress, reader->progress()))), 1.0);
      return true;
    };
    const auto process = [&, reader, sink]() -> InOrder {
      reader->decode(*sink);
      return [&panel, taken = std::exchange(sink->taken, {})]() mutable {
        for (auto& [chromosome, calls] : taken) panel.add(chromosome, std::move(calls));
      };
    };
    return PipelineWorker{fetch, process};
  });
}

}  // namespace

stats::Panel read_panel(const std::vector<io::GenotypeSource>& sources, const std::vector<io::SampleId>& samples,
                        stats::PanelSize size) {
  const auto [most, form] = size;
  const double bytes_each = form == stats::Panel::Form::hard_calls ? 0.7 : 3;
  if (most > stats::kCheckPanelVariants)
    require_memory(bytes_each * static_cast<double>(samples.size() * most),
                   fmt::format("The kinship of {} samples", samples.size()));
  // By name, so that the order in which a job lists the files does not matter.
  std::map<std::pair<std::filesystem::path, std::filesystem::path>, std::pair<const io::GenotypeSource*, double>> files;
  double total = 0;
  for (const io::GenotypeSource& source : sources) {
    if (io::files_of(source).empty()) continue;
    const std::filesystem::path calls = io::files_of(source).front();
    const auto bytes = static_cast<double>(io::InputFile(calls).size());
    if (files.try_emplace({calls.filename(), std::filesystem::canonical(calls)}, &source, bytes).second) total += bytes;
  }
  stats::Panel panel(std::ssize(samples), form);
  for (const bool unplaced : {false, true}) {
    for (const auto& [name, file] : files)
      add_variants(*file.first, samples, static_cast<double>(most) * file.second / total, unplaced, panel);
    if (panel.size() > 0) break;
  }
  panel.thin(most);
  return panel;
}

}  // namespace composcan::engine
