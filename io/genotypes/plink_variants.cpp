#include "io/genotypes/plink.h"
#include "io/limits.h"
#include "io/text.h"

namespace composcan::io {

PlinkVariants::PlinkVariants(const std::filesystem::path& path, const GenotypeSource& source)
    : lines_(path), karyotype_(source.karyotype), is_pvar_(source.format == GenotypeFormat::pgen) {
  std::string start;
  LineReader lines(path);
  for (std::string_view line; lines.next(line);) {
    line = trimmed(line);
    if (is_header(line) && line.starts_with("#CHROM")) read_header(line);
    if (line.empty() || is_header(line)) continue;
    ++count_;
    if (line.starts_with(start) && !start.empty()) continue;
    const std::size_t end = line.find_first_of(" \t");
    if (end == std::string_view::npos) continue;
    start = line.substr(0, end + 1);
    chromosomes_.emplace_back(line.substr(0, end));
  }
  sort_chromosomes(chromosomes_);
  karyotype_.refuse_other_species(chromosomes_, lines_.name());
}

void PlinkVariants::read_header(std::string_view line) {
  constexpr std::array kNames{"ID", "POS", "ALT", "REF", "INFO"};
  std::vector<std::string_view> words;
  split_words(line, words);
  has_header_ = true;
  n_columns_ = words.size();
  words.erase(std::ranges::find(words, "FORMAT"), words.end());  // a VCF's samples follow it
  for (std::size_t column = 0; column < kNames.size(); ++column) {
    const auto found = std::ranges::find(words, kNames[column]);
    if (found == words.end() && column != kInfo)
      throw Error("{}: its header has no column {}. Write it again with plink2 --make-pgen.", lines_.name(),
                  kNames[column]);
    columns_[column] = found == words.end() ? std::string::npos : found - words.begin();
  }
}

std::string_view PlinkVariants::next_line() {
  for (std::string_view line; lines_.next(line);) {
    line = trimmed(line);
    if (!line.empty() && !is_header(line)) return line;
  }
  throw Error("{}: the file changed while it was read. Run the job again.", lines_.name());
}

void PlinkVariants::parse(std::string_view line, std::uint64_t index, Record& record) const try {
  std::vector<std::string_view>& words = record.words;
  split_words(line, words);
  if (!has_header_ && words.size() == 5) words.insert(words.begin() + 2, "0");  // the cM column is optional
  // The last columns may be absent. But an empty field, or a space within a .bim's ID, would shift the alleles.
  const bool complete = words.size() < n_columns_ ? words.size() > std::ranges::max(std::span(columns_).first(kInfo)) &&
                                                        line.find("\t\t") == std::string_view::npos
                                                  : is_pvar_ || words.size() == n_columns_;
  const auto position = complete ? parse_position(words[columns_[kPosition]]) : std::nullopt;
  if (!position) {
    throw Error("{}, variant {}: expected {}, but found {}. Mend the line.", lines_.name(), index + 1,
                has_header_ ? "the header's columns, with a number as POS" : "chromosome, ID, cM, position, A1 and A2",
                in_quotes(line));
  }
  record.variant = {.other_allele = words[columns_[kRef]]};
  locate(record.variant, karyotype_, words[0], static_cast<std::uint32_t>(std::max<std::int64_t>(*position, 0)),
         words[columns_[kId]]);
  record.negative_position = words[columns_[kPosition]].starts_with('-');
  is_pvar_ ? split(words[columns_[kAlt]], ',', record.effect_alleles)
           : record.effect_alleles.assign(1, words[columns_[kAlt]]);
  if (record.effect_alleles.size() > kMostAlleles)
    throw RecordPastLimit("it has more than the limit of {} ALT alleles. Split it with bcftools norm -m -any",
                          kMostAlleles);
  std::string_view info = columns_[kInfo] < words.size() ? words[columns_[kInfo]] : "";
  if (words.size() > n_columns_ && !info.empty() && info.data()[-1] == '\t') {  // as in a VCF, it may hold spaces
    std::string_view rest(info.begin(), line.end());
    info = take_field(rest, '\t');
  }
  read_qualities(info, record.qualities);
} catch (const RecordPastLimit& cause) {
  throw Error("{}, variant {}: {}.", lines_.name(), index + 1, cause.what());
}

}  // namespace composcan::io
