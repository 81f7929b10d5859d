// PLINK 1: a .bed with two bits a call, and the .bim and .fam that name its variants and samples.

#include <algorithm>
#include <array>

#include "io/chromosome.h"
#include "io/genotypes/corrupt_record.h"
#include "io/genotypes/formats.h"
#include "io/genotypes/sample_files.h"
#include "io/input_file.h"
#include "io/line_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::string_view kMagic = "\x6c\x1b\x01";

// The A1 dosages of the four samples in a byte.
constexpr auto kDosagesOfByte = [] {
  constexpr std::array<float, 4> kOfCode{2, kMissingDosage, 1, 0};
  std::array<std::array<float, 4>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t i = 0; i < 4; ++i) table[byte][i] = kOfCode[byte >> 2 * i & 3];
  }
  return table;
}();

struct VariantList {
  std::uint64_t count = 0;
  std::vector<std::string> chromosomes;  // as the file spells them
};

VariantList list_variants(const std::filesystem::path& bim) {
  VariantList list;
  std::string start;
  LineReader lines(bim);
  for (std::string_view line; lines.next(line);) {
    line = trimmed(line);
    list.count += line.empty() ? 0 : 1;
    if (line.starts_with(start) && !start.empty()) continue;
    const std::size_t end = line.find_first_of(" \t");
    if (end == std::string_view::npos) continue;
    start = line.substr(0, end + 1);
    list.chromosomes.emplace_back(line.substr(0, end));
  }
  sort_chromosomes(list.chromosomes);
  return list;
}

class BedFile final : public GenotypeFile {
 public:
  BedFile(const std::vector<std::filesystem::path>& files, Karyotype karyotype)
      : bed_(files[0]),
        bim_(files[1]),
        samples_(read_fam(files[2])),
        stride_((samples_.ids.size() + 3) / 4),
        variants_(list_variants(files[1])),
        karyotype_(karyotype) {
    karyotype.refuse_other_species(variants_.chromosomes, bim_.name());
    if (bed_.read(0, std::min(bed_.size(), kMagic.size())) != kMagic) {
      throw Error("{}: this is not a variant-major PLINK .bed file. Write it again with plink --make-bed.",
                  bed_.name());
    }
    if (const std::uint64_t expected = kMagic.size() + variants_.count * stride_; bed_.size() != expected) {
      throw Error(
          "{}: {} bytes, but {} variants in the .bim and {} samples in the .fam need {}. One of the three files is "
          "truncated or belongs to other data. Copy them again.",
          bed_.name(), bed_.size(), variants_.count, samples_.ids.size(), expected);
    }
    refuse_other_sample_count(files[2]);
  }

  [[nodiscard]] const std::vector<SampleId>& samples() const override { return samples_.ids; }
  [[nodiscard]] std::vector<Sex> sexes() const override { return samples_.sexes; }

  [[nodiscard]] std::optional<std::vector<std::string>> listed_chromosomes() const override {
    std::vector<std::string> names;
    for (const std::string& name : variants_.chromosomes) names.emplace_back(karyotype_.of_genotypes(name));
    return names;
  }

  void select(const Selection& selection) override {
    selection_ = selection;
    first_ = selection.part_start(selection.part - 1, variants_.count);
    end_ = selection.part_start(selection.part, variants_.count);
    for (const Cursor start = std::clamp(selection.resume_from, first_, end_); next_ < start; ++next_) next_bim_line();
  }

  [[nodiscard]] std::unique_ptr<BlockReader> reader(std::span<const std::uint32_t> columns) override;

 private:
  friend class BedReader;

  // A .fam with a line too few or too many can still fit the size. Each variant's last byte then has calls where its
  // padding should be, or padding where the last sample's calls should be.
  void refuse_other_sample_count(const std::filesystem::path& fam) const {
    constexpr std::uint64_t kMostRead = 300;
    constexpr std::size_t kClearlyVaries = 40;
    const std::size_t n_read = stride_ == 0 ? 0 : std::min(variants_.count, kMostRead);
    std::array<std::array<std::size_t, 4>, 4> counts{};  // by place in the byte, and code
    for (std::uint64_t i = 0; i < n_read; ++i) {
      const std::uint64_t variant = i * variants_.count / n_read;
      const auto byte = static_cast<std::uint8_t>(bed_.read(kMagic.size() + (variant + 1) * stride_ - 1, 1)[0]);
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
        fam.string(), samples_.ids.size(), bed_.name(), too_few ? "more" : "fewer");
  }

  std::string_view next_bim_line() {
    for (std::string_view line; bim_.next(line);) {
      if (!trimmed(line).empty()) return line;
    }
    throw Error("{}: the file changed while it was read. Run the job again.", bim_.name());
  }

  InputFile bed_;
  LineReader bim_;
  SampleList samples_;
  std::size_t stride_;
  VariantList variants_;
  Karyotype karyotype_;
  Selection selection_;
  Cursor first_ = 0;  // cursors count variants
  Cursor next_ = 0;
  Cursor end_ = 0;
};

class BedReader final : public BlockReader {
 public:
  BedReader(BedFile& file, std::span<const std::uint32_t> columns)
      : file_(file), columns_(columns), all_dosages_(4 * file.stride_), dosages_(columns.size()) {}

  bool fetch() override {
    const std::size_t most = std::min(file_.selection_.records_per_block, kLargestBlock / (file_.stride_ + 1) + 1);
    first_ = file_.next_;
    end_ = file_.next_ = std::min(first_ + most, file_.end_);
    bim_text_.clear();
    for (Cursor record = first_; record < end_; ++record) bim_text_.append(file_.next_bim_line()).push_back('\n');
    return end_ > first_;
  }

  void decode(VariantSink& sink) override {
    calls_.clear();
    std::string_view rest = bim_text_;
    for (Cursor record = first_; record < end_ && !sink.has_enough(); ++record) {
      const Variant variant = parse_variant(take_field(rest, '\n'), record);
      if (!offer(variant, file_.selection_, sink)) continue;
      if (words_[3].starts_with('-')) {  // PLINK's mark of a variant to leave out
        sink.skip(variant, Untestable::negative_position);
        continue;
      }
      if (calls_.empty())
        calls_ = file_.bed_.read(kMagic.size() + first_ * file_.stride_, (end_ - first_) * file_.stride_);
      unpack(&calls_[(record - first_) * file_.stride_]);
      sink.take(variant, {dosages_});
    }
  }

  [[nodiscard]] Cursor end() const override { return end_; }
  [[nodiscard]] double progress() const override {
    return static_cast<double>(end_ - file_.first_) / static_cast<double>(file_.end_ - file_.first_);
  }

 private:
  Variant parse_variant(std::string_view line, Cursor record) try {
    split_words(line, words_);
    if (words_.size() == 5) words_.insert(words_.begin() + 2, "0");  // the cM column is optional
    const auto position = words_.size() == 6 ? parse_position(words_[3]) : std::nullopt;
    if (!position) {
      throw Error("{}, variant {}: expected chromosome, ID, cM, position, A1 and A2, but found {}. Mend the line.",
                  file_.bim_.name(), record + 1, in_quotes(line));
    }
    Variant variant{.effect_allele = words_[4], .other_allele = words_[5]};
    locate(variant, file_.karyotype_, words_[0], static_cast<std::uint32_t>(std::max<std::int64_t>(*position, 0)),
           words_[1]);
    return variant;
  } catch (const RecordPastLimit& cause) {
    throw Error("{}, variant {}: {}.", file_.bim_.name(), record + 1, cause.what());
  }

  void unpack(const char* bytes) {
    if (columns_.size() < file_.stride_) {
      std::ranges::transform(columns_, dosages_.begin(), [bytes](std::uint32_t column) {
        return kDosagesOfByte[static_cast<std::uint8_t>(bytes[column / 4])][column % 4];
      });
      return;
    }
    float* all = all_dosages_.data();
    for (std::size_t i = 0; i < file_.stride_; ++i) {
      std::ranges::copy(kDosagesOfByte[static_cast<std::uint8_t>(bytes[i])], all + 4 * i);
    }
    std::ranges::transform(columns_, dosages_.begin(), [all](std::uint32_t column) { return all[column]; });
  }

  BedFile& file_;
  std::span<const std::uint32_t> columns_;
  Cursor first_ = 0;
  Cursor end_ = 0;
  std::string bim_text_;
  std::string calls_;
  std::vector<std::string_view> words_;
  std::vector<float> all_dosages_;
  std::vector<float> dosages_;
};

std::unique_ptr<BlockReader> BedFile::reader(std::span<const std::uint32_t> columns) {
  return std::make_unique<BedReader>(*this, columns);
}

}  // namespace

std::unique_ptr<GenotypeFile> open_bed(const GenotypeSource& source) {
  return std::make_unique<BedFile>(files_of(source), source.karyotype);
}

}  // namespace composcan::io
