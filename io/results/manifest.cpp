#include "io/results/manifest.h"

#include "io/results/record_json.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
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

std::string versioned_text(json record, int indent = 1) {
  convert_strings(record, with_bytes_escaped);
  record["format_version"] = kRunFormatVersion;
  return record.dump(indent, ' ', false, json::error_handler_t::replace) + (indent < 0 ? "" : "\n");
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
std::string to_json_text(const ResultColumn& column) { return versioned_text(column, -1); }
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
template ResultColumn parse_record(const std::string&, const std::filesystem::path&);
template JobRecord parse_record(const std::string&, const std::filesystem::path&);
template ShardRecord parse_record(const std::string&, const std::filesystem::path&);

}  // namespace composcan::io
