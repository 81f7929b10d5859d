#pragma once

#include <map>
#include <mutex>

#include "engine/variants/matching.h"
#include "io/chromosome.h"
#include "io/tables/summary_statistics.h"
#include "stats/enrichment.h"

namespace composcan::engine {

// A scan's variants in genome order, at 20 bytes each, for another study's rows to find.
class VariantIndex {
  struct ListedId {
    std::uint64_t id;
    std::uint32_t variant;

    auto operator<=>(const ListedId&) const = default;
  };

 public:
  explicit VariantIndex(const io::Karyotype& karyotype) : karyotype_(karyotype) {}

  // Variants are gathered block by block, on any thread, and appended in order.
  class Block {
   public:
    void add(std::string_view chromosome, std::uint32_t position, const Alleles& alleles, std::string_view ids);
    [[nodiscard]] std::size_t size() const { return positions_.size(); }

   private:
    friend class VariantIndex;

    std::vector<std::uint32_t> positions_;
    std::vector<Alleles> alleles_;
    std::vector<std::uint64_t> ids_;  // hashes of each variant's first ID
    std::vector<ListedId> further_ids_;
    std::vector<std::pair<std::string, std::size_t>> chromosome_starts_;
  };
  void append(const Block& block);

  [[nodiscard]] std::size_t size() const { return all_.size(); }
  // Chromosomes count from 1, in order.
  [[nodiscard]] stats::Site locus(std::size_t variant) const;
  [[nodiscard]] const std::string& chromosome(std::size_t variant) const;
  [[nodiscard]] VariantKey key(std::size_t variant) const { return {all_.positions_[variant], all_.alleles_[variant]}; }

  // Finds one block of rows by position and alleles, or by ID. It is quickest on rows in genome order.
  class Finder {
   public:
    struct Found {
      std::uint32_t row;  // counts the calls of add() from 0
      std::uint32_t variant;
      Fit fit;
    };

    explicit Finder(const VariantIndex& index) : index_(index) {}
    void add(const io::SummaryRow& row);
    // The variants that fit each row best, in no order.
    [[nodiscard]] std::vector<Found> finish();

   private:
    using Range = std::pair<std::size_t, std::size_t>;
    // An indel waits until the block has shown the order of its alleles.
    struct Candidate : Found {
      VariantKey key;
    };

    void find(const io::SummaryRow& row, const Alleles& alleles);
    void find_by_position(std::string_view chromosome, const VariantKey& key);
    void find_in(Range range, const VariantKey& key);
    void find_by_id(std::string_view ids, const Alleles& alleles);
    void consider(std::size_t variant, const VariantKey& key, Fit at_worst);
    void keep_best();

    const VariantIndex& index_;
    Conventions conventions_;
    std::uint32_t n_rows_ = 0;
    std::vector<Candidate> candidates_;  // of one row
    std::vector<std::vector<Candidate>> waiting_;
    std::vector<Found> found_;
    std::string chromosome_;  // as the last row spelt it
    Range range_;
    Range plink_range_;  // of the chromosome that PLINK means by that name: its 25 is XY, where GWAS-SSF's is MT
    std::size_t last_ = 0;
    const std::vector<std::uint32_t>* table_ = nullptr;
  };

 private:
  [[nodiscard]] std::pair<std::size_t, std::size_t> range_of(std::string_view chromosome) const;
  [[nodiscard]] const std::vector<std::uint32_t>& id_table() const;

  io::Karyotype karyotype_;
  Block all_;
  std::map<std::string, std::size_t, std::less<>> chromosome_numbers_;
  mutable std::mutex id_table_mutex_;
  mutable std::vector<std::uint32_t> id_table_;
  mutable std::vector<ListedId> further_ids_;  // sorted along with the table
};

}  // namespace composcan::engine
