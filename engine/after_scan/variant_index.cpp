#include "engine/after_scan/variant_index.h"

#include <algorithm>
#include <bit>

#include "io/text.h"

namespace composcan::engine {
namespace {

constexpr std::uint32_t kVacant = ~std::uint32_t{0};

// FNV-1a, regardless of letter case: METAL writes alleles in lower case.
std::uint32_t allele_hash(std::string_view allele) {
  std::uint32_t hash = 2166136261;
  for (const char c : allele) hash = (hash ^ (c | 0x20)) * 16777619;
  return hash ^ hash >> 15;
}

std::uint32_t pair_hash(std::string_view a, std::string_view b) {
  const std::uint32_t first = allele_hash(a);
  const std::uint32_t second = allele_hash(b);
  return std::min(first, second) * 0x9e3779b1 + std::max(first, second);
}

// A VCF lists all ALT alleles of a record in one cell.
bool has_alleles(const io::SummaryRow& row, std::uint32_t wanted) {
  if (row.alleles[0].empty() || row.alleles[1].empty()) return true;
  for (std::string_view rest = row.alleles[1]; !rest.empty();) {
    if (pair_hash(row.alleles[0], io::take_field(rest, ',')) == wanted) return true;
  }
  return false;
}

}  // namespace

void VariantIndex::Block::add(std::string_view chromosome, std::uint32_t position, std::string_view allele1,
                              std::string_view allele2, std::string_view id) {
  if (chromosome_starts_.empty() || chromosome_starts_.back().first != chromosome)
    chromosome_starts_.emplace_back(chromosome, entries_.size());
  entries_.push_back({position, pair_hash(allele1, allele2), std::hash<std::string_view>{}(id)});
}

void VariantIndex::append(const Block& block) {
  for (const auto& [name, start] : block.chromosome_starts_) {
    if (chromosome_numbers_.emplace(name, chromosome_starts_.size()).second)
      chromosome_starts_.push_back(size() + start);
  }
  for (const Block::Entry& entry : block.entries_) {
    positions_.push_back(entry.position);
    alleles_.push_back(entry.alleles);
    ids_.push_back(entry.id);
  }
}

stats::Locus VariantIndex::locus(std::size_t variant) const {
  return {
      static_cast<std::uint32_t>(std::ranges::upper_bound(chromosome_starts_, variant) - chromosome_starts_.begin()),
      positions_[variant]};
}

// Open addressing, with one entry for each ID: the first variant that has it.
const std::vector<std::uint32_t>& VariantIndex::id_table() const {
  const std::scoped_lock lock(id_table_mutex_);
  if (!id_table_.empty()) return id_table_;
  id_table_.assign(std::bit_ceil(2 * size() + 1), kVacant);
  const std::size_t mask = id_table_.size() - 1;
  for (std::uint32_t variant = 0; variant < size(); ++variant) {
    std::size_t slot = ids_[variant] & mask;
    while (id_table_[slot] != kVacant && ids_[id_table_[slot]] != ids_[variant]) slot = (slot + 1) & mask;
    id_table_[slot] = std::min(id_table_[slot], variant);
  }
  return id_table_;
}

void VariantIndex::Finder::find(const io::SummaryRow& row, std::vector<std::uint32_t>& variants) {
  variants.clear();
  if (row.chromosome.empty() || row.id_first) {
    if (!row.id.empty()) find_by_id(std::hash<std::string_view>{}(row.id), variants);
    // The alleles tell apart a site's variants that share an ID; a lone one matches whatever its strand.
    if (variants.size() > 1)
      std::erase_if(variants, [&](std::uint32_t v) { return !has_alleles(row, index_.alleles_[v]); });
  }
  if (row.chromosome.empty() || !variants.empty()) return;
  find_by_position(row.chromosome, row, variants);
  if (variants.empty() && row.plink_chromosome != row.chromosome) find_by_position(row.plink_chromosome, row, variants);
}

void VariantIndex::Finder::find_by_position(std::string_view chromosome, const io::SummaryRow& row,
                                            std::vector<std::uint32_t>& variants) {
  if (chromosome != chromosome_) {
    chromosome_ = chromosome;
    range_ = {};
    if (const auto found = index_.chromosome_numbers_.find(chromosome); found != index_.chromosome_numbers_.end()) {
      const auto& starts = index_.chromosome_starts_;
      range_ = {starts[found->second], found->second + 1 < starts.size() ? starts[found->second + 1] : index_.size()};
    }
  }
  constexpr std::size_t kNearby = 8;
  const std::uint32_t* positions = index_.positions_.data();
  const bool nearby = last_ >= range_.first && last_ + kNearby < range_.second && positions[last_] < row.position &&
                      positions[last_ + kNearby] >= row.position;
  const auto [from, to] = nearby ? std::pair(last_, last_ + kNearby) : range_;
  std::size_t v = std::lower_bound(positions + from, positions + to, row.position) - positions;
  last_ = std::max<std::size_t>(v, 1) - 1;
  for (; v < range_.second && positions[v] == row.position; ++v) {
    if (has_alleles(row, index_.alleles_[v])) variants.push_back(static_cast<std::uint32_t>(v));
  }
}

void VariantIndex::Finder::find_by_id(std::uint64_t id, std::vector<std::uint32_t>& variants) {
  if (table_ == nullptr) table_ = &index_.id_table();
  const std::size_t mask = table_->size() - 1;
  std::size_t slot = id & mask;
  while ((*table_)[slot] != kVacant && index_.ids_[(*table_)[slot]] != id) slot = (slot + 1) & mask;
  const std::uint32_t first = (*table_)[slot];
  for (std::size_t v = first; v < index_.size() && index_.positions_[v] == index_.positions_[first]; ++v) {
    if (index_.ids_[v] == id) variants.push_back(static_cast<std::uint32_t>(v));
  }
}

}  // namespace composcan::engine
