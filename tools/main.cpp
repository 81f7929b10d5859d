#include <csignal>

#include "tools/commands.h"

int main(int argc, char** argv) {
  using namespace composcan::tools;
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then fails the write, and gets a message
  return run_command_line({argv + 1, argv + argc}, [](Flags& root) {
    for (const auto add : {add_run, add_gwas, add_kinship, add_merge, add_hits, add_enrich, add_plot, add_report,
                           add_distance, add_tree, add_test, add_survival, add_simulate})
      add(root);
  });
}
