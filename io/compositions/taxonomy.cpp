#include "io/compositions/taxonomy.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_set>

#include "io/compositions/gates.h"
#include "io/tables/numbers.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::string_view kSeparators = "|;";
constexpr std::string_view kPrefixes = "kpcofgst";

struct Clade {
  std::string_view name;
  std::size_t rank;
};

// A prefix such as g__ gives a clade's rank, and otherwise its place does. Clades without a name are left out.
std::vector<Clade> clades_of(std::string_view lineage) {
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
    if (const std::size_t end = name.find_last_of(kSeparators); end != std::string::npos)
      parents.insert(name.substr(0, end));
  }
  parents.erase("");
  return parents;
}

// Without MetaPhlAn's bars, a clade beside its descendants may hold just the reads that have no lower name. It holds
// them all if each rank sums to at least as much as the next, and to not much more.
bool ranks_hold_each_other(CompositionFile& composition, const std::vector<std::size_t>& ranks) {
  std::map<std::size_t, std::vector<double>> sums;
  for (std::size_t type = 0; type < ranks.size(); ++type) {
    if (composition.cell_types[type].find("__") != 1 && composition.cell_types[type].find(';') == std::string::npos)
      continue;
    std::vector<double>& sum = sums.try_emplace(ranks[type], composition.ids.size()).first->second;
    std::ranges::transform(sum, composition.of_type(type), sum.begin(), std::plus());
  }
  const auto breaks_order = [](const auto& higher, const auto& lower) {
    return !std::ranges::equal(higher.second, lower.second, [](double a, double b) { return !(a < 0.98 * b); }) ||
           std::reduce(lower.second.begin(), lower.second.end()) <
               std::reduce(higher.second.begin(), higher.second.end()) / 2;
  };
  return sums.size() > 1 && std::ranges::adjacent_find(sums, breaks_order) == sums.end();
}

}  // namespace

// The rank decides, since a merged table may list a clade's descendants under another lineage. MetaPhlAn 2 ends a
// lineage early with a name such as s__Bacteroides_unclassified.
void keep_one_rank(CompositionFile& composition, const CompositionChoices& choices, Log& log) {
  const std::string& rank = choices.rank;
  std::vector<std::string> kept = composition.cell_types;
  const std::unordered_set<std::string> parents = parents_of(kept);
  const bool has_bars =
      std::ranges::any_of(kept, [](const std::string& name) { return name.find('|') != std::string::npos; });
  const bool lists_parents = std::ranges::any_of(kept, [&](const std::string& name) { return parents.contains(name); });
  if (!lists_parents && !parents.empty()) return;
  std::vector<std::size_t> ranks;
  for (const std::string& name : kept) {
    const std::vector<Clade> clades = clades_of(name);
    ranks.push_back(clades.empty() ? 0 : clades.back().rank);
  }
  if (!(lists_parents && has_bars) && (choices.literal || !ranks_hold_each_other(composition, ranks))) return;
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

std::vector<std::string> clades_of_one_rank(const std::vector<std::string_view>& names,
                                            const std::vector<std::string_view>& ranks,
                                            const std::string& wanted_rank) {
  const std::size_t strain = number_of("strain");
  std::vector<std::size_t> numbers;
  std::optional<std::size_t> wanted;
  for (const std::string_view rank : ranks) {
    const std::string word = lower_case(rank);
    numbers.push_back(word.size() == 1 ? kPrefixes.find(word[0]) : number_of(word));
    if (numbers.back() < strain) wanted = std::max(wanted.value_or(0), numbers.back());
  }
  if (!wanted) return {};
  if (!wanted_rank.empty() && std::ranges::count(numbers, number_of(wanted_rank)) > 0) wanted = number_of(wanted_rank);
  std::vector<std::string> clades(names.size());
  for (std::size_t row = 0; row < names.size(); ++row) {
    if (numbers[row] == *wanted) clades[row] = fmt::format("{}__{}", kPrefixes[*wanted], names[row]);
  }
  return clades;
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
  if (names_a_gate(lineage)) return last_gate(lineage);
  const std::string_view last = trimmed(lineage.substr(lineage.find_last_of(kSeparators) + 1));
  if (!last.starts_with(kGenomeBin)) return last;
  const std::string_view number = last.substr(kGenomeBin.size());
  return number.substr(0, number.find("_group"));
}

}  // namespace composcan::io
