#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "io/bytes.h"
#include "io/genotypes/genotype_file.h"
#include "io/tables/text_output.h"
#include "io/text.h"

namespace composcan::io {

// Every results table starts with these columns.
enum LeadingColumn : std::uint8_t {
  kChromosome,
  kPosition,
  kEffectAllele,
  kOtherAllele,
  kFrequency,
  kCalled,
  kInfo,
  kVariantId
};
inline constexpr std::array<const char*, 8> kLeadingColumns{
    "chromosome", "base_pair_location", "effect_allele", "other_allele", "effect_allele_frequency", "n",
    "info",       "variant_id"};

// Which variant a row is of. Two records with the same place, alleles and ID differ in their frequency.
struct RowKey {
  std::string chromosome;
  std::uint32_t position = 0;
  std::string effect_allele;
  std::string other_allele;
  std::string id;
  double frequency = 0;

  // The ID is given apart, as a record may have none of its own.
  [[nodiscard]] bool has_names_of(const Variant& record, std::string_view record_id) const;
  [[nodiscard]] bool has_frequency(double of_record) const { return std::abs(frequency - of_record) <= 1e-5; }

  bool operator==(const RowKey&) const = default;
};

// The first cells of a line, for a reader that orders or skips rows without splitting them.
struct RowStart {
  explicit RowStart(std::string_view line)
      : rest(line),
        chromosome(take_field(rest, '\t')),
        position(parse_exactly<std::uint32_t>(take_field(rest, '\t'))) {}

  struct Alleles {
    std::string_view effect, other;
    float frequency;
  };
  [[nodiscard]] Alleles alleles() const {
    std::string_view cells = rest;
    return {take_field(cells, '\t'), take_field(cells, '\t'),
            parse_exactly<float>(take_field(cells, '\t')).value_or(std::nanf(""))};
  }

  std::string_view rest;
  std::string_view chromosome;
  std::optional<std::uint32_t> position;
};

// One row of results. A table has billions of cells, so each is converted only when it is asked for.
class Row {
 public:
  // Points into the line. False if that has another number of cells, or no position.
  [[nodiscard]] bool assign(std::string_view line, std::size_t n_columns);
  void clear() { cells_.clear(); }
  [[nodiscard]] bool empty() const { return cells_.empty(); }

  // A copy that outlives the line.
  [[nodiscard]] Row kept() const;

  [[nodiscard]] RowKey key() const;
  [[nodiscard]] std::uint32_t position() const { return position_; }
  // Without a copy, for matching. Names that a table must quote keep their quotes.
  [[nodiscard]] Variant variant() const {
    return {cells_[kChromosome], false, position_, cells_[kVariantId], cells_[kEffectAllele], cells_[kOtherAllele]};
  }

  // A missing value is NaN. A p-value too small for a double is 0, but has its logarithm.
  [[nodiscard]] bool is_missing(std::size_t column) const { return cells_[column] == "NA"; }
  [[nodiscard]] double number(std::size_t column) const {
    return parse_exactly<double>(cells_[column]).value_or(std::nan(""));
  }
  [[nodiscard]] double p(std::size_t column) const {
    return is_missing(column) ? std::nan("") : parse_exactly<double>(cells_[column]).value_or(0);
  }
  [[nodiscard]] double log_p(std::size_t column) const { return parse_log_probability(cells_[column]); }
  [[nodiscard]] std::string text(std::size_t column) const { return from_cell(cells_[column]); }

  // As number(), but for the last bit, and several times as fast. Not for the columns before the frequency.
  [[nodiscard]] double quick_number(std::size_t column) const;

  // For a writer that copies them: the cells from `first` to `last`, as they were written.
  [[nodiscard]] std::string_view cells(std::size_t first, std::size_t last) const {
    return {cells_[first].begin(), cells_[last].end()};
  }
  [[nodiscard]] std::string_view cell(std::size_t column) const { return cells_[column]; }
  [[nodiscard]] std::string_view line() const { return cells(0, cells_.size() - 1); }

 private:
  std::vector<std::string_view> cells_;
  std::uint32_t position_ = 0;
  std::shared_ptr<const std::string> own_line_;
};

// Nearly all slopes and errors look like -0.0123457. Their digits are converted eight at once, by a load that may start
// in the cells before.
inline double Row::quick_number(std::size_t column) const {
  static constexpr std::array kScales{1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8};
  constexpr std::uint64_t kEach = 0x0101010101010101;
  const std::string_view cell = cells_[column];
  const std::size_t sign = cell.starts_with('-') ? 1 : 0;
  const std::size_t n_digits = cell.size() - sign - 2;
  if (n_digits - 1 >= 8 || cell[sign] != '0' || cell[sign + 1] != '.') return number(column);
  const std::uint64_t own_bytes = ~std::uint64_t{0} << 8 * (8 - n_digits);
  std::uint64_t digits = (load<std::uint64_t>(cell.end() - 8) ^ '0' * kEach) & own_bytes;
  if (((digits | (digits + 6 * kEach)) & 0xf0 * kEach) != 0) return number(column);
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  const auto whole = static_cast<std::int32_t>(digits * 10000 + (digits >> 32));
  return (1 - 2 * static_cast<int>(sign)) * whole * kScales[n_digits];
}

}  // namespace composcan::io
