#pragma once

#include <map>
#include <mutex>

#include "io/tables/summary_statistics.h"
#include "stats/enrichment.h"

namespace composcan::engine {

// A scan's variants in genome order, at 16 bytes each, for another study's rows to find.
class VariantIndex {
 public:
  // Variants are gathered block by block, on any thread, and appended in order.
  class Block {
   public:
    void add(std::string_view chromosome, std::uint32_t position, std::string_view allele1, std::string_view allele2,
             std::string_view id);
    [[nodiscard]] std::size_t size() const { return entries_.size(); }

   private:
    friend class VariantIndex;
    struct Entry {
      std::uint32_t position;
      std::uint32_t alleles;
      std::uint64_t id;
    };

    std::vector<Entry> entries_;
    std::vector<std::pair<std::string, std::size_t>> chromosome_starts_;
  };
  void append(const Block& block);

  [[nodiscard]] std::size_t size() const { return positions_.size(); }
  [[nodiscard]] stats::Locus locus(std::size_t variant) const;

  // Finds rows by position and alleles, or by ID if they have no position. It is quickest on rows in genome order.
  class Finder {
   public:
    explicit Finder(const VariantIndex& index) : index_(index) {}
    void find(const io::SummaryRow& row, std::vector<std::uint32_t>& variants);

   private:
    void find_by_position(std::string_view chromosome, const io::SummaryRow& row, std::vector<std::uint32_t>& variants);
    void find_by_id(std::uint64_t id, std::vector<std::uint32_t>& variants);

    const VariantIndex& index_;
    std::string chromosome_;
    std::pair<std::size_t, std::size_t> range_;
    std::size_t last_ = 0;
    const std::vector<std::uint32_t>* table_ = nullptr;
  };

 private:
  [[nodiscard]] const std::vector<std::uint32_t>& id_table() const;

  std::vector<std::uint32_t> positions_;
  std::vector<std::uint32_t> alleles_;  // hashes, the same either way round
  std::vector<std::uint64_t> ids_;      // hashes
  std::vector<std::size_t> chromosome_starts_;
  std::map<std::string, std::size_t, std::less<>> chromosome_numbers_;
  mutable std::mutex id_table_mutex_;
  mutable std::vector<std::uint32_t> id_table_;
};

}  // namespace composcan::engine
