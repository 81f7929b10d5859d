#pragma once

#include "io/genotypes/vcf_calls.h"

namespace composcan::io {

struct SeparatorCounts {
  std::size_t fields = 0;
  std::size_t tabs = 0;
};

// Writes where each field between colons and tabs starts, and then text.size() + 1. Gives up after `most` fields;
// `starts` needs room for 65 more. It may read up to 64 bytes past the text.
[[nodiscard]] SeparatorCounts find_field_starts(std::string_view text, std::size_t most, std::uint32_t* starts);

// Pulls the dosages out of VCF text. It looks at one field a sample, where a full parser converts them all.
class VcfLineParser {
 public:
  // This many readable bytes must follow a line.
  static constexpr std::size_t kPadding = 64;

  VcfLineParser(std::size_t n_samples, std::span<const std::uint32_t> columns, const Selection& selection,
                Karyotype karyotype)
      : n_samples_(n_samples), columns_(columns), selection_(selection), karyotype_(karyotype) {}

  // The line comes without its line end. Throws CorruptRecord or RecordPastLimit.
  void parse(std::string_view line, VariantSink& sink);

 private:
  void read_format(std::string_view format);
  [[nodiscard]] std::optional<Untestable> decode(std::string_view samples);
  [[nodiscard]] bool find_fields(std::string_view samples);
  template <DosageField field>
  void decode_regular(const char* samples);
  void decode_sample(std::size_t k, std::string_view text);

  std::size_t n_samples_;
  std::span<const std::uint32_t> columns_;
  const Selection& selection_;
  Karyotype karyotype_;

  std::string format_ = "?";
  std::size_t n_fields_ = 0;
  std::array<std::optional<std::size_t>, 4> place_;  // of each DosageField in the format

  std::vector<std::string_view> alternates_;
  std::vector<float> qualities_;
  std::vector<std::uint32_t> starts_;  // of every field of every sample
  std::vector<std::string_view> pieces_;
  std::vector<std::string_view> sample_texts_;
  SampleFields fields_;
  VcfCalls calls_;
};

}  // namespace composcan::io
