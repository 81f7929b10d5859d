#pragma once

// Each function declares one subcommand, and lives in the file named after it.

#include "tools/flags.h"

namespace composcan::tools {

void add_run(Flags& root);
void add_gwas(Flags& root);
void add_kinship(Flags& root);
void add_merge(Flags& root);
void add_hits(Flags& root);
void add_locus(Flags& root);
void add_meta(Flags& root);
void add_enrich(Flags& root);
void add_plot(Flags& root);
void add_report(Flags& root);
void add_distance(Flags& root);
void add_tree(Flags& root);
void add_test(Flags& root);
void add_survival(Flags& root);
void add_simulate(Flags& root);

}  // namespace composcan::tools
