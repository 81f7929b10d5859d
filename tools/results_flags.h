#pragma once

#include "io/results/results.h"
#include "tools/flags.h"

namespace composcan::tools {

// The flags of every command that reads a scan's results.
inline void add_results_flags(Flags& flags, io::ResultsSource& results, const std::string& help) {
  flags.add("results", results.path, help).input().required();
  flags.add("--expect", results.expect, "Chromosomes that must be there, such as 1-22").comma_separated();
  flags
      .add("--autosomes", results.karyotype.autosomes,
           "As given to gwas; a run's directory knows it, but no merged file does")
      .within(1, 1000);
  flags.add_switch("--partial", results.partial, "Use the finished part of an unfinished run");
}

}  // namespace composcan::tools
