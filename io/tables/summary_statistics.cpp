#include "io/tables/summary_statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {

SummaryStatistics::SummaryStatistics(const SummarySource& source) : table_(ByteStream(source.path)) {
  // In order of preference: BOLT's GENPOS is a map distance, and SAIGE's p.value.NA is not the corrected p.
  plain_.id = find("rsid id snp markername markerid snpid variantid marker rsids variant rs", source.id_column);
  plain_.chromosome = find("chromosome chrom chr", source.chromosome_column);
  plain_.position = find("basepairlocation pos bp position genpos ps", source.position_column);
  constexpr std::string_view kPValues =
      "pvalue p pval pboltlmm pboltlmminf frequentistaddpvalue frequentistaddlrtpvalue pwald plrt pscore log10p "
      "neglog10p neglog10pvalue logp lp mlogp";
  p_ = find(kPValues, source.p_column);
  test_ = find("test");
  if (find("alt")) tested_allele_ = find("a1");
  for (const auto& [other, effect] : {std::pair("ref", "alt"),
                                      {"otherallele", "effectallele"},
                                      {"noneffectallele", "effectallele"},
                                      {"nea", "ea"},
                                      {"allele0", "allele1"},
                                      {"allele1", "allele2"},
                                      {"a2", "a1"},
                                      {"allelea", "alleleb"},
                                      {"a0", "a1"}}) {
    if (plain_.other_allele || !find(other) || !find(effect)) continue;
    plain_.other_allele = find(other);
    plain_.effect_allele = find(effect);
  }
  match_by_id_ = !source.id_column.empty() && source.position_column.empty();
  if (match_by_id_ || !plain_.chromosome || !plain_.position) plain_.chromosome = plain_.position = std::nullopt;
  if (source.id_column.empty() && source.position_column.empty() && find("hmchrom")) {
    harmonised_ = {find("hmrsid"), find("hmchrom"), find("hmpos"), find("hmotherallele"), find("hmeffectallele")};
  }
  if (!p_ || (!plain_.id && !plain_.position && !harmonised_.position)) {
    throw Error(
        "{}, header: no column of {} is known among {}. Name the columns with --p-col, and --id-col or --chr-col and "
        "--pos-col.",
        name(), p_ ? "variants" : "p-values", listed(table_.header(), 30));
  }
  const std::string p_name = loose_name(table_.header()[*p_]);
  p_is_log_ = p_name.find("log10") != std::string::npos || p_name.ends_with("logp") || p_name == "lp";
  p_is_metal_log_ = table_.header()[*p_] == "log(P)";
}

SummaryStatistics::Place SummaryStatistics::find(std::string_view known, const std::string& given) const {
  const std::vector<std::string>& header = table_.header();
  if (!given.empty()) {
    if (const Place place = find_name(header, given)) return place;
    throw Error("{}, header: there is no column {}. Choose among {}.", name(), in_quotes(given), listed(header, 30));
  }
  while (!known.empty()) {
    if (const auto found = std::ranges::find(header, take_field(known, ' '), loose_name); found != header.end())
      return found - header.begin();
  }
  return std::nullopt;
}

std::string SummaryStatistics::describe_columns() const {
  const std::vector<std::string>& header = table_.header();
  const VariantColumns& own = harmonised_.position ? harmonised_ : plain_;
  return fmt::format(
      "{} from {}, variants from {}",
      p_is_metal_log_ ? "log10 p"
      : p_is_log_     ? "-log10 p"
                      : "p",
      in_quotes(header[*p_]),
      own.position ? listed({header[*own.chromosome], header[*own.position]}) : in_quotes(header[*own.id]));
}

void SummaryStatistics::read(const std::function<std::unique_ptr<Block>()>& make_block) {
  table_.read([&](const RecordBlock& records) {
    const std::unique_ptr<Block> block = make_block();
    table_.for_each_row(records, [&](const Fields& fields, std::size_t line) {
      if (SummaryRow row; parse(fields, line, row)) block->add(row);
    });
    return block->finish();
  });
}

bool SummaryStatistics::parse(const Fields& fields, std::size_t line, SummaryRow& row) const {
  if (test_ && fields[*test_] != "ADD" && fields[*test_] != "ADD-CONDTL" && !fields[*test_].starts_with("ADD-WGR"))
    return false;
  row.p = parse_p(fields[*p_], line);
  if (std::isnan(row.p)) return false;
  // A row that could not be harmonised has just the author's columns.
  const VariantColumns& own = harmonised_.position && !is_missing(fields[*harmonised_.position]) ? harmonised_ : plain_;
  const auto allele = [&](Place place) {
    return place && (fields[*place].size() == 1 ? fields[*place] != "." : !is_missing(fields[*place])) ? fields[*place]
                                                                                                       : "";
  };
  if (own.id && fields[*own.id] != "NA") row.id = fields[*own.id];
  row.id_first = match_by_id_;
  row.other_allele = allele(own.other_allele);
  row.effect_allele = allele(own.effect_allele);
  // plink2 repeats all ALT alleles of a site in each one's row.
  if (tested_allele_ && row.effect_allele.find(',') != std::string_view::npos)
    row.effect_allele = fields[*tested_allele_];
  if (!own.position || is_missing(fields[*own.chromosome]) || is_missing(fields[*own.position])) return true;
  row.position = parse_position(fields[*own.position], line);
  if (row.position == 0) return true;
  const std::string_view chromosome = fields[*own.chromosome];  // pandas writes 7.0 once a column has a missing value
  row.chromosome = chromosome.substr(0, chromosome.size() - (chromosome.ends_with(".0") ? 2 : 0));
  return true;
}

std::uint32_t SummaryStatistics::parse_position(std::string_view cell, std::size_t line) const {
  if (const auto position = parse_exactly<std::uint32_t>(cell)) return *position;
  const double value = table_.numbers().parse(cell).value_or(-1);  // R writes 1e+05
  if (value == -9) return 0;                                       // GEMMA's unknown position
  if (value >= 0 && value <= 4e9 && value == std::floor(value)) return static_cast<std::uint32_t>(value);
  throw Error("{}, line {}: {} is no position. Name the right column with --pos-col.", name(), line, in_quotes(cell));
}

double SummaryStatistics::parse_p(std::string_view cell, std::size_t line) const {
  std::optional<double> value = table_.numbers().parse(cell);
  // C prints a failed fit as nan or -nan.
  if (!value && (is_missing(cell) || std::isnan(parse_exactly<double>(cell).value_or(0)))) return std::nan("");
  if (!value && p_is_log_ && lower_case(cell) == "inf") return 0;
  if (!value) value = std::exp(parse_log_probability(table_.numbers().plain_spelling(cell)));
  if (!p_is_log_ && *value == -1) return std::nan("");  // SNPTEST's failed fit
  const double p = p_is_log_ ? std::exp(-std::numbers::ln10 * (p_is_metal_log_ ? -*value : *value)) : *value;
  if (p >= 0 && p <= 1 + 1e-6) return p;
  throw Error("{}, line {}, column {}: {} is no {}. Name the right column with --p-col.", name(), line,
              in_quotes(table_.header()[*p_]), in_quotes(cell), p_is_log_ ? "-log10 p" : "p-value");
}

}  // namespace composcan::io
