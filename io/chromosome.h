#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace composcan::io {

// How a species' chromosomes are named. A standard name has no "chr" and no leading zero. A human's X, Y and MT are 23,
// 24 and 25, as in GWAS-SSF, and another species' are X, Y and MT. Pseudo-autosomal parts (XY, PAR1, PAR2) are X, and
// the accessions of human and mouse chromosomes are those chromosomes. Other contigs keep their names. The names that
// are returned point into the argument or at a constant.
struct Karyotype {
  int autosomes = 0;        // 0 if not stated: the species is then taken to be human
  bool plink_codes = true;  // a human's 25 and 26 in genotypes are XY and MT
  bool accessions = true;   // in genotypes, NC_000001.11 is chromosome 1

  [[nodiscard]] bool is_human() const { return autosomes == 0 || autosomes == kHumanAutosomes; }
  [[nodiscard]] int n_autosomes() const { return is_human() ? kHumanAutosomes : autosomes; }
  [[nodiscard]] std::string_view x() const { return is_human() ? "23" : "X"; }

  // As users and results spell it.
  [[nodiscard]] std::string_view standard(std::string_view name) const;
  // As genotype files spell it: PLINK numbers X, Y, XY and MT after the autosomes. No name at all is the unplaced 0.
  [[nodiscard]] std::string_view of_genotypes(std::string_view name) const;
  [[nodiscard]] bool names_pseudo_autosomal_part(std::string_view name_in_genotypes) const;
  // Standard names, in order, from items such as "7", "chrX" and "1-22".
  [[nodiscard]] std::vector<std::string> expand(const std::vector<std::string>& items) const;

  // These take a standard name.
  [[nodiscard]] bool is_autosome(std::string_view name) const;
  [[nodiscard]] std::string_view for_figures(std::string_view name) const;

  // Throws if no species is stated, and these names show that 23 to 26 are autosomes.
  void refuse_other_species(const std::vector<std::string>& names, const std::string& file) const;

  static constexpr int kHumanAutosomes = 22;
};

// Order of standard names: numbers by value, then the other contigs alphabetically.
[[nodiscard]] bool chromosome_before(std::string_view a, std::string_view b);
// Sorts in that order, and removes repeats.
void sort_chromosomes(std::vector<std::string>& names);

// For messages: "1-6, 8, 23".
[[nodiscard]] std::string abbreviate_chromosomes(const std::vector<std::string>& ordered_names);

}  // namespace composcan::io
