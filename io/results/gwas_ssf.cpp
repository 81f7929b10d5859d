#include "io/results/gwas_ssf.h"

#include <algorithm>
#include <array>
#include <ctime>

#include <fmt/chrono.h>
#include <htslib/hts.h>
#include <nlohmann/json.hpp>

#include "io/handle.h"
#include "io/input_file.h"
#include "io/output_file.h"
#include "io/results/shard_writer.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

bool is_bases(std::string_view allele) { return allele.find_first_not_of("ACGTacgt") == std::string_view::npos; }

std::string upper_case(std::string_view bases) {
  std::string upper(bases);
  for (char& base : upper) base = static_cast<char>(base & ~0x20);
  return upper;
}

// The first of a record's IDs that is an rsID.
std::string_view rsid_in(std::string_view ids) {
  while (!ids.empty()) {
    for (std::string_view list = take_field(ids, ';'); !list.empty();) {
      const std::string_view id = take_field(list, ',');
      if (id.starts_with("rs") && parse_exactly<std::uint64_t>(id.substr(2))) return id;
    }
  }
  return "#NA";
}

// A .bed does not say which allele is the reference. Nor does a .pgen that was made from one: the top two bits of its
// twelfth byte are 1 only if no reference allele is provisional.
bool states_reference(const GenotypeSource& source) {
  if (source.format != GenotypeFormat::pgen) return source.format != GenotypeFormat::bed;
  const std::filesystem::path file = files_of(source).front();
  if (!std::filesystem::exists(file)) return false;
  const InputFile pgen(file);
  const std::string header = pgen.read(0, std::min<std::uint64_t>(pgen.size(), 12));
  return header.size() == 12 && header[2] != 1 && static_cast<std::uint8_t>(header[11]) >> 6 == 1;
}

std::string stated_build(const RunRecord& run) {
  const auto build = run.settings.find("genome-build");
  return build == run.settings.end() || build->second.empty() ? "" : build->second[0];
}

std::string md5_of(const std::filesystem::path& path) {
  constexpr std::uint64_t kStep = 1 << 20;
  const InputFile file(path);
  const Handle<hts_md5_context, hts_md5_destroy> context(hts_md5_init());
  for (std::uint64_t at = 0; at < file.size(); at += kStep) {
    const std::string bytes = file.read(at, std::min(kStep, file.size() - at));
    hts_md5_update(context.get(), bytes.data(), bytes.size());
  }
  std::array<unsigned char, 16> digest{};
  std::array<char, 33> text{};
  hts_md5_final(digest.data(), context.get());
  hts_md5_hex(text.data(), digest.data());
  return text.data();
}

// A JSON string is a YAML string too.
std::string yaml_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

GwasSsf::GwasSsf(const FinishedRun& run, const Results& results, std::string cell_type)
    : results_(results),
      reference_known_(std::ranges::all_of(
          run.jobs, [&](const JobRecord& job) { return states_reference(run.directory.locate(job.source)); })),
      cell_type_(std::move(cell_type)) {
  std::vector<Piece> pieces;
  for (const ShardRecord& shard : run.shards) {
    for (const Piece& piece : shard.pieces) add_piece(pieces, piece);
  }
  refuse_false_build(stated_build(run.run), pieces, results.name());
  std::vector<std::string> traits;
  for (const ResultColumn& column : results.columns()) {
    if (column.kind == ColumnKind::slope && std::ranges::count(traits, column.trait) == 0)
      traits.push_back(column.trait);
  }
  if (traits.empty())
    throw Error("{}: GWAS-SSF needs signed effects, and this run has none. Scan with --effects.", results.name());
  // A scan of survival has one trait, which the name describes.
  const bool of_survival = traits == std::vector<std::string>{"survival"};
  const auto trait = of_survival ? 0 : find_name(traits, cell_type_);
  if (!trait) {
    throw Error("{}: it has no effects on {}. Scan with --effects, or choose among {}.", results.name(),
                in_quotes(cell_type_), listed(traits, 100));
  }
  beta_column_ = results.column_of(ColumnKind::slope, traits[*trait]).value();
  se_column_ = results.column_of(ColumnKind::standard_error, traits[*trait]).value();
  p_column_ =
      of_survival ? results.p_column("p_value") : results.column_of(ColumnKind::p_value, traits[*trait]).value();
  const std::string& test = results.columns()[beta_column_].test;
  cell_type_ += of_survival            ? ", log hazard ratio"
                : test == "cell-types" ? ", log-ratio to a reference cell type"
                                       : ", normal score";
}

std::vector<std::string> GwasSsf::columns() {
  return {"chromosome",
          "base_pair_location",
          "effect_allele",
          "other_allele",
          "beta",
          "standard_error",
          "effect_allele_frequency",
          "p_value",
          "variant_id",
          "rsid",
          "info",
          "n"};
}

std::string GwasSsf::convert(std::string_view lines) {
  RowWriter rows;
  results_.for_each_row(lines, [&](const Row& row) {
    const Variant variant = row.variant();
    const unsigned chromosome = parse_exactly<unsigned>(variant.chromosome).value_or(0);
    if (chromosome < 1 || chromosome > 25 || variant.position == 0 || !is_bases(variant.effect_allele) ||
        !is_bases(variant.other_allele) || row.is_missing(beta_column_)) {
      ++n_left_out_;
      return;
    }
    const std::string effect = upper_case(variant.effect_allele);
    const std::string other = upper_case(variant.other_allele);
    rows.written(row.cells(kChromosome, kPosition)).written(effect).written(other);
    for (const std::size_t column : {beta_column_, se_column_, std::size_t{kFrequency}, p_column_})
      rows.written(row.cell(column));
    rows.written(reference_known_ ? fmt::format("{}_{}_{}_{}", chromosome, variant.position, other, effect) : "#NA");
    rows.written(rsid_in(variant.id))
        .number(std::fmax(std::fmin(row.number(kInfo), 1), 0))
        .written(row.cell(kCalled))
        .end_row();
  });
  return std::string(rows.view());
}

void GwasSsf::finish(const std::filesystem::path& table, const RunRecord& run, Log& log) const {
  if (n_left_out_ > 0)
    log.note("{} variants left out: GWAS-SSF allows chromosomes 1-25 and alleles of A, C, G and T", n_left_out_.load());
  if (is_pipe(table)) return;
  const std::string build = stated_build(run);
  const std::string path = table.string() + "-meta.yaml";
  write_file(path, fmt::format(R"(date_metadata_last_modified: {:%Y-%m-%d}
trait_description:
  - {}
genome_assembly: {}
coordinate_system: 1-based
samples:
  - sample_size: {}
data_file_name: {}
file_type: GWAS-SSF v1.0
data_file_md5sum: "{}"
analysis_software: composcan {}
is_harmonised: false
is_sorted: true
)",
                               fmt::gmtime(std::time(nullptr)), yaml_text(cell_type_), build.empty() ? "NR" : build,
                               run.n_samples, yaml_text(table.filename()), md5_of(table), run.program_version));
  log.note("{}: add the ancestry, the genotyping technology{} before you submit it", path,
           build.empty() ? " and the genome assembly" : "");
}

}  // namespace composcan::io
