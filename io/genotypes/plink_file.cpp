// PLINK's three files: the calls in a .bed or .pgen, and the lists of their variants and samples.
#include <algorithm>
#include <array>

#include "io/genotypes/plink.h"
#include "io/text.h"

namespace composcan::io {
namespace {

class PlinkFile final : public GenotypeFile {
 public:
  PlinkFile(const GenotypeSource& source, const std::vector<std::filesystem::path>& files)
      : calls_(files[0]),
        samples_(source.format == GenotypeFormat::bed ? read_fam(files[2]) : read_psam(files[2])),
        variants_(files[1], source),
        index_(calls_, samples_.ids.size(), variants_.count(), source.format == GenotypeFormat::bed) {
    if (index_.is_bed()) refuse_other_sample_count(files[2]);
  }

  [[nodiscard]] const std::vector<SampleId>& samples() const override { return samples_.ids; }
  [[nodiscard]] std::vector<Sex> sexes() const override { return samples_.sexes; }

  [[nodiscard]] std::optional<std::vector<std::string>> listed_chromosomes() const override {
    return variants_.chromosomes();
  }

  void select(const Selection& selection) override {
    selection_ = selection;
    first_ = selection.part_start(selection.part - 1, variants_.count());
    end_ = selection.part_start(selection.part, variants_.count());
    for (const Cursor start = std::clamp(selection.resume_from, first_, end_); next_ < start; ++next_)
      static_cast<void>(variants_.next_line());
  }

  [[nodiscard]] std::unique_ptr<BlockReader> reader(std::span<const std::uint32_t> columns) override;

 private:
  friend class PlinkReader;

  // A .fam with a line too few or too many can still fit the size. Each variant's last byte then has calls where its
  // padding should be, or padding where the last sample's calls should be.
  void refuse_other_sample_count(const std::filesystem::path& fam) const {
    constexpr std::uint64_t kMostRead = 300;
    constexpr std::size_t kClearlyVaries = 40;
    const std::size_t stride = (samples_.ids.size() + 3) / 4;
    const std::size_t n_read = stride == 0 ? 0 : std::min(variants_.count(), kMostRead);
    std::array<std::array<std::size_t, 4>, 4> counts{};  // by place in the byte, and code
    for (std::uint64_t i = 0; i < n_read; ++i) {
      const std::uint64_t from_end = i * variants_.count() / n_read;
      const auto byte = static_cast<std::uint8_t>(calls_.read(calls_.size() - from_end * stride - 1, 1)[0]);
      for (std::size_t place = 0; place < 4; ++place) ++counts[place][byte >> 2 * place & 3];
    }
    const auto variation = [&](std::size_t place) { return n_read - std::ranges::max(counts[place]); };
    const std::size_t last = (samples_.ids.size() + 3) % 4;
    const bool too_few = last < 3 && variation(last + 1) > 0 && 4 * variation(last + 1) >= variation(last);
    const bool too_many = counts[last][0] == n_read && variation(0) >= kClearlyVaries;
    if (!too_few && !too_many) return;
    throw Error(
        "{}: it lists {} samples, but {} holds the calls of {}, so people would get each other's genotypes. Give the "
        ".fam that came with it, and leave people out with --remove.",
        fam.string(), samples_.ids.size(), calls_.name(), too_few ? "more" : "fewer");
  }

  InputFile calls_;
  SampleList samples_;
  PlinkVariants variants_;
  PgenIndex index_;
  Selection selection_;
  Cursor first_ = 0;  // cursors count variants
  Cursor next_ = 0;
  Cursor end_ = 0;
};

class PlinkReader final : public BlockReader {
 public:
  PlinkReader(PlinkFile& file, std::span<const std::uint32_t> columns)
      : file_(file), calls_(file.calls_, file.index_, file.samples_.ids.size(), columns) {}

  bool fetch() override {
    first_ = file_.next_;
    end_ = file_.next_ = std::min(first_ + file_.selection_.records_per_block, file_.end_);
    lines_.clear();
    for (Cursor index = first_; index < end_; ++index) lines_.append(file_.variants_.next_line()).push_back('\n');
    return end_ > first_;
  }

  void decode(VariantSink& sink) override {
    std::string_view rest = lines_;
    for (Cursor index = first_; index < end_ && !sink.has_enough(); ++index) {
      file_.variants_.parse(take_field(rest, '\n'), index, record_);
      try {
        hand_out_record(index, sink);
      } catch (const CorruptRecord& cause) {
        throw Error("{}, variant {}: {}. The file is corrupt, or belongs to other data. Copy all three files again.",
                    file_.calls_.name(), index + 1, cause.what());
      }
    }
  }

  [[nodiscard]] Cursor end() const override { return end_; }
  [[nodiscard]] double progress() const override {
    return static_cast<double>(end_ - file_.first_) / static_cast<double>(file_.end_ - file_.first_);
  }

 private:
  void hand_out_record(Cursor index, VariantSink& sink) {
    const auto decode = [&] {
      return record_.negative_position ? Untestable::negative_position
                                       : calls_.decode(index, record_.effect_alleles.size());
    };
    const auto give = [&](std::size_t k) {
      const std::optional<HardCalls> packed = calls_.packed();
      if (!packed || !sink.take_packed(record_.variant, *packed)) sink.take(record_.variant, calls_.calls(k));
    };
    hand_out(record_.variant, record_.effect_alleles, record_.qualities, file_.selection_, sink, decode, give);
  }

  PlinkFile& file_;
  PlinkCalls calls_;
  Cursor first_ = 0;
  Cursor end_ = 0;
  std::string lines_;
  PlinkVariants::Record record_;
};

std::unique_ptr<BlockReader> PlinkFile::reader(std::span<const std::uint32_t> columns) {
  return std::make_unique<PlinkReader>(*this, columns);
}

}  // namespace

std::unique_ptr<GenotypeFile> open_plink(const GenotypeSource& source) {
  return std::make_unique<PlinkFile>(source, files_of(source));
}

}  // namespace composcan::io
