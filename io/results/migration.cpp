#include "io/results/migration.h"

#include <algorithm>

#include "io/input_file.h"
#include "io/results/column_names.h"
#include "io/results/fingerprint.h"
#include "io/results/record_json.h"
#include "io/text.h"

namespace composcan::io {
namespace {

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
  for (json& column : record["columns"]) column = {{"name", column}};
}

void migrate_from_2(json& record) {
  record["lineage_members"] = json::object();
  record["kinship"]["tolerated_excess"] = 0;
  const std::string summary = record["kinship"].value("summary", "");
  const std::string_view lead = std::string_view(summary).substr(0, summary.find(" principal components of ancestry"));
  record["kinship"]["n_ancestry"] = parse_exactly<std::int64_t>(lead.substr(lead.rfind(' ') + 1)).value_or(0);
  const bool mixed = record["kinship"].value("mixed", false);
  const bool families =
      summary.find("kinship was modelled for") != summary.npos || summary.find("above 0.05 join") != summary.npos;
  record["kinship"]["adds_ancestry"] = record["kinship"]["n_ancestry"] > 0;
  record["method"] = MethodRecord{!mixed     ? "independent"
                                  : families ? "families"
                                             : "dense",
                                  mixed || record.value("large_cohort", false)};
  std::vector<std::string> names;
  for (const json& column : record["columns"]) names.push_back(column.at("name"));
  record["columns"] = columns_from_names(names);
  record["source"]["karyotype"]["accessions"] = record["job"]["source"]["karyotype"]["accessions"] = false;
  for (json& source : record["kinship"]["panel"]) source["karyotype"]["accessions"] = false;
  for (json& piece : record["pieces"]) piece["windows"] = json::array();
}

}  // namespace

void migrate(json& record, int version) {
  if (version < 2) migrate_from_1(record);
  if (version < 3) migrate_from_2(record);
}

EarlierRules earlier_rules(const RunRecord& run) {
  if (run.format_version == 1) return {true, true, true, {{"kinship", {"none"}}}};
  return {.literal_tables = run.format_version == 2, .may_lack_survival_scan = run.format_version == 2};
}

Digest start_identity(const RunRecord& run) {
  if (run.format_version == 1) return Digest(Digest::Hash::crc32);
  Digest digest;
  digest.add(std::to_string(run.numerics));
  return digest;
}

// Version 1 took the CRC-32 of each file's size and ends.
std::string content_as_in(const RunRecord& run, const GenotypeSource& source) {
  if (run.format_version > 1 || files_of(source).empty()) return content_part(genotype_fingerprint(source));
  Digest content(Digest::Hash::crc32);
  content.add(source.ref_last ? "last" : "first");
  for (const std::filesystem::path& path : files_of(source)) {
    const InputFile file(path);
    const std::uint64_t count = std::min<std::uint64_t>(1 << 16, file.size());
    content.add(std::to_string(file.size()) + file.read(0, count) + file.read(file.size() - count, count));
  }
  return content.text();
}

}  // namespace composcan::io
