#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/chromosome.h"
#include "io/genome_build.h"
#include "support/log.h"

namespace composcan::io {

struct Gene {
  std::string name;  // its symbol, or else its ID
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  bool reverse = false;
  bool coding = false;
};

// The genes of a GTF or GFF3 file, as Ensembl, GENCODE, NCBI and UCSC publish them. Chromosomes go by their standard
// names.
class Genes {
 public:
  // An empty path gives no genes. Throws if the file names another build than `build`, unless that is empty.
  Genes(const std::filesystem::path& path, const Karyotype& karyotype, const std::string& build);

  // Throws if the file has none of a scan's chromosomes, or if the scan's positions are of another build. Names the
  // chromosomes that it lacks.
  void check_against(const LastPositions& scan, Log& log) const;

  // By the distance to the gene's body; of equals, one that codes for a protein. Null if the chromosome has no gene.
  [[nodiscard]] const Gene* nearest(const std::string& chromosome, std::uint32_t position) const;
  [[nodiscard]] std::vector<Gene> within(const std::string& chromosome, std::uint32_t first, std::uint32_t last) const;

 private:
  [[nodiscard]] const std::vector<Gene>& on(const std::string& chromosome) const;

  void refuse_build(std::string_view of_scan, std::string_view evidence) const;

  Karyotype karyotype_;
  std::string file_;
  std::string build_;                                    // empty if the file names none
  std::map<std::string, std::string> chromosome_names_;  // of accessions, where the file tells
  std::map<std::string, std::vector<Gene>> by_chromosome_;
};

}  // namespace composcan::io
