// The lists of samples that come with PLINK and BGEN files.

#include <algorithm>

#include "io/genotypes/formats.h"
#include "io/limits.h"
#include "io/line_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

void check_sample_limit(const SampleList& samples, const LineReader& lines) {
  if (samples.ids.size() > kMostGenotypedSamples)
    throw Error("{}: more than the limit of {} samples. Take a subset first.", lines.name(), kMostGenotypedSamples);
}

enum class SampleFileLayout : std::uint8_t { psam, oxford };

// The lines below a header with these names. The first one or two fields are the ID. A .psam may have further fields.
SampleList read_rows(LineReader& lines, const std::vector<std::string>& names, SampleFileLayout layout) {
  const bool oxford = layout == SampleFileLayout::oxford;
  const bool has_family = names.size() > 1 && (oxford ? names[1] == "id2" : names[0] == "fid");
  const auto sex_column = static_cast<std::size_t>(std::ranges::find(names, "sex") - names.begin());
  SampleList samples;
  for (std::vector<std::string_view> words; lines.next_words(words);) {
    if (words.size() < names.size() || (oxford && words.size() > names.size())) {
      throw Error("{}, line {}: {} fields, but the header has {}. Write NA for a missing value.", lines.name(),
                  lines.line_number(), words.size(), names.size());
    }
    samples.ids.push_back(has_family && !(oxford && words[1] == "NA") ? plink_sample_id(words[0], words[1])
                                                                      : plink_sample_id("", words[0]));
    if (sex_column < names.size()) samples.sexes.push_back(parse_sex(words[sex_column]));
    check_sample_limit(samples, lines);
  }
  return samples;
}

}  // namespace

SampleList read_fam(const std::filesystem::path& path) {
  SampleList samples;
  LineReader lines(path);
  for (std::vector<std::string_view> words; lines.next_words(words);) {
    if (words.size() < 5) {  // the phenotype is optional
      throw Error("{}, line {}: {} fields, where a .fam file has 5 or 6. Write it again with plink --make-bed.",
                  lines.name(), lines.line_number(), words.size());
    }
    samples.ids.push_back(plink_sample_id(words[0], words[1]));
    samples.sexes.push_back(parse_sex(words[4]));
    check_sample_limit(samples, lines);
  }
  return samples;
}

SampleList read_psam(const std::filesystem::path& path) {
  LineReader lines(path);
  std::vector<std::string_view> words;
  std::vector<std::string> names;
  while (names.empty() && lines.next_words(words) && words[0].starts_with('#')) {
    if (words[0] == "#FID" || words[0] == "#IID") std::ranges::transform(words, std::back_inserter(names), loose_name);
  }
  return names.empty() ? read_fam(path) : read_rows(lines, names, SampleFileLayout::psam);
}

SampleList read_oxford_samples(const std::filesystem::path& path) {
  LineReader lines(path);
  std::vector<std::string_view> words;
  std::vector<std::string> names;
  if (lines.next_words(words)) std::ranges::transform(words, std::back_inserter(names), loose_name);
  if (!lines.next_words(words) || words[0] != "0") {
    throw Error("{}, line 2: a .sample file has column types here, such as '0 0 0'. Add that line.", lines.name());
  }
  return read_rows(lines, names, SampleFileLayout::oxford);
}

}  // namespace composcan::io
