#include "io/genotypes/vcf_line.h"

#include <bit>
#include <cmath>

#include "io/bytes.h"
#include "io/genotypes/formats.h"
#include "io/limits.h"
#include "io/text.h"

namespace composcan::io {
namespace {

// Reads 32 bytes, even past the line, and gives the largest size if they hold no comma.
inline std::size_t distance_to_comma(const char* text) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (std::size_t offset = 0; offset < 32; offset += 8) {
    const std::uint64_t word = load<std::uint64_t>(text + offset) ^ (kOnes * ',');
    if (const std::uint64_t zeros = (word - kOnes) & ~word & (kOnes << 7); zeros != 0) {
      return offset + std::countr_zero(zeros) / 8;
    }
  }
  return std::numeric_limits<std::size_t>::max();
}

// The value of "d" or "d.ddd" with up to six decimals, rounded as strtof would; NaN for any other text.
// Reads 8 bytes. It has no branch on the length, which alternates unpredictably in imputed data.
inline float short_decimal(const char* text, std::size_t length) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  constexpr std::uint64_t kPattern = 0x3030303030302e30;  // "0.000000"
  if (length - 1 >= 8) return std::numeric_limits<float>::quiet_NaN();
  std::uint64_t digits = (load<std::uint64_t>(text) ^ kPattern) & (~std::uint64_t{0} >> (64 - 8 * length));
  const std::uint64_t above_nine = ((digits + kOnes * 0x76) | digits) & (kOnes << 7);
  const std::uint64_t not_a_point = digits & 0xff00;
  if ((above_nine | not_a_point) != 0) return std::numeric_limits<float>::quiet_NaN();
  digits = (digits & ~std::uint64_t{0xffff}) | (digits & 0xff) << 8;  // "0dffffff": millionths, first digit lowest
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  return static_cast<float>(static_cast<std::int32_t>(digits * 10000 + (digits >> 32))) / 1e6F;
}

float parse_value(std::string_view text) {
  if (text.empty() || text == ".") return kMissingDosage;
  if (const float value = short_decimal(text.data(), text.size()); !std::isnan(value)) return value;
  if (text.starts_with('+')) text.remove_prefix(1);
  if (const auto value = parse_exactly<double>(text)) return static_cast<float>(std::clamp(*value, -1e30, 1e30));
  throw CorruptRecord("{} is not a number", in_quotes(text));
}

void parse_values(std::string_view text, std::vector<float>& values) {
  while (!text.empty()) values.push_back(parse_value(take_field(text, ',')));
}

void parse_genotype(std::string_view text, std::vector<float>& alleles) {
  const auto is_separator = [](char c) { return c == '|' || c == '/'; };
  if (!text.empty() && is_separator(text.front())) text.remove_prefix(1);  // VCF 4.4 phases the first allele too
  while (!text.empty()) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if(text, is_separator) - text.begin());
    alleles.push_back(parse_value(text.substr(0, length)));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
}

// The next value of a comma-separated list that stops at `end`; NaN if there is none.
float next_value(const char*& at, const char* end) {
  if (at >= end) return kMissingDosage;
  const std::size_t length = std::min<std::size_t>(distance_to_comma(at), end - at);
  float value = short_decimal(at, length);
  if (std::isnan(value)) value = parse_exactly<float>({at, length}).value_or(kMissingDosage);
  at += length + 1;
  return value;
}

// The dosage in a complete field of a diploid sample at a biallelic site; NaN for anything else.
template <DosageField field>
float diploid_dosage(const char* at, const char* end) {
  if constexpr (field == kDs) {
    return short_decimal(at, end - at);
  } else if constexpr (field == kGt) {
    const unsigned first = at[0] - '0';
    const unsigned second = at[2] - '0';
    return (first | second) <= 1 ? static_cast<float>(first + second) : kMissingDosage;
  } else {
    const float first = next_value(at, end);
    const float second = next_value(at, end);
    const float third = field == kGp ? next_value(at, end) : 0;
    if (at < end) return kMissingDosage;
    if constexpr (field == kHds) return first + second;
    const float total = first + second + third;
    return std::abs(total - 1) <= kGpSumTolerance ? (second + third + third) / total : kMissingDosage;
  }
}

}  // namespace

void VcfLineParser::parse(std::string_view line, VariantSink& sink) {
  enum Column : std::uint8_t { kChrom, kPos, kId, kRef, kAlt, kQual, kFilter, kInfo, kFormat, kFixedColumns };
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.empty()) return;
  std::array<std::string_view, kFixedColumns> fixed;
  for (std::string_view& column : fixed) column = take_field(line, '\t');
  const auto position = parse_position(fixed[kPos]);
  if (position.value_or(-1) < 0) throw CorruptRecord("POS is not a position, or the columns are not separated by tabs");
  if (line.empty()) throw CorruptRecord("it ends before its samples");

  Variant variant{.other_allele = fixed[kRef]};
  locate(variant, karyotype_, fixed[kChrom], static_cast<std::uint32_t>(*position), fixed[kId]);
  if (!selection_.covers(variant)) return;
  split(fixed[kAlt], ',', alternates_);
  if (alternates_.size() >= kMostAlleles)
    throw RecordPastLimit("it has more than the limit of {} alleles. Split it with bcftools norm -m -any",
                          kMostAlleles);
  read_qualities(fixed[kInfo], qualities_);
  if (fixed[kFormat] != format_) read_format(fixed[kFormat]);
  hand_out(
      variant, alternates_, qualities_, selection_, sink, [&] { return decode(line); },
      [&](std::size_t k) { sink.take(variant, calls_.calls(k)); });
}

void VcfLineParser::read_format(std::string_view format) {
  format_ = format;
  split(format, ':', pieces_);
  n_fields_ = pieces_.size();
  for (std::size_t field = 0; field < place_.size(); ++field) {
    const auto found = std::ranges::find(pieces_, kDosageFieldNames[field]);
    place_[field] = found == pieces_.end() ? std::nullopt : std::optional<std::size_t>(found - pieces_.begin());
  }
}

std::optional<Untestable> VcfLineParser::decode(std::string_view samples) {
  if (place_ == decltype(place_){}) return Untestable::no_genotypes;
  calls_.start_record(columns_.size(), alternates_.size());
  if (alternates_.size() == 1 && find_fields(samples)) {
    if (place_[kDs]) {
      decode_regular<kDs>(samples.data());
    } else if (place_[kHds]) {
      decode_regular<kHds>(samples.data());
    } else if (place_[kGp]) {
      decode_regular<kGp>(samples.data());
    } else {
      decode_regular<kGt>(samples.data());
    }
    return calls_.fault();
  }
  if (samples.ends_with('\t')) samples.remove_suffix(1);
  split(samples, '\t', sample_texts_);
  if (sample_texts_.size() != n_samples_) {
    throw CorruptRecord("it has {} samples, but the header names {}", sample_texts_.size(), n_samples_);
  }
  for (std::size_t k = 0; k < columns_.size(); ++k) decode_sample(k, sample_texts_[columns_[k]]);
  return calls_.fault();
}

// True if every sample has every field. Field f of sample i then starts at starts_[i n_fields + f].
bool VcfLineParser::find_fields(std::string_view samples) {
  const std::size_t expected = n_samples_ * n_fields_;
  if (expected > samples.size() + 1) return false;
  starts_.resize(expected + kPadding + 1);
  const SeparatorCounts found = find_field_starts(samples, expected, starts_.data());
  if (found.fields != expected || found.tabs + 1 != n_samples_) return false;
  bool regular = true;
  for (std::size_t i = n_fields_; i < expected; i += n_fields_) regular &= samples[starts_[i] - 1] == '\t';
  return regular;
}

template <DosageField field>
void VcfLineParser::decode_regular(const char* samples) {
  const bool has_genotype = place_[kGt].has_value();
  // Without GT, the ploidy of a DS is in the length of HDS or GP, if anywhere.
  const bool has_lists = field == kDs && (place_[kHds] || place_[kGp]);
  if (field == kDs && !has_genotype && !has_lists) calls_.hide_ploidy();
  const std::size_t list_place = place_[kHds].value_or(place_[kGp].value_or(0));
  const std::ptrdiff_t diploid_commas = place_[kHds] ? 1 : 2;
  const std::size_t place = *place_[field];
  const std::size_t genotype_place = place_[kGt].value_or(0);
  const std::size_t n_fields = n_fields_;
  const std::uint32_t* all_starts = starts_.data();
  float* dosages = calls_.diploid_dosages();

  // Samples that need a closer look are only marked here, which keeps calls out of the loop.
  bool any_left = false;
  std::size_t k = 0;
  for (const std::uint32_t column : columns_) {
    const std::uint32_t* starts = all_starts + column * n_fields;
    bool diploid = true;
    if (has_genotype) {
      const char separator = samples[starts[genotype_place] + 1];
      diploid = starts[genotype_place + 1] - starts[genotype_place] == 4 && (separator == '|' || separator == '/');
    } else if (has_lists) {
      diploid = std::count(samples + starts[list_place], samples + starts[list_place + 1] - 1, ',') == diploid_commas;
    }
    const float dosage =
        diploid ? diploid_dosage<field>(samples + starts[place], samples + starts[place + 1] - 1) : kMissingDosage;
    any_left |= std::isnan(dosage);
    dosages[k++] = dosage;
  }
  for (k = 0; any_left && k < columns_.size(); ++k) {
    const std::uint32_t* starts = all_starts + columns_[k] * n_fields;
    if (std::isnan(dosages[k])) decode_sample(k, {samples + starts[0], samples + starts[n_fields] - 1});
  }
}

void VcfLineParser::decode_sample(std::size_t k, std::string_view text) {
  split(text, ':', pieces_);
  if (pieces_.size() > n_fields_) throw CorruptRecord("the sample {} has more fields than FORMAT", in_quotes(text));
  for (const DosageField field : {kDs, kHds, kGp, kGt}) {
    fields_[field].clear();
    if (!place_[field] || *place_[field] >= pieces_.size()) continue;
    (field == kGt ? parse_genotype : parse_values)(pieces_[*place_[field]], fields_[field]);
  }
  calls_.set(k, fields_);
}

}  // namespace composcan::io
