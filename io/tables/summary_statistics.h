#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "io/tables/table_reader.h"
#include "support/pipeline.h"

namespace composcan::io {

// The file and, where its header is not one that we know, the names of its columns.
struct SummarySource {
  std::filesystem::path path;
  std::string id_column;
  std::string chromosome_column;
  std::string position_column;
  std::string p_column;
};

struct SummaryRow {
  std::string_view id;
  std::string_view chromosome;  // as it is written; empty if the row has no position
  std::uint32_t position = 0;
  std::string_view other_allele;   // empty if not given
  std::string_view effect_allele;  // may list a record's ALT alleles
  bool id_first = false;           // the user asked for matching by ID
  double p = 0;                    // 0 if it is too small for a double
};

// Another GWAS's results as a stream, from any program whose header is known.
class SummaryStatistics {
 public:
  explicit SummaryStatistics(const SummarySource& source);

  [[nodiscard]] const std::string& name() const { return table_.name(); }
  [[nodiscard]] std::string describe_columns() const;

  // Makes one of these for each block of rows, on any thread. Rows without a p-value or of other terms are left out.
  class Block {
   public:
    virtual ~Block() = default;
    virtual void add(const SummaryRow& row) = 0;
    [[nodiscard]] virtual InOrder finish() = 0;
  };
  void read(const std::function<std::unique_ptr<Block>()>& make_block);

 private:
  using Place = std::optional<std::size_t>;
  struct VariantColumns {
    Place id, chromosome, position, other_allele, effect_allele;
  };

  // The column that the user has `given`, or else the first of the `known` names, which are separated by spaces.
  [[nodiscard]] Place find(std::string_view known, const std::string& given = "") const;
  [[nodiscard]] bool parse(const Fields& fields, std::size_t line, SummaryRow& row) const;
  [[nodiscard]] std::uint32_t parse_position(std::string_view cell, std::size_t line) const;
  [[nodiscard]] double parse_p(std::string_view cell, std::size_t line) const;

  TableReader table_;
  VariantColumns plain_;
  VariantColumns harmonised_;  // the hm_ columns of the GWAS Catalog
  Place p_, test_, tested_allele_;
  bool p_is_log_ = false;
  bool p_is_metal_log_ = false;  // log10 p, where others write its negative
  bool match_by_id_ = false;
};

}  // namespace composcan::io
