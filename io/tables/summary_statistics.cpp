#include "io/tables/summary_statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/chromosome.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

void set_chromosome(SummaryRow& row, std::string_view name, const Karyotype& karyotype) {
  row.chromosome = karyotype.standard(name);
  row.plink_chromosome = karyotype.of_genotypes(name);
}

// IDs such as 7:12345, chr7:12345:A:G and 7_12345_A_G.
void locate_by_id(SummaryRow& row, const Karyotype& karyotype) {
  const std::size_t mark = row.id.find_first_of(":_");
  if (mark == std::string_view::npos) return;
  const std::string_view chromosome = row.id.substr(0, mark);
  const std::string_view rest = row.id.substr(mark + 1);
  const auto position = parse_exactly<std::uint32_t>(rest.substr(0, rest.find_first_of(":_")));
  if (!position || !parse_exactly<unsigned>(Karyotype().standard(chromosome))) return;
  set_chromosome(row, chromosome, karyotype);
  row.position = *position;
  if (!row.alleles[0].empty()) return;
  std::string_view alleles = rest;
  take_field(alleles, row.id[mark]);
  const std::string_view first = take_field(alleles, row.id[mark]);
  const auto is_bases = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of("ACGT") == std::string_view::npos;
  };
  if (!is_bases(first) || !is_bases(alleles)) return;
  row.alleles[0] = first;
  row.alleles[1] = alleles;
}

}  // namespace

SummaryStatistics::SummaryStatistics(const SummarySource& source, Karyotype karyotype)
    : table_(ByteStream(source.path)), karyotype_(karyotype) {
  // In order of preference: BOLT's GENPOS is a map distance, and SAIGE's p.value.NA is not the corrected p.
  id_ = find(source.id_column,
             {"rsid", "id", "snp", "markername", "markerid", "snpid", "variantid", "marker", "rsids", "variant"});
  chromosome_ = find(source.chromosome_column, {"chromosome", "chrom", "chr"});
  position_ = find(source.position_column, {"basepairlocation", "pos", "bp", "position", "genpos"});
  p_ = find(source.p_column,
            {"pvalue", "p", "pval", "pboltlmm", "pboltlmminf", "frequentistaddpvalue", "frequentistaddlrtpvalue",
             "log10p", "neglog10p", "neglog10pvalue", "logp", "lp", "mlogp"});
  test_ = find("", {"test"});
  if (find("", {"alt"})) tested_allele_ = find("", {"a1"});
  for (const auto& [first, second] : {std::pair("ref", "alt"),
                                      {"effectallele", "otherallele"},
                                      {"allele0", "allele1"},
                                      {"allele1", "allele2"},
                                      {"a1", "a2"},
                                      {"allelea", "alleleb"},
                                      {"a0", "a1"}}) {
    if (alleles_[0] || !find("", {first}) || !find("", {second})) continue;
    alleles_[0] = find("", {first});
    alleles_[1] = find("", {second});
  }
  match_by_id_ = !source.id_column.empty() && source.position_column.empty();
  if (match_by_id_ || !chromosome_ || !position_) chromosome_ = position_ = std::nullopt;
  if (!p_ || (!id_ && !position_)) {
    throw Error(
        "{}, header: no column of {} is known among {}. Name the columns with --p-col, and --id-col or --chr-col and "
        "--pos-col.",
        name(), p_ ? "variants" : "p-values", listed(table_.header(), 30));
  }
  const std::string p_name = loose_name(table_.header()[*p_]);
  p_is_log_ = p_name.find("log10") != std::string::npos || p_name.ends_with("logp") || p_name == "lp";
  p_is_metal_log_ = table_.header()[*p_] == "log(P)";
}

SummaryStatistics::Place SummaryStatistics::find(const std::string& given,
                                                 std::initializer_list<std::string_view> known) const {
  const std::vector<std::string>& header = table_.header();
  if (!given.empty()) {
    if (const Place place = find_name(header, given)) return place;
    throw Error("{}, header: there is no column {}. Choose among {}.", name(), in_quotes(given), listed(header, 30));
  }
  for (const std::string_view wanted : known) {
    if (const auto found = std::ranges::find(header, wanted, loose_name); found != header.end())
      return found - header.begin();
  }
  return std::nullopt;
}

std::string SummaryStatistics::describe_columns() const {
  const std::vector<std::string>& header = table_.header();
  return fmt::format("{} from {}, variants from {}",
                     p_is_metal_log_ ? "log10 p"
                     : p_is_log_     ? "-log10 p"
                                     : "p",
                     in_quotes(header[*p_]),
                     position_ ? listed({header[*chromosome_], header[*position_]}) : in_quotes(header[*id_]));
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
  if (id_ && fields[*id_] != ".") row.id = fields[*id_];
  if (alleles_[0])
    std::ranges::transform(alleles_, row.alleles, [&](Place place) {
      return fields[*place] == "-" || !is_missing(fields[*place]) ? fields[*place] : "";
    });
  // plink2 repeats all ALT alleles of a site in each one's row.
  if (tested_allele_ && row.alleles[1].find(',') != std::string_view::npos) row.alleles[1] = fields[*tested_allele_];
  if (position_ && !is_missing(fields[*chromosome_])) {
    auto position = parse_exactly<std::uint32_t>(fields[*position_]);
    if (!position && !is_missing(fields[*position_])) {  // R writes 1e+05
      const double value = table_.numbers().parse(fields[*position_]).value_or(-1);
      if (value < 0 || value > 4e9 || value != std::floor(value)) {
        throw Error("{}, line {}: {} is no position. Name the right column with --pos-col.", name(), line,
                    in_quotes(fields[*position_]));
      }
      position = static_cast<std::uint32_t>(value);
    }
    const std::string_view chromosome = fields[*chromosome_];  // pandas writes 7.0 once a column has a missing value
    if (position)
      set_chromosome(row, chromosome.substr(0, chromosome.size() - (chromosome.ends_with(".0") ? 2 : 0)), karyotype_);
    row.position = position.value_or(0);
  }
  row.id_first = match_by_id_;
  if (row.chromosome.empty()) locate_by_id(row, karyotype_);
  return true;
}

double SummaryStatistics::parse_p(std::string_view cell, std::size_t line) const {
  std::optional<double> value = table_.numbers().parse(cell);
  if (!value && is_missing(cell)) return std::nan("");
  if (!value && p_is_log_ && lower_case(cell) == "inf") return 0;
  if (!value) value = std::exp(parse_log_probability(table_.numbers().plain_spelling(cell)));
  if (!p_is_log_ && *value == -1) return std::nan("");  // SNPTEST's failed fit
  const double p = p_is_log_ ? std::exp(-std::numbers::ln10 * (p_is_metal_log_ ? -*value : *value)) : *value;
  if (p >= 0 && p <= 1 + 1e-6) return p;
  throw Error("{}, line {}, column {}: {} is no {}. Name the right column with --p-col.", name(), line,
              in_quotes(table_.header()[*p_]), in_quotes(cell), p_is_log_ ? "-log10 p" : "p-value");
}

}  // namespace composcan::io
