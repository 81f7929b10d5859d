#include "io/results/run_directory.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "io/compression.h"
#include "io/input_file.h"
#include "io/output_file.h"
#include "io/text.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRunFile = "run.json";
constexpr std::string_view kShardEnding = ".tsv.zst";
constexpr std::string_view kManifestEnding = ".json";

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> files(fs::directory_iterator(folder, absent), fs::directory_iterator{});
  std::ranges::sort(files);
  return files;
}

struct ShardName {
  std::string job;
  std::uint32_t number;
};

// JOB.NUMBER.tsv.zst or JOB.NUMBER.json
std::optional<ShardName> parse_shard_name(std::string_view name) {
  if (!name.ends_with(kShardEnding) && !name.ends_with(kManifestEnding)) return std::nullopt;
  name.remove_suffix(name.ends_with(kShardEnding) ? kShardEnding.size() : kManifestEnding.size());
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return ShardName{std::string(name), 0};
  return ShardName{std::string(name.substr(0, dot)), parse_exactly<std::uint32_t>(name.substr(dot + 1)).value_or(0)};
}

std::string file_name_safe(std::string text) {
  constexpr std::size_t kLongest = 60;
  text.resize(std::min(text.size(), kLongest));
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return text;
}

std::string what_differs(const RunRecord& earlier, const RunRecord& now) {
  for (const auto& [flag, values] : now.settings) {
    const auto before = earlier.settings.find(flag);
    if (before == earlier.settings.end() ? !values.empty() : before->second != values) return "another --" + flag;
  }
  if (earlier.n_samples != now.n_samples) return fmt::format("{} samples, not {}", earlier.n_samples, now.n_samples);
  if (earlier.kinship.mixed || now.kinship.mixed)
    return "other values in its tables or another panel for kinship (all jobs need the same files in --kinship-from)";
  return "other samples or other values in its tables";
}

}  // namespace

fs::path RunDirectory::shard_file(const std::string& job, std::uint32_t number) const {
  return path_ / "shards" / fmt::format("{}.{:04}{}", job, number, kShardEnding);
}
fs::path RunDirectory::manifest_file(const std::string& job, std::uint32_t number) const {
  return path_ / "shards" / fmt::format("{}.{:04}{}", job, number, kManifestEnding);
}
fs::path RunDirectory::job_file(const std::string& job) const { return path_ / "jobs" / (job + ".json"); }
fs::path RunDirectory::log_file(const std::string& job) const { return path_ / "logs" / (job + ".log"); }

void RunDirectory::claim(const RunRecord& run, bool overwrite) const {
  for (const char* folder : {"shards", "jobs", "logs"}) {
    std::error_code error;
    fs::create_directories(path_ / folder, error);
    if (error)
      throw Error("{}: cannot make the folder ({}). Choose another --out.", (path_ / folder).string(), error.message());
  }
  OutputFile file(path_ / kRunFile);
  file.write(to_json_text(run));
  if (file.commit_if_absent()) return;
  const RunRecord earlier = this->run();
  if (earlier.id != run.id && !overwrite && !holds_nothing()) {
    if (earlier.numerics != run.numerics || earlier.format_version != run.format_version) {
      throw Error(
          "{}: it holds a run of composcan {}, whose rows cannot be mixed with this version's. To read it, use merge, "
          "hits, report or run --finish. To scan, choose another --out, or pass --overwrite to delete that run.",
          path_.string(), earlier.program_version);
    }
    throw Error("{}: it holds a run with {}. Choose another --out, or pass --overwrite to delete that run.",
                path_.string(), what_differs(earlier, run));
  }
  if (earlier.id == run.id && earlier.inputs == run.inputs) return;
  // Jobs of the new run may be at work already; their names differ from those of the old run's.
  for (const JobRecord& job : jobs()) {
    if (job.run_id != run.id) remove_job(job.name);
  }
  file.commit();
}

// A job that found nothing to test takes its files back, and a corrected command then needs no --overwrite.
bool RunDirectory::holds_nothing() const {
  return files_in(path_ / "jobs").empty() && files_in(path_ / "shards").empty();
}

RunRecord RunDirectory::run() const {
  if (!fs::exists(path_ / kRunFile)) {
    throw Error("{}: this is no run directory, as it has no {}. Give the folder that gwas --out wrote.", path_.string(),
                kRunFile);
  }
  return read_record<RunRecord>(path_ / kRunFile);
}

fs::path RunDirectory::locate(const fs::path& input) const {
  if (!input.is_absolute() || fs::exists(input) || fs::exists(fs::path(input).concat(".bed"))) return input;
  return (fs::absolute(path_) / input.lexically_relative(run().directory)).lexically_normal();
}

std::vector<fs::path> RunDirectory::inputs() const {
  std::vector<fs::path> files;
  const RunRecord record = run();
  for (const auto& [flag, paths] : record.inputs) {
    for (const std::string& path : paths) files.push_back(locate(path));
  }
  for (const JobRecord& job : jobs()) std::ranges::copy(files_of(locate(job.source)), std::back_inserter(files));
  for (const GenotypeSource& source : record.kinship.panel)
    std::ranges::copy(files_of(locate(source)), std::back_inserter(files));
  return files;
}

std::string RunDirectory::name_for(const JobRecord& job, const std::string& mark) const {
  JobRecord portable = job;
  std::string name = "pipe";
  if (mark.empty()) {
    const fs::path file = fs::weakly_canonical(files_of(job.source).front());
    portable.source.path = file.lexically_relative(fs::weakly_canonical(fs::absolute(path_)));
    name = file_name_safe(file.filename());
  }
  if (job.regions.size() == 1) name += ".chr" + file_name_safe(job.regions[0].chromosome);
  if (job.n_parts > 1) name += fmt::format(".{}of{}", job.part, job.n_parts);
  return fmt::format("{}.{:08x}", name, crc32(job.run_id + portable.flags() + mark));
}

void RunDirectory::start(const JobRecord& job) const { write_file(job_file(job.name), to_json_text(job)); }

void RunDirectory::write_log(const std::string& job, const std::vector<std::string>& lines) const {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  write_file(log_file(job), text);
}

std::vector<JobRecord> RunDirectory::jobs() const {
  std::vector<JobRecord> jobs;
  for (const fs::path& file : files_in(path_ / "jobs")) {
    if (file.extension() != kManifestEnding || file.filename().string().starts_with('.')) continue;
    try {
      jobs.push_back(read_record<JobRecord>(file));
      jobs.back().name = file.stem();
    } catch (const Error&) {
      if (fs::exists(file)) throw;  // else another job has just cleared it away
    }
  }
  return jobs;
}

std::optional<std::string> RunDirectory::checked_bytes(const ShardRecord& shard) const {
  const fs::path file = shard_file(shard.job.name, shard.number);
  std::error_code absent;
  if (fs::file_size(file, absent) != shard.file_bytes) return std::nullopt;
  std::string bytes = read_whole_file(file);
  return crc32(bytes) == shard.crc32 ? std::optional(std::move(bytes)) : std::nullopt;
}

std::vector<ShardRecord> RunDirectory::sound_shards(const JobRecord& job, std::string& flaw) const {
  std::vector<ShardRecord> shards;
  for (flaw.clear(); shards.empty() || !shards.back().last;) {
    const auto number = static_cast<std::uint32_t>(shards.size() + 1);
    const std::string file = shard_file(job.name, number).filename();
    ShardRecord shard;
    try {
      shard = read_record<ShardRecord>(manifest_file(job.name, number));
    } catch (const Error&) {
      flaw = fs::exists(manifest_file(job.name, number)) ? "the manifest of " + file + " is damaged"
                                                         : "unfinished: " + file + " is missing or has no manifest";
      break;
    }
    if (shard.job.name != job.name || shard.job.run_id != job.run_id || shard.job.fingerprint != job.fingerprint ||
        shard.number != number || shard.begin != (shards.empty() ? 0 : shards.back().end)) {
      flaw = file + " is mismatched: it is from other genotypes or settings";
      break;
    }
    shards.push_back(std::move(shard));
  }
  std::vector<std::uint8_t> whole(shards.size());
  parallel_for(std::ssize(shards), [&](std::ptrdiff_t s) { whole[s] = checked_bytes(shards[s]) ? 1 : 0; });
  if (const std::size_t n_whole = std::ranges::find(whole, 0) - whole.begin(); n_whole < shards.size()) {
    const fs::path file = shard_file(job.name, shards[n_whole].number);
    flaw = file.filename().string() + (fs::exists(file) ? " is damaged: it fails its checksum" : " is missing");
    shards.resize(n_whole);
  }
  return shards;
}

std::vector<fs::path> RunDirectory::stray_files(const std::vector<JobRecord>& jobs) const {
  std::set<std::string> names;
  for (const JobRecord& job : jobs) names.insert(job.name);
  std::vector<fs::path> files = files_in(path_ / "shards");
  std::erase_if(files, [&](const fs::path& file) {
    const auto name = parse_shard_name(file.filename().string());
    return !name || name->job.starts_with('.') || names.contains(name->job);
  });
  return files;
}

std::string RunDirectory::read_shard(const ShardRecord& shard) const {
  constexpr std::uint64_t kBestCompression = 1 << 15;  // of zstd: 128 kB in 4 bytes
  const auto bytes = checked_bytes(shard);
  if (bytes && shard.text_bytes / kBestCompression <= shard.file_bytes) {
    std::string text(shard.text_bytes, '\0');
    if (decompress(Codec::zstd, *bytes, text)) return text;
  }
  throw Error("{}: the shard is damaged. Rerun the job with {} --overwrite.",
              shard_file(shard.job.name, shard.number).string(), shard.job.flags());
}

void RunDirectory::set_aside_results(const fs::path& page) const {
  set_aside(page);
  for (const char* name : kStudyResults) set_aside(path_ / name);
}

void RunDirectory::set_aside(const fs::path& result) const {
  std::error_code error;
  const auto is_this = [&](const fs::path& input) { return fs::equivalent(input, result, error); };
  if (!fs::is_regular_file(result, error) || std::ranges::any_of(inputs(), is_this)) return;
  const fs::path kept = path_ / "superseded" / result.filename();
  fs::create_directory(kept.parent_path(), error);
  fs::rename(result, kept, error);
  if (error == std::errc::cross_device_link && fs::copy_file(result, kept, fs::copy_options::overwrite_existing, error))
    fs::remove(result, error);
  if (error && fs::exists(result)) {  // else another job has moved it
    throw Error("{}: it is out of date, but cannot be moved to {} ({}). Move it yourself.", result.string(),
                kept.parent_path().string(), error.message());
  }
}

void RunDirectory::remove_shards(const std::string& job, std::uint32_t from_number) const {
  for (const fs::path& file : files_in(path_ / "shards")) {
    const std::string unfinished = OutputFile::intended_name(file);
    const auto name = parse_shard_name(unfinished.empty() ? file.filename().string() : unfinished);
    if (name && name->job == job && name->number >= from_number) fs::remove(file);
  }
}

void RunDirectory::remove_job(const std::string& job) const {
  remove_shards(job, 1);
  fs::remove(log_file(job));
  fs::remove(job_file(job));
}

}  // namespace composcan::io
