#include "io/results/finished_run.h"

#include <algorithm>
#include <set>

#include "io/chromosome.h"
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

class RunCheck {
 public:
  RunCheck(const ResultsSource& source, Log& log)
      : source_(source), log_(log), run_{.directory = RunDirectory(source.path)} {
    run_.run = run_.directory.run();
    run_.jobs = run_.directory.jobs();
    std::ranges::sort(run_.jobs, {},
                      [](const JobRecord& job) { return std::tuple(job.source.path.filename(), job.part, job.name); });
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
    constexpr unsigned kLastAutosome = 22;
    std::map<std::string, std::set<std::string>> chromosomes_of_job;
    for (const ShardRecord& shard : run_.shards) {
      if (shard.job.n_files > 1 && shard.job.regions.empty()) continue;
      for (const Piece& piece : shard.pieces) chromosomes_of_job[shard.job.name].insert(piece.chromosome);
    }
    std::set<unsigned> alone;
    for (const auto& [job, chromosomes] : chromosomes_of_job) {
      const auto number = parse_exactly<unsigned>(*chromosomes.begin());
      if (chromosomes.size() == 1 && number && *number <= kLastAutosome) alone.insert(*number);
    }
    if (alone.empty()) return;
    for (unsigned number = *alone.begin(); number < *alone.rbegin(); ++number) {
      if (std::ranges::count(run_.chromosomes, std::to_string(number)) > 0) continue;
      refuse(fmt::format("chromosome {} is missing among those that were run one by one", number),
             fmt::format("Run its job (--chr {}), name the wanted ones with --expect", number));
    }
  }

  // Separate loci may be meant, so a gap between two jobs' ranges is refused only on a chromosome that is expected.
  void check_ranges() const {
    std::vector<std::pair<Region, const JobRecord*>> ranges;
    for (const JobRecord& job : run_.jobs) {
      for (const Region& region : job.regions) ranges.emplace_back(region, &job);
    }
    std::ranges::sort(ranges, {},
                      [](const auto& range) { return std::tie(range.first.chromosome, range.first.first); });
    std::uint64_t reach = 0;
    for (std::size_t i = 1; i < ranges.size(); ++i) {
      const Region& next = ranges[i].first;
      reach = next.chromosome == ranges[i - 1].first.chromosome
                  ? std::max<std::uint64_t>(reach, ranges[i - 1].first.last)
                  : 0;
      if (reach == 0 || next.first <= reach + 1 || ranges[i].second->regions.size() > 1) continue;
      const std::string gap = fmt::format("{}:{}-{}", next.chromosome, reach + 1, next.first - 1);
      if (std::ranges::count(expand_chromosomes(source_.expect), next.chromosome) > 0)
        refuse("no job has scanned " + gap, "Run it with --range " + gap);
      log_.note("no job has scanned {}", gap);
    }
  }

  const ResultsSource& source_;
  Log& log_;
  FinishedRun run_;
};

}  // namespace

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
