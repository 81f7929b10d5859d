#include "engine/samples/sample_join.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "io/tables/record_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

using io::SampleId;

struct Scheme {
  std::string_view name;
  std::function<std::string(const SampleId&)> key;
};

bool has_families(const std::vector<SampleId>& ids) {
  return std::ranges::any_of(ids, [](const SampleId& id) { return !id.family.empty(); });
}

// PLINK 1.9 writes 0_IID for a sample without a family.
std::string joined_name(const SampleId& id) {
  return id.family.empty() ? id.individual.substr(id.individual.starts_with("0_") ? 2 : 0)
                           : id.family + '_' + id.individual;
}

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
std::string rough_name(const SampleId& id) {
  std::string name = io::lower_case(id.individual);
  if (name.starts_with('x') && name.find_first_of("0123456789") == 1) name.erase(0, 1);
  if (const auto number = io::parse_exactly<double>(name); number && *number < 1e15 && *number == std::floor(*number))
    return fmt::format("{:.0f}", *number);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c == ' ' || std::ispunct(c) != 0; }, '.');
  return name;
}

std::string first_ids(const std::vector<SampleId>& ids) {
  constexpr std::size_t kShown = 3;
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < std::min(ids.size(), kShown + 1); ++i) labels.push_back(ids[i].label());
  return ids.empty() ? "no samples" : io::listed(labels, kShown);
}

[[noreturn]] void refuse_repeat(const SampleId& id, const std::string& file) {
  throw Error(
      "{}: the sample {} is there twice. Keep one sample for each person, or give FID and IID if they are "
      "different people.",
      file, io::in_quotes(id.label()));
}

}  // namespace

SampleJoin::SampleJoin(std::vector<SampleId> samples, std::string file, Log& log, IdMap id_map)
    : samples_(std::move(samples)),
      file_(std::move(file)),
      log_(log),
      id_map_(std::move(id_map)),
      left_(samples_.size()) {
  std::iota(left_.begin(), left_.end(), 0);
  tables_.push_back(left_);
  std::ranges::stable_sort(left_, [&](std::size_t a, std::size_t b) {
    return std::tie(samples_[a].individual, samples_[a].family) < std::tie(samples_[b].individual, samples_[b].family);
  });
  log_.note("{}: {} samples", file_, samples_.size());
}

SampleJoin::Match SampleJoin::match(const std::vector<SampleId>& ids, const std::string& file,
                                    bool refuse_repeats) const {
  Match best{Rows(samples_.size(), kAbsent)};
  const SampleId* repeated_there = nullptr;
  const SampleId* repeated_here = nullptr;
  // The scheme that matches the most samples is used, and the earlier one in a tie.
  std::vector<Scheme> schemes{{"ID", &SampleId::individual}, {"FID_IID", joined_name}};
  const bool both_have_families = has_families(samples_) && has_families(ids);
  if (both_have_families) schemes.insert(schemes.begin(), by_family(samples_, ids));
  for (const Scheme& scheme : schemes) {
    std::unordered_map<std::string, Rows> rows_of;
    for (std::size_t row = 0; row < ids.size(); ++row) rows_of[scheme.key(ids[row])].push_back(row);

    Match found{Rows(samples_.size(), kAbsent), 0, scheme.name};
    std::unordered_set<std::size_t> taken;
    const SampleId* there = nullptr;
    const SampleId* here = nullptr;
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
      const auto rows = rows_of.find(scheme.key(samples_[sample]));
      if (rows != rows_of.end()) found.rows[sample] = rows->second[0];
    }
    for (const std::size_t sample : left_) {
      if (found.rows[sample] == kAbsent) continue;
      if (rows_of[scheme.key(samples_[sample])].size() > 1) there = &samples_[sample];
      if (!taken.insert(found.rows[sample]).second) here = &samples_[sample];
    }
    found.count = samples_.size() - std::ranges::count(found.rows, kAbsent);
    if (found.count <= best.count) continue;
    best = std::move(found);
    repeated_there = there;
    repeated_here = here;
    if (both_have_families && &scheme == schemes.data()) break;
  }
  if (refuse_repeats && repeated_there != nullptr) refuse_repeat(*repeated_there, file);
  if (refuse_repeats && repeated_here != nullptr) refuse_repeat(*repeated_here, file_);
  return best;
}

// Such names may be one person's or two people's, so neither matching nor dropping them is safe.
void SampleJoin::refuse_near_misses(const Match& found, const std::vector<SampleId>& ids,
                                    const std::string& file) const {
  std::vector<bool> matched(ids.size());
  for (const std::size_t row : found.rows) {
    if (row != kAbsent) matched[row] = true;
  }
  std::unordered_map<std::string, const SampleId*> unmatched;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (!matched[row]) unmatched.emplace(rough_name(ids[row]), &ids[row]);
  }
  std::vector<std::pair<const SampleId*, const SampleId*>> near;
  for (const std::size_t sample : left_) {
    if (unmatched.empty() || found.rows[sample] != kAbsent) continue;
    const auto other = unmatched.find(rough_name(samples_[sample]));
    if (other != unmatched.end() && other->second->individual != samples_[sample].individual)
      near.emplace_back(other->second, &samples_[sample]);
  }
  if (near.empty()) return;
  throw Error(
      "{}: {} of its IDs nearly match those of {}, such as {} and {}. A spreadsheet or R may have changed them. Spell "
      "them alike, or take those lines out if they are other people's.",
      file, near.size(), file_, io::in_quotes(near[0].first->individual), io::in_quotes(near[0].second->individual));
}

void SampleJoin::narrow(const Match& found, const std::vector<SampleId>& ids, const std::string& file) {
  refuse_near_misses(found, ids, file);
  const auto unmatched = [&](std::size_t sample) { return found.rows[sample] == kAbsent; };
  if (std::ranges::all_of(left_, unmatched)) {
    throw Error(
        "{}: 0 samples matched. It has {}; {} has {}. Make the IDs agree, translate them with --id-map, or give "
        "a BGEN's other names with --sample.",
        file, first_ids(ids), file_, first_ids(samples()));
  }
  std::erase_if(left_, unmatched);
  log_.note("{}: {} samples, matched by {}; {} in common so far", file, ids.size(), found.how, left_.size());
}

std::size_t SampleJoin::intersect_tissue(const std::vector<SampleId>& ids, const std::string& file) {
  return add_table(id_map_.apply(ids), file);
}

std::size_t SampleJoin::intersect(const std::vector<SampleId>& ids, const std::string& file) {
  return match(ids, file, false).count > 0 ? add_table(ids, file) : intersect_tissue(ids, file);
}

std::size_t SampleJoin::add_table(const std::vector<SampleId>& ids, const std::string& file) {
  Match found = match(ids, file, true);
  narrow(found, ids, file);
  tables_.push_back(std::move(found.rows));
  return tables_.size() - 1;
}

void SampleJoin::refuse_repeats() const {
  const std::vector<SampleId> sorted = samples();
  if (const auto repeat = std::ranges::adjacent_find(sorted); repeat != sorted.end()) refuse_repeat(*repeat, file_);
}

void SampleJoin::keep(const std::vector<SampleId>& ids, const std::string& file) {
  narrow(match(ids, file, false), ids, file);
}

void SampleJoin::remove(const std::vector<SampleId>& ids, const std::string& file) {
  const Match found = match(ids, file, false);
  refuse_near_misses(found, ids, file);
  const auto removed = std::erase_if(left_, [&](std::size_t sample) { return found.rows[sample] != kAbsent; });
  log_.note("{}: {} samples listed, {} removed", file, ids.size(), removed);
  if (left_.empty()) throw Error("{}: it removes every sample. Check the list.", file);
}

void SampleJoin::drop(std::size_t table, const std::vector<bool>& unusable, const std::string& reason) {
  const auto dropped = std::erase_if(left_, [&](std::size_t sample) { return unusable[tables_[table][sample]]; });
  if (left_.empty())
    throw Error("No sample is left after dropping those with {}. Check that column, or leave it out.", reason);
  if (dropped > 0) log_.note("{} samples dropped for {}", dropped, reason);
}

CountSamples SampleJoin::tissue_counter() const {
  return [this](const std::vector<std::string>& names) {
    std::vector<SampleId> ids(names.size());
    std::ranges::transform(names, ids.begin(), [](const std::string& name) { return SampleId{"", name}; });
    return match(id_map_.apply(ids), "", false).count;
  };
}

std::vector<SampleId> SampleJoin::samples() const {
  std::vector<SampleId> ids;
  ids.reserve(left_.size());
  for (const std::size_t sample : left_) ids.push_back(samples_[sample]);
  return ids;
}

Rows SampleJoin::rows(std::size_t table) const {
  Rows rows;
  for (const std::size_t sample : left_) rows.push_back(tables_[table][sample]);
  return rows;
}

IdMap::IdMap(const std::filesystem::path& path) {
  if (path.empty()) return;
  for (const auto& record : io::read_records(path)) {
    if (record.size() != 2) {
      throw Error("{}: the line for {} has {} fields. Give two: the tissue sample's name and the genotype's.",
                  path.string(), io::in_quotes(record[0]), record.size());
    }
    if (donors_.emplace(record[0], record[1]).first->second != record[1]) {
      throw Error("{}: {} has two different genotype names. Keep the right one.", path.string(),
                  io::in_quotes(record[0]));
    }
  }
}

std::vector<SampleId> IdMap::apply(std::vector<SampleId> ids) const {
  for (SampleId& id : ids) {
    if (const auto donor = donors_.find(id.individual); donor != donors_.end()) id = {"", donor->second};
  }
  return ids;
}

}  // namespace composcan::engine
