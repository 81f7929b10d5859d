#include "io/results/manifest.h"

#include <nlohmann/json.hpp>

#include "io/results/column_names.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan {

NLOHMANN_JSON_SERIALIZE_ENUM(ColumnKind, {{ColumnKind::other, "other"},
                                          {ColumnKind::p_value, "p_value"},
                                          {ColumnKind::slope, "slope"},
                                          {ColumnKind::standard_error, "standard_error"},
                                          {ColumnKind::label, "label"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResultColumn, name, kind, trait)

}  // namespace composcan

namespace composcan::io {

using nlohmann::json;

NLOHMANN_JSON_SERIALIZE_ENUM(GenotypeFormat, {{GenotypeFormat::vcf, "vcf"},
                                              {GenotypeFormat::bgen, "bgen"},
                                              {GenotypeFormat::bed, "bfile"},
                                              {GenotypeFormat::pgen, "pfile"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Karyotype, autosomes, plink_codes, accessions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GenotypeSource, format, path, sample_file, ref_last, karyotype)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Region, chromosome, first, last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KinshipRecord, mixed, unchecked, adds_ancestry, summary, close_pairs, n_ancestry,
                                   alpha, tolerated_excess, heritabilities, panel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRecord, id, format_version, numerics, program_version, settings, inputs,
                                   directory, n_samples, n_shared, large_cohort, notes, kinship, lineage_members)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobRecord, name, run_id, source, fingerprint, regions, part, n_parts, n_files,
                                   unchecked)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowTally, n_rows, n_nominal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Piece, chromosome, first, last, text_bytes, n_rows, n_nominal, windows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VariantCounts, tested, skipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShardRecord, job, number, last, begin, end, columns, correlations, variants, pieces,
                                   text_bytes, file_bytes, crc32)

namespace {

void convert_strings(json& value, std::string (*convert)(std::string_view)) {
  for (std::vector<json*> open{&value}; !open.empty();) {
    json& next = *open.back();
    open.pop_back();
    if (next.is_string()) next = convert(next.get_ref<const std::string&>());
    if (!next.is_structured()) continue;
    for (json& part : next) open.push_back(&part);
  }
}

std::string versioned_text(json record) {
  convert_strings(record, with_bytes_escaped);
  record["format_version"] = kRunFormatVersion;
  return record.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

void migrate_from_1(json& record) {
  record["numerics"] = 1;
  record["large_cohort"] = false;
  record["n_shared"] = 0;
  record["correlations"] = json::array();
  record["kinship"] = KinshipRecord{.summary = "The samples were taken to be unrelated, without a check."};
  record["unchecked"] = record["job"]["unchecked"] = false;
  for (json* job : {&record, &record["job"]}) {
    json& source = (*job)["source"];
    source["karyotype"] = Karyotype{Karyotype::kHumanAutosomes, source["format"] == "bfile"};
  }
  for (json& piece : record["pieces"]) piece["n_rows"] = piece["n_nominal"] = 0;
  for (json& column : record["columns"]) column = column_from_name(column.get<std::string>());
}

void migrate_from_2(json& record) {
  record["lineage_members"] = json::object();
  record["kinship"]["adds_ancestry"] = false;
  record["kinship"]["tolerated_excess"] = 0;
  const std::string summary = record["kinship"].value("summary", "");
  const std::string_view lead = std::string_view(summary).substr(0, summary.find(" principal components of ancestry"));
  record["kinship"]["n_ancestry"] = parse_exactly<std::int64_t>(lead.substr(lead.rfind(' ') + 1)).value_or(0);
  record["source"]["karyotype"]["accessions"] = record["job"]["source"]["karyotype"]["accessions"] = false;
  for (json& source : record["kinship"]["panel"]) source["karyotype"]["accessions"] = false;
  for (json& piece : record["pieces"]) piece["windows"] = json::array();
}

// Gives a record of an earlier format what it lacks, as it was then. After that, every field is required.
void migrate(json& record, int version) {
  if (version < 2) migrate_from_1(record);
  if (version < 3) migrate_from_2(record);
}

std::string shell_word(const std::string& word) {
  constexpr const char* kSafe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:";
  if (word.find_first_not_of(kSafe) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::string JobRecord::flags() const {
  std::string text = fmt::format("--{} {}", json(source.format).get<std::string>(), shell_word(source.path));
  for (const Region& region : regions) {
    const bool whole = region.first == Region{}.first && region.last == Region{}.last;
    text += whole ? " --chr " + shell_word(region.chromosome)
                  : " --range " + shell_word(fmt::format("{}:{}-{}", region.chromosome, region.first, region.last));
  }
  return n_parts > 1 ? fmt::format("{} --shard {}/{}", text, part, n_parts) : text;
}

VariantCounts& VariantCounts::operator+=(const VariantCounts& other) {
  tested += other.tested;
  for (const auto& [reason, count] : other.skipped) skipped[reason] += count;
  return *this;
}

std::uint64_t VariantCounts::total() const {
  std::uint64_t sum = tested;
  for (const auto& [reason, count] : skipped) sum += count;
  return sum;
}

std::string VariantCounts::summary() const {
  std::string text = fmt::format("{} variants tested", tested);
  const char* lead = "; skipped: ";
  for (const auto& [reason, count] : skipped) text += fmt::format("{}{} {}", std::exchange(lead, ", "), count, reason);
  return text;
}

std::string to_json_text(const RunRecord& run) { return versioned_text(run); }
std::string to_json_text(const KinshipRecord& kinship) { return versioned_text(kinship); }
std::string to_json_text(const JobRecord& job) { return versioned_text(job); }

std::string to_json_text(const ShardRecord& shard, const RunRecord& run) {
  json record = shard;
  record.update({{"program_version", run.program_version},
                 {"settings", run.settings},
                 {"inputs", run.inputs},
                 {"n_samples", run.n_samples}});
  return versioned_text(record);
}

template <class Record>
Record parse_record(const std::string& text, const std::filesystem::path& path) {
  try {
    json record = json::parse(text);
    const int version = record.at("format_version");
    if (version > kRunFormatVersion) {
      throw Error("{}: it has format version {}, and this program reads up to {}. Use a later composcan.",
                  path.string(), version, kRunFormatVersion);
    }
    migrate(record, version);
    convert_strings(record, with_bytes_restored);
    return record.get<Record>();
  } catch (const json::exception&) {
    throw Error("{}: this record is damaged. Delete it, and rerun the job that wrote it.", path.string());
  }
}

template RunRecord parse_record(const std::string&, const std::filesystem::path&);
template KinshipRecord parse_record(const std::string&, const std::filesystem::path&);
template JobRecord parse_record(const std::string&, const std::filesystem::path&);
template ShardRecord parse_record(const std::string&, const std::filesystem::path&);

}  // namespace composcan::io
