#pragma once

#include "engine/report/report.h"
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

// Returns --against.
Flag add_enrichment_flags(Flags& flags, engine::EnrichOptions& options);

// Those that define the loci.
void add_locus_flags(Flags& flags, engine::HitsOptions& options);
// The same, with those of the permutations and of the clinical table.
void add_hit_flags(Flags& flags, engine::HitsOptions& options, engine::ClinicalOptions& clinical);

// All but those that name the run and the page.
void add_report_flags(Flags& flags, engine::ReportOptions& options);

}  // namespace composcan::tools
