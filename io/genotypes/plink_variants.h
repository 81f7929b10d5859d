#pragma once

#include "io/genotypes/genotype_file.h"
#include "io/line_reader.h"

namespace composcan::io {

// A .bim or a .pvar. A .pvar without a header has a .bim's columns.
class PlinkVariants {
 public:
  // One line's fields. The views point into the line.
  struct Record {
    Variant variant;
    bool negative_position = false;  // PLINK's mark of a variant to leave out
    std::vector<std::string_view> effect_alleles;
    std::vector<float> qualities;
    std::vector<std::string_view> words;
  };

  PlinkVariants(const std::filesystem::path& path, const GenotypeSource& source);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] const std::vector<std::string>& chromosomes() const { return chromosomes_; }
  [[nodiscard]] std::string_view next_line();
  // Any thread may call it. `index` counts variants, for a message.
  void parse(std::string_view line, std::uint64_t index, Record& record) const;

 private:
  enum Column : std::uint8_t { kId, kPosition, kAlt, kRef, kInfo };

  [[nodiscard]] bool is_header(std::string_view line) const { return is_pvar_ && line.starts_with('#'); }
  void read_header(std::string_view line);

  LineReader lines_;
  Karyotype karyotype_;
  bool is_pvar_;
  bool has_header_ = false;
  std::size_t n_columns_ = 6;
  std::array<std::size_t, 5> columns_{1, 3, 4, 5, std::string::npos};
  std::uint64_t count_ = 0;
  std::vector<std::string> chromosomes_;  // as the file spells them
};

}  // namespace composcan::io
