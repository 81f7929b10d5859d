#include "engine/meta/study_checks.h"

#include <algorithm>
#include <numeric>

#include "io/results/run_directory.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

// Across genome builds, well under 1% of positions agree by chance.
bool is_too_few(std::uint64_t shared, std::uint64_t possible) { return 20 * shared < possible; }

}  // namespace

Studies open_studies(const std::vector<std::filesystem::path>& paths, io::ResultsSource reading, Log& log) {
  // A merged file does not say its species, but a run beside it does.
  for (const std::filesystem::path& path : paths) {
    if (reading.karyotype.autosomes > 0 || !std::filesystem::is_directory(path)) continue;
    for (const io::JobRecord& job : io::RunDirectory(path).jobs())
      reading.karyotype.autosomes = job.source.karyotype.autosomes;
  }
  Studies studies;
  std::map<std::string, std::vector<std::string>> meanings;  // of each lineage's name, as digests of its members
  for (const std::filesystem::path& path : paths) {
    reading.path = path;
    std::unique_ptr<io::Results> study = io::open_results(reading, log);
    const io::LineageMembers members = study->lineage_members();
    std::vector<std::string> renamed;
    for (std::size_t c = 0; c < study->columns().size(); ++c) {
      const ResultColumn& column = study->columns()[c];
      const auto own = members.find(column.trait);
      if (own == members.end() || column.pooling != Pooling::lineage_effect) continue;
      std::vector<std::string>& known = meanings[column.trait];
      if (std::ranges::count(known, own->second) == 0) known.push_back(own->second);
      const auto meaning = std::ranges::find(known, own->second) - known.begin();
      if (meaning == 0) continue;
      study->add_to_name_and_trait(c, fmt::format("_definition_{}", meaning + 1));
      if (column.kind == ColumnKind::slope) renamed.push_back(column.trait);
    }
    if (!renamed.empty()) {
      log.note("{}: {} of its lineages have other members than in an earlier study, and are pooled apart, as {}",
               study->name(), renamed.size(), io::listed(renamed));
    }
    studies.push_back(std::move(study));
  }
  return studies;
}

void refuse_other_builds(const Studies& studies, const std::vector<MatchCounts>& counts) {
  constexpr const char* kAdvice =
      "may be on another genome build, or count positions from 0: lift the genotypes over, and scan again.";
  // Studies are in one group if a chain of shared variants links them.
  std::vector<std::size_t> groups(studies.size());
  std::iota(groups.begin(), groups.end(), 0);
  for (std::size_t s = 0; s < studies.size(); ++s) {
    for (std::size_t earlier = 0; earlier < s; ++earlier) {
      const std::uint64_t shared = counts[s].shared_with[earlier];
      if (shared > 0 && !is_too_few(shared, counts[s].alongside[earlier]))
        std::ranges::replace(groups, std::size_t{groups[s]}, std::size_t{groups[earlier]});
    }
  }
  const auto group_of = [&](std::size_t study) {
    std::vector<std::string> names;
    for (std::size_t s = 0; s < studies.size(); ++s) {
      if (groups[s] == groups[study]) names.push_back(studies[s]->name());
    }
    return io::listed(names);
  };
  const std::uint64_t fewest = std::ranges::min(counts, {}, &MatchCounts::rows).rows;
  for (std::size_t s = 0; s < studies.size(); ++s) {
    for (std::size_t earlier = 0; earlier < s; ++earlier) {
      // Studies of different regions have nothing to share.
      if (groups[s] == groups[earlier] ||
          2 * counts[s].alongside[earlier] < std::min(counts[s].rows, counts[earlier].rows))
        continue;
      throw Error("Hardly any variant of {} is in {}. One side {}", group_of(s), group_of(earlier), kAdvice);
    }
  }
  for (std::size_t s = 0; s < studies.size(); ++s) {
    if (!is_too_few(counts[s].shared, fewest)) continue;
    throw Error("{}: only {} of its {} variants are in another study. It {}", studies[s]->name(), counts[s].shared,
                counts[s].rows, kAdvice);
  }
}

}  // namespace composcan::engine
