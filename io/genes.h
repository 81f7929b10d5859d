#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/chromosome.h"

namespace composcan::io {

struct Gene {
  std::string name;  // its symbol, or else its ID
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  bool reverse = false;
  bool coding = false;
};

// The genes of a GTF or GFF3 file, as Ensembl and GENCODE publish them. Chromosomes go by their standard names.
class Genes {
 public:
  // An empty path gives no genes. Throws if the file names another build than `build`, unless that is empty.
  Genes(const std::filesystem::path& path, const Karyotype& karyotype, const std::string& build);

  // Throws if the file has none of them.
  void require_chromosomes(const std::vector<std::string>& chromosomes) const;

  // By the distance to the gene's body; of equals, one that codes for a protein. Null if the chromosome has no gene.
  [[nodiscard]] const Gene* nearest(const std::string& chromosome, std::uint32_t position) const;
  [[nodiscard]] std::vector<Gene> within(const std::string& chromosome, std::uint32_t first, std::uint32_t last) const;

 private:
  [[nodiscard]] const std::vector<Gene>& on(const std::string& chromosome) const;

  std::string file_;
  std::map<std::string, std::vector<Gene>> by_chromosome_;
};

}  // namespace composcan::io
