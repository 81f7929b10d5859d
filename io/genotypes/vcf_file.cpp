#include <cstring>

#include <htslib/kseq.h>
#include <htslib/kstring.h>

#include "io/compression.h"
#include "io/genotypes/formats.h"
#include "io/genotypes/vcf_line.h"
#include "io/genotypes/vcf_text.h"
#include "io/limits.h"
#include "io/text.h"

namespace composcan::io {
namespace {

constexpr std::size_t kColumnsBeforeSamples = 9;

// Text passes through a window that stays in the cache: 64 kB come in, and the lines they complete are parsed.
class VcfReader final : public BlockReader {
 public:
  VcfReader(const HtsInput& input, TextSource& source, VcfLineParser parser)
      : input_(input), source_(source), parser_(std::move(parser)) {}

  bool fetch() override { return source_.fetch(block_); }

  void decode(VariantSink& sink) override {
    filled_ = 0;
    feed(block_.head, sink);
    for (Cursor at = block_.unread.begin; at < block_.unread.end && !sink.has_enough(); at += kBgzfLargestBlock) {
      const std::size_t size = std::min(kBgzfLargestBlock, block_.unread.end - at);
      block_.file->read(at, size, room());
      parse_lines(size, sink);
    }
    for (std::string_view rest = block_.compressed; !rest.empty() && !sink.has_enough();) {
      const std::string_view compressed = rest.substr(0, *bgzf_block_size(rest));
      if (!inflate_bgzf_block(compressed, room()))
        input_.fail("after " + last_place_, "a BGZF block fails its checksum");
      parse_lines(bgzf_text_size(compressed), sink);
      rest.remove_prefix(compressed.size());
    }
    feed(block_.tail, sink);
    if (filled_ > 0 && !sink.has_enough()) fail_on_unended_line(input_);
  }

  [[nodiscard]] Cursor end() const override { return block_.end; }
  [[nodiscard]] double progress() const override { return block_.progress; }

 private:
  static std::string place_of(std::string_view line) {
    const std::string_view chromosome = take_field(line, '\t');
    return "the record at " + in_quotes(fmt::format("{}:{}", chromosome, take_field(line, '\t')));
  }

  char* room() {
    check_line_length(input_, filled_);
    window_.resize(std::max(window_.size(), filled_ + kBgzfLargestBlock + VcfLineParser::kPadding));
    return &window_[filled_];
  }

  void feed(std::string_view text, VariantSink& sink) {
    for (std::size_t start = 0; start < text.size() && !sink.has_enough(); start += kBgzfLargestBlock) {
      parse_lines(text.copy(room(), kBgzfLargestBlock, start), sink);
    }
  }

  void parse_lines(std::size_t added, VariantSink& sink) {
    const std::string_view text(window_.data(), filled_ + added);
    std::size_t start = 0;
    std::string_view line;
    for (std::size_t end = text.find('\n', filled_); end != std::string_view::npos && !sink.has_enough();
         end = text.find('\n', start)) {
      line = text.substr(start, end - start);
      try {
        parser_.parse(line, sink);
      } catch (const CorruptRecord& cause) {
        input_.fail(place_of(line), cause.what());
      } catch (const RecordPastLimit& cause) {
        throw Error("{}, {}: {}.", input_.name, place_of(line), cause.what());
      }
      start = end + 1;
    }
    filled_ = text.size() - start;
    if (start == 0) return;
    last_place_ = place_of(line);
    std::memmove(window_.data(), &window_[start], filled_);
  }

  const HtsInput& input_;
  TextSource& source_;
  VcfLineParser parser_;
  TextBlock block_;
  std::vector<char> window_;
  std::size_t filled_ = 0;  // with the start of a line
  std::string last_place_ = "the header";
};

class VcfFile final : public GenotypeFile {
 public:
  explicit VcfFile(HtsInput input) : input_(std::move(input)) {
    std::string_view line;
    std::vector<std::string> contigs;
    do {
      kstring_t& buffer = input_.file->line;
      if (hts_getline(input_.file.get(), KS_SEP_LINE, &buffer) < 0) input_.fail("header", "it has no #CHROM line");
      line = {buffer.s, buffer.l};
      constexpr std::string_view kContig = "##contig=<ID=";
      if (line.starts_with(kContig))
        contigs.emplace_back(line.substr(kContig.size(), line.find_first_of(",>") - kContig.size()));
    } while (line.empty() || line.starts_with("##"));
    if (!line.starts_with("#CHROM\t")) input_.fail("header", "it has no tab-separated #CHROM line");
    input_.karyotype.refuse_other_species(contigs, input_.name);
    std::vector<std::string_view> names;
    split(trimmed(line), '\t', names);
    if (names.size() > kColumnsBeforeSamples + kMostGenotypedSamples) {
      throw Error("{}: more than the limit of {} samples. Take a subset first.", input_.name, kMostGenotypedSamples);
    }
    for (std::size_t i = kColumnsBeforeSamples; i < names.size(); ++i) samples_.push_back({"", std::string(names[i])});
  }

  [[nodiscard]] const std::vector<SampleId>& samples() const override { return samples_; }

  [[nodiscard]] std::optional<std::vector<std::string>> listed_chromosomes() const override {
    return input_.indexed_chromosomes(nullptr);
  }

  void select(const Selection& selection) override {
    constexpr std::size_t kUsualSampleBytes = 12;
    input_.check_splittable(selection);
    selection_ = selection;
    const std::size_t text_size =
        selection.records_per_block * kUsualSampleBytes * (samples_.size() + kColumnsBeforeSamples);
    source_ = open_text(input_, selection_, text_size);
  }

  [[nodiscard]] std::unique_ptr<BlockReader> reader(std::span<const std::uint32_t> columns) override {
    return std::make_unique<VcfReader>(input_, *source_,
                                       VcfLineParser(samples_.size(), columns, selection_, input_.karyotype));
  }

 private:
  HtsInput input_;
  std::vector<SampleId> samples_;
  Selection selection_;
  std::unique_ptr<TextSource> source_;
};

}  // namespace

std::unique_ptr<GenotypeFile> open_vcf(const GenotypeSource& source) {
  HtsInput input(source);
  if (hts_get_format(input.file.get())->format == bcf) return open_bcf(std::move(input));
  return std::make_unique<VcfFile>(std::move(input));
}

}  // namespace composcan::io
