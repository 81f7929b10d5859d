#include "io/results/finished_run.h"

#include <algorithm>
#include <set>

#include "io/chromosome.h"
#include "io/results/fingerprint.h"
#include "io/results/scan_inflation.h"
#include "io/text.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::io {
namespace {

// Jobs' files may be on each node's own disk, so their folders do not count.
std::string split_of(JobRecord job) {
  job.source.path = job.source.path.filename();
  job.part = 0;
  return job.flags() + content_part(job.fingerprint);
}

bool is_at_hand(const GenotypeSource& source) {
  const std::vector<std::filesystem::path> files = files_of(source);
  return !files.empty() && std::filesystem::exists(files[0]);
}

bool has_range_on(const std::vector<Region>& ranges, const std::string& chromosome) {
  return std::ranges::count(ranges, chromosome, &Region::chromosome) > 0;
}

class RunCheck {
 public:
  RunCheck(ResultsSource source, Log& log)
      : source_(std::move(source)), log_(log), run_{.directory = RunDirectory(source_.path)} {
    run_.run = run_.directory.run();
    run_.jobs = run_.directory.jobs();
    std::ranges::sort(run_.jobs, {},
                      [](const JobRecord& job) { return std::tuple(job.source.path.filename(), job.part, job.name); });
    for (const JobRecord& job : run_.jobs) ranges_.insert(ranges_.end(), job.regions.begin(), job.regions.end());
    if (!run_.jobs.empty()) source_.karyotype = run_.jobs[0].source.karyotype;
  }

  FinishedRun finish() {
    for (const auto& file : run_.directory.stray_files(run_.jobs)) {
      refuse(fmt::format("{} is mismatched: no job of this run wrote it", file.string()),
             "Delete it, or rerun its job");
    }
    gather_shards();
    check_parts();
    if (source_.expect.empty()) check_gaps();
    check_ranges();
    check_species();
    check_expected(source_, run_.chromosomes, log_);
    if (std::ranges::any_of(run_.jobs, &JobRecord::unchecked))
      refuse_inflated_scan(run_.shards, source_.path.string(), log_);
    return std::move(run_);
  }

 private:
  void refuse(const std::string& cause, const std::string& remedy) const {
    if (!source_.partial)
      throw Error("{}: {}. {}, or pass --partial to do without it.", source_.path.string(), cause, remedy);
    log_.note("partial results: {}", cause);
  }

  void gather_shards() {
    std::vector<std::vector<ShardRecord>> shards(run_.jobs.size());
    std::vector<std::string> flaws(run_.jobs.size(), "it is mismatched: it belongs to a run with other settings");
    parallel_for(std::ssize(run_.jobs), [&](std::ptrdiff_t j) {
      if (run_.jobs[j].run_id == run_.run.id) shards[j] = run_.directory.sound_shards(run_.jobs[j], flaws[j]);
    });
    std::set<std::string> chromosomes;
    for (std::size_t j = 0; j < run_.jobs.size(); ++j) {
      const JobRecord& job = run_.jobs[j];
      if (!flaws[j].empty()) {
        refuse(
            fmt::format("job {}: {}", job.name, flaws[j]),
            fmt::format("Rerun it with {}; if it is not wanted, delete the files named {}.*", job.flags(), job.name));
      }
      for (ShardRecord& shard : shards[j]) {
        for (const Piece& piece : shard.pieces) chromosomes.insert(piece.chromosome);
        run_.shards.push_back(std::move(shard));
      }
    }
    run_.chromosomes.assign(chromosomes.begin(), chromosomes.end());
    std::ranges::sort(run_.chromosomes, chromosome_before);
  }

  void check_parts() const {
    std::map<std::string, std::map<std::uint32_t, const JobRecord*>> splits;
    for (const JobRecord& job : run_.jobs) splits[split_of(job)][job.part] = &job;
    for (const auto& [split, parts] : splits) {
      JobRecord wanted = *parts.begin()->second;
      if (parts.size() >= wanted.n_parts) continue;
      for (wanted.part = 1; parts.contains(wanted.part);) ++wanted.part;
      refuse(fmt::format("shard {}/{} is missing, or read other genotypes than the rest; {} of the {} are there",
                         wanted.part, wanted.n_parts, parts.size(), wanted.n_parts),
             "Run the job with " + wanted.flags());
    }
  }

  // Among autosomes that had commands of their own, one that is absent has probably failed to start.
  void check_gaps() const {
    std::map<std::string, std::set<std::string>> chromosomes_of_job;
    for (const ShardRecord& shard : run_.shards) {
      if (shard.job.n_files > 1 && shard.job.regions.empty()) continue;
      for (const Piece& piece : shard.pieces) chromosomes_of_job[shard.job.name].insert(piece.chromosome);
    }
    std::set<int> alone;
    for (const auto& [job, chromosomes] : chromosomes_of_job) {
      const auto number = parse_exactly<int>(*chromosomes.begin());
      if (chromosomes.size() == 1 && number && *number > 0 && *number <= source_.karyotype.n_autosomes())
        alone.insert(*number);
    }
    if (alone.empty()) return;
    std::optional<std::vector<std::string>> possible;
    for (int number = *alone.begin(); number < *alone.rbegin(); ++number) {
      if (std::ranges::count(run_.chromosomes, std::to_string(number)) > 0 ||
          has_range_on(ranges_, std::to_string(number)))
        continue;
      if (!possible) possible = possible_chromosomes();
      if (std::ranges::count(*possible, std::to_string(number)) == 0) continue;
      refuse(fmt::format("chromosome {} is missing among those that were run one by one", number),
             fmt::format("Run its job (--chr {}), name the wanted ones with --expect", number));
    }
  }

  // Those of the genotypes, if every job was given the same files and they are at hand. Otherwise any autosome.
  [[nodiscard]] std::vector<std::string> possible_chromosomes() const {
    std::map<std::filesystem::path, GenotypeSource> files;
    for (const JobRecord& job : run_.jobs) files[job.source.path] = run_.directory.locate(job.source);
    std::vector<std::string> names;
    for (const auto& [path, file] : files) {
      if (files.size() != run_.jobs[0].n_files || !is_at_hand(file))
        return source_.karyotype.expand({fmt::format("1-{}", source_.karyotype.n_autosomes())});
      std::ranges::copy(chromosomes_in(file), std::back_inserter(names));
    }
    return names;
  }

  // Separate loci may be meant, so what lies outside the ranges is asked for only on a chromosome that is expected.
  void check_ranges() const {
    for (const std::string& chromosome : source_.karyotype.expand(source_.expect)) {
      if (source_.ranges_are_meant) continue;
      std::map<std::filesystem::path, GenotypeSource> files;
      for (const JobRecord& job : run_.jobs) {
        if (has_range_on(job.regions, chromosome)) files[job.source.path] = run_.directory.locate(job.source);
      }
      for (const Region& gap : regions_without({{chromosome, 1}}, ranges_)) {
        for (const auto& [path, file] : files) check_gap(gap, file);
      }
    }
  }

  void check_gap(const Region& gap, const GenotypeSource& file) const {
    const bool readable = is_at_hand(file);
    const bool at_an_end = gap.first == 1 || gap.last == Region().last;
    if (at_an_end && readable && chromosomes_in(file, {gap}).empty()) return;
    const std::string range = fmt::format("{}:{}-{}", gap.chromosome, gap.first, gap.last);
    refuse(fmt::format("no job has scanned {}, where {} {} variants", range, display_name(file.path),
                       at_an_end && readable ? "has" : "may have"),
           "Run it with --range " + range + ", leave out --expect");
  }

  // A BGEN has no list of its chromosomes that could have shown this earlier.
  void check_species() const {
    std::vector<std::string> names = run_.chromosomes;
    if (run_.variants().skipped.contains("x_without_sex")) names.emplace_back("23");
    source_.karyotype.refuse_other_species(names, source_.path.string());
  }

  ResultsSource source_;
  Log& log_;
  FinishedRun run_;
  std::vector<Region> ranges_;  // of all jobs
};

}  // namespace

std::vector<Region> regions_without(const std::vector<Region>& some, std::vector<Region> others) {
  std::ranges::sort(others, {}, &Region::first);
  std::vector<Region> left;
  for (const Region& region : some) {
    std::uint64_t next = region.first;
    for (const Region& other : others) {
      if (other.chromosome != region.chromosome || other.first > region.last) continue;
      if (other.first > next) left.push_back({region.chromosome, static_cast<std::uint32_t>(next), other.first - 1});
      next = std::max(next, std::uint64_t{other.last} + 1);
    }
    if (next <= region.last) left.push_back({region.chromosome, static_cast<std::uint32_t>(next), region.last});
  }
  return left;
}

VariantCounts FinishedRun::variants() const {
  VariantCounts counts;
  for (const ShardRecord& shard : shards) counts += shard.variants;
  return counts;
}

FinishedRun check_run(const ResultsSource& source, Log& log) { return RunCheck(source, log).finish(); }

bool are_parts_of_one_split(const JobRecord& a, const JobRecord& b) {
  return a.part != b.part && split_of(a) == split_of(b);
}

}  // namespace composcan::io
