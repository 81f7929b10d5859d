#include "engine/variants/variant_index.h"

#include <algorithm>
#include <bit>

#include "engine/variants/variant_ids.h"
#include "io/text.h"

namespace composcan::engine {
namespace {

constexpr std::uint32_t kVacant = ~std::uint32_t{0};

std::uint64_t hash_of(std::string_view id) { return std::hash<std::string_view>{}(id); }

}  // namespace

void VariantIndex::Block::add(std::string_view chromosome, std::uint32_t position, const Alleles& alleles,
                              std::string_view ids) {
  if (chromosome_starts_.empty() || chromosome_starts_.back().first != chromosome)
    chromosome_starts_.emplace_back(chromosome, size());
  ids_.push_back(hash_of(take_id(ids)));
  while (!ids.empty()) further_ids_.push_back({hash_of(take_id(ids)), static_cast<std::uint32_t>(size())});
  positions_.push_back(position);
  alleles_.push_back(alleles);
}

void VariantIndex::append(const Block& block) {
  for (const auto& [name, start] : block.chromosome_starts_) {
    if (chromosome_numbers_.emplace(karyotype_.standard(name), all_.chromosome_starts_.size()).second)
      all_.chromosome_starts_.emplace_back(name, size() + start);
  }
  for (const auto& [id, variant] : block.further_ids_)
    further_ids_.push_back({id, static_cast<std::uint32_t>(size() + variant)});
  all_.positions_.insert(all_.positions_.end(), block.positions_.begin(), block.positions_.end());
  all_.alleles_.insert(all_.alleles_.end(), block.alleles_.begin(), block.alleles_.end());
  all_.ids_.insert(all_.ids_.end(), block.ids_.begin(), block.ids_.end());
}

stats::Site VariantIndex::locus(std::size_t variant) const {
  const auto& starts = all_.chromosome_starts_;
  const auto next = std::ranges::upper_bound(starts, variant, {}, [](const auto& start) { return start.second; });
  return {static_cast<std::uint32_t>(next - starts.begin()), all_.positions_[variant]};
}

const std::string& VariantIndex::chromosome(std::size_t variant) const {
  return all_.chromosome_starts_[locus(variant).chromosome - 1].first;
}

std::pair<std::size_t, std::size_t> VariantIndex::range_of(std::string_view chromosome) const {
  const auto found = chromosome_numbers_.find(chromosome);
  if (found == chromosome_numbers_.end()) return {};
  const auto& starts = all_.chromosome_starts_;
  return {starts[found->second].second, found->second + 1 < starts.size() ? starts[found->second + 1].second : size()};
}

// Open addressing, with one entry for each ID: the first variant that has it.
const std::vector<std::uint32_t>& VariantIndex::id_table() const {
  const std::scoped_lock lock(id_table_mutex_);
  if (!id_table_.empty()) return id_table_;
  std::ranges::sort(further_ids_);
  id_table_.assign(std::bit_ceil(2 * size() + 1), kVacant);
  const std::size_t mask = id_table_.size() - 1;
  for (std::uint32_t variant = 0; variant < size(); ++variant) {
    std::size_t slot = all_.ids_[variant] & mask;
    while (id_table_[slot] != kVacant && all_.ids_[id_table_[slot]] != all_.ids_[variant]) slot = (slot + 1) & mask;
    id_table_[slot] = std::min(id_table_[slot], variant);
  }
  return id_table_;
}

void VariantIndex::Finder::add(const io::SummaryRow& row) {
  // A VCF lists all ALT alleles of a record in one cell.
  std::string_view effect_alleles = row.effect_allele;
  do {
    find(row, {row.other_allele, io::take_field(effect_alleles, ',')});
    if (!candidates_.empty()) {
      const VariantKey& key = candidates_[0].key;
      conventions_.learn_from(index_.key(candidates_[0].variant), key);
      key.alleles.is_snv() || !key.alleles.known() ? keep_best() : waiting_.push_back(candidates_);
    }
    candidates_.clear();
  } while (!effect_alleles.empty());
  ++n_rows_;
}

std::vector<VariantIndex::Finder::Found> VariantIndex::Finder::finish() {
  for (std::vector<Candidate>& candidates : waiting_) {
    candidates_ = std::move(candidates);
    for (Candidate& candidate : candidates_) {
      if (candidate.fit != Fit::position_only)
        candidate.fit = conventions_.match(index_.key(candidate.variant), candidate.key).unsigned_fit();
    }
    keep_best();
  }
  return std::move(found_);
}

void VariantIndex::Finder::keep_best() {
  const Fit best = std::ranges::min(candidates_, {}, &Candidate::fit).fit;
  for (const Found& candidate : candidates_) {
    if (candidate.fit == best && best != Fit::none) found_.push_back(candidate);
  }
}

void VariantIndex::Finder::find(const io::SummaryRow& row, const Alleles& alleles) {
  if (!row.chromosome.empty()) return find_by_position(row.chromosome, {row.position, alleles});
  const std::optional<SpelledVariant> spelled = spelled_by(row.id);
  const Alleles own = alleles.known() || !spelled ? alleles : Alleles(spelled->other_allele, spelled->effect_allele);
  // An ID that spells a place on one of the scan's chromosomes is read as that, unless the user asked for IDs.
  if (row.id_first) find_by_id(row.id, own);
  if (spelled && candidates_.empty()) find_by_position(spelled->chromosome, {spelled->position, own});
  if (!row.id_first && candidates_.empty() && (!spelled || range_ == Range())) find_by_id(row.id, own);
}

void VariantIndex::Finder::find_by_position(std::string_view chromosome, const VariantKey& key) {
  if (chromosome != chromosome_) {
    chromosome_ = chromosome;
    range_ = index_.range_of(index_.karyotype_.standard(chromosome));
    plink_range_ = index_.range_of(index_.karyotype_.of_genotypes(chromosome));
  }
  find_in(range_, key);
  if (candidates_.empty() && plink_range_ != range_) find_in(plink_range_, key);
}

void VariantIndex::Finder::find_in(Range range, const VariantKey& key) {
  constexpr std::size_t kNearby = 8;
  const std::uint32_t* positions = index_.all_.positions_.data();
  const std::uint32_t first = key.position - std::min(key.position, kLongestPadding);
  const bool nearby = last_ >= range.first && last_ + kNearby < range.second && positions[last_] < first &&
                      positions[last_ + kNearby] >= first;
  const auto [from, to] = nearby ? Range(last_, last_ + kNearby) : range;
  std::size_t v = std::lower_bound(positions + from, positions + to, first) - positions;
  last_ = std::max<std::size_t>(v, 1) - 1;
  for (; v < range.second && positions[v] <= key.position + key.alleles.reach(); ++v) consider(v, key, Fit::none);
}

void VariantIndex::Finder::find_by_id(std::string_view ids, const Alleles& alleles) {
  if (table_ == nullptr) table_ = &index_.id_table();
  const Block& all = index_.all_;
  const auto take = [&](std::size_t v) {
    if (std::ranges::count(candidates_, v, &Candidate::variant) > 0) return;
    // The positions may be of another build, and builds may spell an indel differently.
    const VariantKey own = index_.key(v);
    const bool must_agree =
        alleles.is_snv() ? own.alleles.is_snv() || own.alleles.is_indel() : alleles.is_indel() && own.alleles.is_snv();
    consider(v, {own.position + own.alleles.padding - alleles.padding, alleles},
             must_agree ? Fit::none : Fit::position_only);
  };
  const std::size_t mask = table_->size() - 1;
  for (std::string_view name; !(name = take_id(ids)).empty();) {
    const std::uint64_t id = hash_of(name);
    std::size_t slot = id & mask;
    while ((*table_)[slot] != kVacant && all.ids_[(*table_)[slot]] != id) slot = (slot + 1) & mask;
    const std::uint32_t first = (*table_)[slot];
    for (std::size_t v = first; v < all.size() && all.positions_[v] == all.positions_[first]; ++v) {
      if (all.ids_[v] == id) take(v);
    }
    for (const ListedId& listed : std::ranges::equal_range(index_.further_ids_, id, {}, &ListedId::id))
      take(listed.variant);
  }
}

void VariantIndex::Finder::consider(std::size_t variant, const VariantKey& key, Fit at_worst) {
  const Fit fit = std::min(at_worst, Conventions().match(index_.key(variant), key).unsigned_fit());
  if (fit != Fit::none) candidates_.push_back({{n_rows_, static_cast<std::uint32_t>(variant), fit}, key});
}

}  // namespace composcan::engine
