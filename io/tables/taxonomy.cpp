#include "io/tables/taxonomy.h"

#include <algorithm>
#include <unordered_set>

#include "io/tables/numbers.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::string_view kSeparators = "|;";

struct Clade {
  std::string_view name;
  std::size_t rank;
};

// A prefix such as g__ gives a clade's rank, and otherwise its place does. Clades without a name are left out.
std::vector<Clade> clades_of(std::string_view lineage) {
  constexpr std::string_view kPrefixes = "kpcofgst";
  const char separator = lineage.find('|') == std::string_view::npos ? ';' : '|';
  std::vector<Clade> clades;
  for (std::size_t place = 0; !lineage.empty(); ++place) {
    const std::string_view name = trimmed(take_field(lineage, separator));
    if (is_missing(name) || name.ends_with("__")) continue;
    const std::size_t by_prefix =
        name.find("__") == 1 ? kPrefixes.find(name[0] == 'd' ? 'k' : name[0]) : std::string_view::npos;
    clades.push_back({name, by_prefix == std::string_view::npos ? place : by_prefix});
  }
  return clades;
}

std::size_t number_of(const std::string& rank) { return std::ranges::find(kRanks, rank) - kRanks.begin(); }

std::unordered_set<std::string> parents_of(const std::vector<std::string>& names) {
  std::unordered_set<std::string> parents;
  for (const std::string& name : names) {
    if (const std::size_t end = name.rfind('|'); end != std::string::npos) parents.insert(name.substr(0, end));
  }
  parents.erase("");
  return parents;
}

}  // namespace

// The rank decides, since a merged table may list a clade's descendants under another lineage. MetaPhlAn 2 ends a
// lineage early with a name such as s__Bacteroides_unclassified.
void keep_one_rank(CompositionFile& composition, const std::string& rank, Log& log) {
  std::vector<std::string> kept = composition.cell_types;
  const std::unordered_set<std::string> parents = parents_of(kept);
  if (std::ranges::none_of(kept, [&](const std::string& name) { return parents.contains(name); })) return;
  std::vector<std::size_t> ranks;
  for (const std::string& name : kept) {
    const std::vector<Clade> clades = clades_of(name);
    ranks.push_back(clades.empty() ? 0 : clades.back().rank);
  }
  const std::size_t wanted =
      rank.empty() ? std::ranges::max(ranks) : std::min(number_of(rank), std::ranges::max(ranks));
  for (std::size_t type = 0; type < kept.size(); ++type) {
    const bool ends_early =
        ranks[type] < wanted && kept[type].ends_with("_unclassified") && !parents.contains(kept[type]);
    if (ranks[type] != wanted && !ends_early) kept[type].clear();
  }
  const std::unordered_set<std::string> parents_of_kept = parents_of(kept);  // a domain above its kingdoms
  std::ranges::replace_if(
      kept, [&](const std::string& name) { return parents_of_kept.contains(name); }, "");
  log.note("{}: {} clades of other ranks are left out", composition.file, std::ranges::count(kept, ""));
  composition.regroup(kept);
}

void sum_to_rank(CompositionFile& composition, const std::string& rank) {
  const std::size_t wanted = number_of(rank);
  std::vector<std::string> groups;
  bool any_named = false;
  bool any_lineage = !composition.taxonomy.empty();
  for (const std::string& lineage : any_lineage ? composition.taxonomy : composition.cell_types) {
    const std::string_view separator = lineage.find('|') == std::string::npos ? ";" : "|";
    any_lineage |= lineage.find_first_of(kSeparators) != std::string::npos || lineage.find("__") == 1;
    std::string& group = groups.emplace_back();
    bool named = false;
    for (const Clade& clade : clades_of(lineage)) {
      if (clade.rank > wanted) break;
      group.append(group.empty() ? "" : separator).append(clade.name);
      named = clade.rank == wanted;
    }
    if (!named) group.append(group.empty() ? "" : separator).append("unclassified");
    any_named |= named;
  }
  if (!any_lineage) {
    throw Error(
        "{}: it gives no taxonomy. Leave out --rank, and group the taxa with --cell-map or qiime taxa collapse.",
        composition.file);
  }
  if (!any_named) throw Error("{}: none of its lineages names a {}. Choose another --rank.", composition.file, rank);
  composition.regroup(groups);
}

std::string_view tip_name(std::string_view lineage) {
  constexpr std::string_view kGenomeBin = "t__SGB";
  const std::string_view last = trimmed(lineage.substr(lineage.find_last_of(kSeparators) + 1));
  if (!last.starts_with(kGenomeBin)) return last;
  const std::string_view number = last.substr(kGenomeBin.size());
  return number.substr(0, number.find("_group"));
}

}  // namespace composcan::io
