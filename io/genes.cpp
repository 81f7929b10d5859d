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

// Ensembl's files for GRCh37 give genes many types, such as lincRNA_gene and RNA, and some of the same to transcripts.
bool is_gene(const std::vector<std::string_view>& fields) {
  if (fields[kType] == "gene" || fields[kAttributes].starts_with("ID=gene:")) return true;
  return fields[kType].ends_with("gene") && attribute(fields[kAttributes], {"Parent"}).empty();
}

// UCSC's GTF has no lines for genes. A gene is then the transcripts of one name that overlap.
class Transcripts {
 public:
  void add(const std::string& chromosome, const std::vector<std::string_view>& fields, const LineReader& lines) {
    const std::string id = attribute(fields[kAttributes], {"transcript_id"});
    if (id.empty()) return;
    Gene part = parse_gene(fields, lines);
    part.coding = fields[kType] == "CDS";
    if (const auto [at, is_new] = by_id_[chromosome].emplace(id, part); !is_new) extend(at->second, part);
  }

  [[nodiscard]] std::map<std::string, std::vector<Gene>> genes() const {
    std::map<std::string, std::vector<Gene>> by_chromosome;
    for (const auto& [chromosome, of_chromosome] : by_id_) {
      std::vector<Gene> transcripts;
      for (const auto& [id, transcript] : of_chromosome) transcripts.push_back(transcript);
      std::ranges::sort(transcripts, {}, [](const Gene& gene) { return std::tie(gene.name, gene.first); });
      std::vector<Gene>& genes = by_chromosome[chromosome];
      for (const Gene& next : transcripts) {
        const bool joins = !genes.empty() && genes.back().name == next.name && next.first <= genes.back().last;
        joins ? extend(genes.back(), next) : genes.push_back(next);
      }
    }
    return by_chromosome;
  }

 private:
  static void extend(Gene& gene, const Gene& part) {
    gene.first = std::min(gene.first, part.first);
    gene.last = std::max(gene.last, part.last);
    gene.coding |= part.coding;
  }

  std::map<std::string, std::map<std::string, Gene>> by_id_;
};

// Ensembl and NCBI state the build of any species on a line of its own.
std::string_view build_in_header(std::string_view line) {
  if (const std::string_view known = build_named_in(line); !known.empty()) return known;
  constexpr std::string_view kStatement = "#!genome-build ";
  return line.starts_with(kStatement) ? trimmed(line.substr(kStatement.size())) : "";
}

}  // namespace

Genes::Genes(const std::filesystem::path& path, const Karyotype& karyotype, const std::string& build)
    : karyotype_(karyotype) {
  if (path.empty()) return;
  LineReader lines(path);
  file_ = lines.name();
  Transcripts transcripts;
  std::string sequence;
  std::string chromosome;
  std::vector<std::string_view> fields;
  for (std::string_view line; lines.next(line) && !line.starts_with("##FASTA");) {
    if (line.starts_with('#') || trimmed(line).empty()) {
      if (build_.empty() && sequence.empty()) build_ = build_in_header(line);
      continue;
    }
    split(line, '\t', fields);
    if (fields.size() < kFields) {
      throw Error(
          "{}, line {}: it has {} tab-separated fields, and GTF and GFF3 have 9. Give --genes a file from Ensembl, "
          "GENCODE, NCBI or UCSC.",
          file_, lines.line_number(), fields.size());
    }
    if (fields[kSequence] != sequence) {
      sequence = fields[kSequence];
      // NCBI's GFF3 starts each sequence with a line that says which chromosome it is.
      const bool is_named = fields[kType] == "region" && attribute(fields[kAttributes], {"genome"}) == "chromosome";
      const std::string name = is_named ? attribute(fields[kAttributes], {"chromosome"}) : "";
      chromosome = karyotype.standard(name.empty() ? sequence : name);
      // The version of an accession tells the build, and UCSC names it in the column of the source.
      if (build_.empty()) build_ = build_named_in(line.substr(0, fields[kType].data() - line.data()));
      if (!name.empty()) chromosome_names_[sequence] = chromosome;
    }
    if (is_gene(fields)) {
      by_chromosome_[chromosome].push_back(parse_gene(fields, lines));
    } else if (by_chromosome_.empty()) {
      transcripts.add(chromosome, fields, lines);
    }
  }
  refuse_build(build, "--genome-build");
  if (by_chromosome_.empty()) by_chromosome_ = transcripts.genes();
  if (by_chromosome_.empty())
    throw Error(
        "{}: it has no line of the type 'gene', and no transcript. Give --genes a file from Ensembl, GENCODE, NCBI or "
        "UCSC.",
        file_);
}

void Genes::refuse_build(std::string_view of_scan, std::string_view evidence) const {
  if (of_scan.empty() || build_.empty() || of_scan == build_) return;
  throw Error("{}: its genes are on {}, and the scan is on {}, according to {}. Give --genes the file for that build.",
              file_, build_, of_scan, evidence);
}

void Genes::check_against(const LastPositions& scan, Log& log) const {
  if (file_.empty()) return;
  std::vector<std::string> lacking;
  for (const auto& [chromosome, last] : scan) {
    if (on(chromosome).empty()) lacking.push_back(chromosome);
  }
  if (lacking.size() == scan.size()) {
    throw Error(
        "{}: it has no gene on the scan's chromosomes; its own have names such as {}. Give --genes a file for the same "
        "species.",
        file_, in_quotes(by_chromosome_.begin()->first));
  }
  if (scan.contains("22") && (build_.starts_with("GRCm") || build_ == "NCBIM37"))
    refuse_build("another species' genome", "its chromosome 22");
  // A part of a genome on a third build may fit just one of the two by chance.
  if (build_.starts_with("GRCh") || (scan.size() >= Karyotype::kHumanAutosomes && !build_named_in(build_).empty()))
    refuse_build(build_shown_by(scan), "the last positions on its chromosomes");
  if (lacking.empty()) return;
  sort_chromosomes(lacking);
  log.note("{}: it has no gene on {} of the scan's chromosomes, so leads there get no nearest gene: {}", file_,
           lacking.size(), listed(lacking));
}

const std::vector<Gene>& Genes::on(const std::string& chromosome) const {
  static const std::vector<Gene> kNone;
  const auto named = chromosome_names_.find(chromosome);
  const auto found = by_chromosome_.find(
      named != chromosome_names_.end() ? named->second : std::string(karyotype_.standard(chromosome)));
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
