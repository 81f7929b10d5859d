#include "engine/samples/id_matching.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <unordered_map>

#include <fmt/core.h>

#include "io/text.h"

namespace composcan::engine {
namespace {

using io::SampleId;

struct Scheme {
  std::string_view name;
  std::function<std::string(const SampleId&)> key;
};

// Where both sides have families, another family means another person. Whoever has none on just one side goes by IID.
Scheme by_family(const std::vector<SampleId>& some, const std::vector<SampleId>& others) {
  std::unordered_map<std::string, int> sides_without_family;
  for (const auto& [ids, side] : {std::pair(&some, 1), {&others, 2}}) {
    for (const SampleId& id : *ids) {
      if (id.family.empty()) sides_without_family[id.individual] |= side;
    }
  }
  std::erase_if(sides_without_family, [](const auto& entry) { return entry.second == 3; });
  return {"FID and IID", [by_iid = std::move(sides_without_family)](const SampleId& id) {
            return (by_iid.contains(id.individual) ? "" : id.family) + '\t' + id.individual;
          }};
}

// The name without what spreadsheets and R change: letter case, punctuation, an X before a digit, a number's spelling.
std::string rough_name(std::string_view whole) {
  std::string name = io::case_folded(whole);
  if (name.starts_with('x') && name.find_first_of("0123456789") == 1) name.erase(0, 1);
  if (const auto number = io::parse_exactly<double>(name); number && *number < 1e15 && *number == std::floor(*number))
    return fmt::format("{:.0f}", *number);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c == ' ' || std::ispunct(c) != 0; }, '.');
  return name;
}

// What is left without a prefix or a suffix, as of tumour_0042, 0042-01A or P0042. Shorter rests would agree by chance.
std::vector<std::string> rough_parts(std::string_view name) {
  constexpr std::size_t kShortest = 3;
  constexpr std::size_t kLongestName = 100;
  std::vector<std::string> parts;
  const auto add = [&](std::string_view part) {
    if (part.size() >= kShortest) parts.push_back(rough_name(part));
  };
  for (std::size_t at = 0; at < name.size() && name.size() <= kLongestName; ++at) {
    if (std::ispunct(static_cast<unsigned char>(name[at])) == 0) continue;
    add(name.substr(0, at));
    add(name.substr(at + 1));
  }
  if (const std::size_t digits = name.find_last_not_of("0123456789") + 1;
      digits > 0 && digits == name.find_first_of("0123456789"))
    add(name.substr(digits));
  return parts;
}

IdMatch match_by(const Scheme& scheme, const std::vector<SampleId>& own, const std::vector<SampleId>& others) {
  std::unordered_map<std::string, std::pair<std::size_t, std::size_t>> rows_of(others.size());
  for (std::size_t row = 0; row < others.size(); ++row) {
    if (const auto [entry, added] = rows_of.try_emplace(scheme.key(others[row]), row, kNoRow); !added)
      entry->second.second = row;
  }
  IdMatch match{Rows(own.size(), kNoRow), Rows(own.size(), kNoRow), 0, scheme.name};
  for (std::size_t sample = 0; sample < own.size(); ++sample) {
    const auto found = rows_of.find(scheme.key(own[sample]));
    if (found == rows_of.end()) continue;
    std::tie(match.rows[sample], match.second_rows[sample]) = found->second;
    ++match.count;
  }
  return match;
}

}  // namespace

IdMatch match_ids(const std::vector<SampleId>& own, const std::vector<SampleId>& others) {
  if (io::has_families(own) && io::has_families(others)) {
    if (IdMatch match = match_by(by_family(own, others), own, others); match.count > 0) return match;
  }
  IdMatch plain = match_by({"ID", &SampleId::individual}, own, others);
  if (plain.count == own.size()) return plain;
  IdMatch joined = match_by({"FID_IID", &SampleId::joined}, own, others);
  return std::move(joined.count > plain.count ? joined : plain);
}

IdMatch match_genotyped(const std::vector<SampleId>& own, const std::vector<SampleId>& others) {
  const Scheme by_individual{"ID", &SampleId::individual};
  const IdMatch plain = match_by(by_individual, own, others);
  const Rows own_repeats = match_by(by_individual, own, own).second_rows;
  IdMatch match = match_ids(own, others);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (match.rows[i] == kNoRow && plain.second_rows[i] == kNoRow && own_repeats[i] == kNoRow)
      match.rows[i] = plain.rows[i];
  }
  match.count = own.size() - std::ranges::count(match.rows, kNoRow);
  return match;
}

std::vector<std::pair<std::size_t, std::size_t>> near_misses(const IdMatch& match, const std::vector<SampleId>& own,
                                                             const Rows& samples, const std::vector<SampleId>& others) {
  std::vector<bool> matched(others.size());
  for (const std::size_t row : match.rows) {
    if (row != kNoRow) matched[row] = true;
  }
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  if (std::ranges::none_of(samples, [&](std::size_t sample) { return match.rows[sample] == kNoRow; })) return pairs;
  using RowByName = std::unordered_map<std::string, std::size_t>;
  RowByName wholes;
  RowByName parts;
  for (std::size_t row = 0; row < others.size(); ++row) {
    if (matched[row]) continue;
    wholes.emplace(rough_name(others[row].individual), row);
    for (std::string& part : rough_parts(others[row].individual)) parts.emplace(std::move(part), row);
  }
  const auto row_in = [](const RowByName& rows, const std::string& name) {
    return rows.contains(name) ? rows.at(name) : kNoRow;
  };
  for (const std::size_t sample : samples) {
    if (wholes.empty() || match.rows[sample] != kNoRow) continue;
    const std::string& name = own[sample].individual;
    std::size_t row = std::min(row_in(wholes, rough_name(name)), row_in(parts, rough_name(name)));
    for (const std::string& part : rough_parts(name)) row = std::min(row, row_in(wholes, part));
    if (row != kNoRow && others[row].individual != name) pairs.emplace_back(sample, row);
  }
  return pairs;
}

}  // namespace composcan::engine
