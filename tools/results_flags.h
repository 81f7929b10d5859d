#pragma once

#include "io/results/results.h"
#include "tools/flags.h"

namespace composcan::tools {

// The flags of every command that reads a scan's results.
inline void add_reading_flags(Flags& flags, io::ResultsSource& results) {
  flags.add("--expect", results.expect, "Chromosomes that must be there, such as 1-22").comma_separated();
  flags
      .add("--autosomes", results.karyotype.autosomes,
           "For a merged file of another species: the number that gwas was given")
      .within(1, 1000);
  flags.add("--partial", results.partial, "Use the finished part of an unfinished run");
}

// The same for a command that reads one scan, with the argument that names it.
inline void add_results_flags(Flags& flags, io::ResultsSource& results, const std::string& help) {
  flags.add("results", results.path, help).input().required();
  add_reading_flags(flags, results);
}

inline void add_genes_flag(Flags& flags, std::filesystem::path& genes) {
  flags
      .add("--genes", genes,
           "GTF or GFF3 from Ensembl, GENCODE, NCBI or UCSC, on the genotypes' build, to name the nearest genes")
      .input();
}

}  // namespace composcan::tools
