#include "engine/samples/sample_join.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "io/tables/table.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

using io::SampleId;

std::string first_ids(const std::vector<SampleId>& ids) {
  constexpr std::size_t kShown = 3;
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < std::min(ids.size(), kShown + 1); ++i) labels.push_back(ids[i].label());
  return ids.empty() ? "no samples" : io::listed(labels, kShown);
}

}  // namespace

void SampleJoin::Listing::refuse_repeat(std::size_t first, std::size_t second) const {
  const std::string name = io::in_quotes(ids[first].label());
  throw Error(
      "{}: {}. Keep one sample for each person, or give FID and IID if they are different people. In a composition, "
      "--pool joins a donor's samples.",
      file,
      ids[first] == ids[second]
          ? fmt::format("the sample {} is there twice", name)
          : fmt::format("the donor {} is there twice, as {} and {}", io::in_quotes(donors[first].individual), name,
                        io::in_quotes(ids[second].label())));
}

SampleJoin::SampleJoin(std::vector<SampleId> samples, std::string file, Log& log, IdMap id_map, Names names)
    : log_(log), id_map_(std::move(id_map)), own_{std::move(file), std::move(samples), {}}, left_(own_.ids.size()) {
  own_.donors = names == Names::of_tissue ? id_map_.translated(own_.ids) : id_map_.shortened(own_.ids);
  std::iota(left_.begin(), left_.end(), 0);
  tables_.push_back(left_);
  std::ranges::stable_sort(left_, {},
                           [&](std::size_t i) { return std::tie(own_.ids[i].individual, own_.ids[i].family); });
  log_.note("{}: {} samples", own_.file, own_.ids.size());
}

// Nearly equal names may be one person's or two people's, so neither matching nor dropping them is safe.
void SampleJoin::refuse_near_misses(const Listing& table, const IdMatch& match) const {
  const auto near = near_misses(match, own_.donors, left_, table.donors);
  if (near.empty()) return;
  throw Error(
      "{}: {} of its IDs nearly match those of {}, such as {} and {}. A spreadsheet or R may have changed them. Spell "
      "them alike, translate them with --id-map or --id-pattern, or take those lines out if they are other people's.",
      table.file, near.size(), own_.file, io::in_quotes(table.ids[near[0].second].individual),
      io::in_quotes(own_.ids[near[0].first].individual));
}

void SampleJoin::narrow(const Listing& table, const IdMatch& match) {
  refuse_near_misses(table, match);
  const auto unmatched = [&](std::size_t sample) { return match.rows[sample] == kNoRow; };
  if (std::ranges::all_of(left_, unmatched)) {
    throw Error(
        "{}: 0 samples matched. It has {}; {} has {}. Make the IDs agree, translate them with --id-map, or name their "
        "common part with --id-pattern.",
        table.file, first_ids(table.ids), own_.file, first_ids(samples()));
  }
  std::erase_if(left_, unmatched);
  log_.note("{}: {} samples, matched by {}; {} in common so far", table.file, table.ids.size(), match.how,
            left_.size());
}

std::size_t SampleJoin::intersect_tissue(const std::vector<SampleId>& ids, const std::string& file) {
  const Listing table{file, ids, id_map_.translated(ids)};
  return add_table(table, match_ids(own_.donors, table.donors));
}

std::size_t SampleJoin::intersect(const std::vector<SampleId>& ids, const std::string& file) {
  const Listing table{file, ids, id_map_.shortened(ids)};
  IdMatch match = match_ids(own_.donors, table.donors);
  return match.count > 0 ? add_table(table, std::move(match)) : intersect_tissue(ids, file);
}

std::size_t SampleJoin::add_table(const Listing& table, IdMatch match) {
  for (const std::size_t sample : left_) {
    if (match.second_rows[sample] != kNoRow) table.refuse_repeat(match.rows[sample], match.second_rows[sample]);
  }
  refuse_shared_rows(match.rows);
  narrow(table, match);
  tables_.push_back(std::move(match.rows));
  return tables_.size() - 1;
}

void SampleJoin::refuse_shared_rows(const Rows& rows) const {
  std::unordered_map<std::size_t, std::size_t> sample_of_row(left_.size());
  for (const std::size_t sample : left_) {
    if (rows[sample] == kNoRow) continue;
    if (const auto [entry, added] = sample_of_row.emplace(rows[sample], sample); !added)
      own_.refuse_repeat(entry->second, sample);
  }
}

void SampleJoin::refuse_repeats() const { refuse_shared_rows(match_ids(own_.donors, own_.donors).rows); }

std::pair<SampleJoin::Listing, IdMatch> SampleJoin::match_list(const std::filesystem::path& path) const {
  Listing list{path, io::read_sample_list(path), {}};
  list.donors = id_map_.translated(list.ids);
  IdMatch match = match_ids(own_.ids, list.ids);
  for (const Rows* rows : {&match.rows, &match.second_rows}) {
    for (const std::size_t row : *rows) {
      if (row != kNoRow) list.donors[row] = {};
    }
  }
  const IdMatch by_donor = match_ids(own_.donors, list.donors);
  if (match.count == 0) return {std::move(list), by_donor};
  std::ranges::transform(match.rows, by_donor.rows, match.rows.begin(), [](auto a, auto b) { return std::min(a, b); });
  return {std::move(list), std::move(match)};
}

void SampleJoin::select(const SampleLists& lists) {
  if (!lists.keep.empty()) {
    const auto [list, match] = match_list(lists.keep);
    narrow(list, match);
  }
  if (lists.remove.empty()) return;
  const auto [list, match] = match_list(lists.remove);
  refuse_near_misses(list, match);
  const auto removed =
      std::erase_if(left_, [&rows = match.rows](std::size_t sample) { return rows[sample] != kNoRow; });
  log_.note("{}: {} samples listed, {} removed", list.file, list.ids.size(), removed);
  if (left_.empty()) throw Error("{}: it removes every sample. Check the list.", list.file);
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
    return match_ids(own_.donors, id_map_.translated(ids)).count;
  };
}

std::vector<SampleId> SampleJoin::samples() const {
  std::vector<SampleId> ids;
  ids.reserve(left_.size());
  for (const std::size_t sample : left_) ids.push_back(own_.ids[sample]);
  return ids;
}

Rows SampleJoin::rows(std::size_t table) const {
  Rows rows;
  for (const std::size_t sample : left_) rows.push_back(tables_[table][sample]);
  return rows;
}

std::vector<std::uint32_t> genotype_columns(const std::vector<io::SampleId>& cohort,
                                            const std::vector<io::SampleId>& genotyped,
                                            const std::string& genotype_file) {
  Log quiet;
  SampleJoin join(cohort, "the first genotype file", quiet);
  const Rows rows = join.rows(join.intersect(genotyped, genotype_file));
  if (rows.size() != cohort.size()) {
    const std::vector<io::SampleId> found = join.samples();
    throw Error("{}: it lacks {} of the analysed samples, such as {}. List those that all files share with --keep.",
                genotype_file, cohort.size() - rows.size(),
                io::in_quotes(std::ranges::mismatch(cohort, found).in1->label()));
  }
  return {rows.begin(), rows.end()};
}

}  // namespace composcan::engine
