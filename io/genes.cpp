#include "io/genes.h"

#include <algorithm>
#include <utility>

#include "io/line_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

enum Field : std::uint8_t { kSequence, kType = 2, kStart, kEnd, kStrand = 6, kAttributes = 8, kFields };

// GFF3 writes a reserved character as % and two hexadecimal digits.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned code = 0;
    const char* digits = text.data() + i + 1;
    const bool escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += escape ? static_cast<char>(code) : text[i];
    i += escape ? 2 : 0;
  }
  return plain;
}

// A GTF's quoted value may hold a semicolon.
std::string_view take_entry(std::string_view& rest) {
  const std::size_t quote = rest.find(" \"");
  const bool quoted = quote < rest.find_first_of(";=");
  const std::size_t end = rest.find(';', quoted ? rest.find('"', quote + 2) : 0);
  return std::exchange(rest, end == std::string_view::npos ? "" : rest.substr(end + 1)).substr(0, end);
}

// GTF has `key "value";` and GFF3 has `key=value;`. The first key that is there counts.
std::string attribute(std::string_view attributes, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    for (std::string_view rest = attributes; !rest.empty();) {
      const std::string_view entry = trimmed(take_entry(rest));
      if (!entry.starts_with(key) || entry.size() <= key.size() + 1) continue;
      std::string_view value = entry.substr(key.size() + 1);
      if (entry[key.size()] == '=') return unescaped(value);
      if (entry[key.size()] != ' ') continue;
      if (value.starts_with('"')) value.remove_prefix(1);
      if (const std::string_view text = take_field(value, '"'); !text.empty()) return std::string(text);
    }
  }
  return "";
}

Gene parse_gene(const std::vector<std::string_view>& fields, const LineReader& lines) {
  const auto first = parse_exactly<std::uint32_t>(fields[kStart]);
  const auto last = parse_exactly<std::uint32_t>(fields[kEnd]);
  Gene gene{.name = attribute(fields[kAttributes], {"gene_name", "Name", "gene", "gene_id", "ID"})};
  if (!first || !last || *first > *last || gene.name.empty()) {
    throw Error("{}, line {}: a gene needs a start, an end and a name or ID. Download the file again.", lines.name(),
                lines.line_number());
  }
  const std::string biotype = attribute(fields[kAttributes], {"gene_type", "gene_biotype", "biotype"});
  return {gene.name, *first, *last, fields[kStrand] == "-", biotype.empty() || biotype == "protein_coding"};
}

}  // namespace

Genes::Genes(const std::filesystem::path& path, const Karyotype& karyotype, const std::string& build) {
  if (path.empty()) return;
  std::string own_build;
  LineReader lines(path);
  file_ = lines.name();
  std::vector<std::string_view> fields;
  for (std::string_view line; lines.next(line) && !line.starts_with("##FASTA");) {
    if (line.starts_with('#') || trimmed(line).empty()) {
      // GENCODE's files for GRCh37 name GRCh38 first, from which they were mapped.
      if (const std::size_t at = line.rfind("GRCh3"); at != std::string_view::npos && own_build.empty())
        own_build = line.substr(at, 6);
      continue;
    }
    split(line, '\t', fields);
    if (fields.size() < kFields) {
      throw Error(
          "{}, line {}: it has {} tab-separated fields, and GTF and GFF3 have 9. Give --genes a file from Ensembl or "
          "GENCODE.",
          file_, lines.line_number(), fields.size());
    }
    if (fields[kType] == "gene" || fields[kType] == "ncRNA_gene" || fields[kType] == "pseudogene")
      by_chromosome_[std::string(karyotype.standard(fields[kSequence]))].push_back(parse_gene(fields, lines));
  }
  if (!build.empty() && !own_build.empty() && build != own_build)
    throw Error("{}: its genes are on {}, and the scan is on {}. Give --genes the file for that build.", file_,
                own_build, build);
  if (by_chromosome_.empty())
    throw Error("{}: it has no line of the type 'gene'. Give --genes a file from Ensembl or GENCODE.", file_);
}

void Genes::require_chromosomes(const std::vector<std::string>& chromosomes) const {
  if (file_.empty()) return;
  if (std::ranges::any_of(chromosomes, [this](const std::string& name) { return by_chromosome_.contains(name); }))
    return;
  throw Error(
      "{}: it has no gene on the scan's chromosomes; its own have names such as {}. Give --genes a file from Ensembl "
      "or GENCODE for the same species.",
      file_, in_quotes(by_chromosome_.begin()->first));
}

const std::vector<Gene>& Genes::on(const std::string& chromosome) const {
  static const std::vector<Gene> kNone;
  const auto found = by_chromosome_.find(chromosome);
  return found == by_chromosome_.end() ? kNone : found->second;
}

const Gene* Genes::nearest(const std::string& chromosome, std::uint32_t position) const {
  const std::vector<Gene>& genes = on(chromosome);
  const auto best = std::ranges::min_element(genes, {}, [position](const Gene& gene) {
    return std::pair(std::abs(std::int64_t{position} - std::clamp(position, gene.first, gene.last)), !gene.coding);
  });
  return best == genes.end() ? nullptr : &*best;
}

std::vector<Gene> Genes::within(const std::string& chromosome, std::uint32_t first, std::uint32_t last) const {
  std::vector<Gene> genes;
  std::ranges::copy_if(on(chromosome), std::back_inserter(genes),
                       [=](const Gene& gene) { return gene.last >= first && gene.first <= last; });
  return genes;
}

}  // namespace composcan::io
