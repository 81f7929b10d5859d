#include <algorithm>
#include <csignal>
#include <string_view>

#include <alloca.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/commands.h"

namespace {

// As it loads, OpenBLAS starts a thread for each core and maps 128 MB for each, trying for ever if ulimit -v forbids
// it. Only a variable of the environment stops that, and this early it can be set only by starting again.
void restart_without_blas_threads(int, char** arguments, char** environment) {
  static char setting[] = "OPENBLAS_NUM_THREADS=1";
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  if (environment[0] != nullptr && std::string_view(environment[0]) == setting) return;
  std::size_t count = 0;
  while (environment[count] != nullptr) ++count;
  auto* changed = static_cast<char**>(alloca((count + 2) * sizeof(char*)));
  changed[0] = setting;
  std::copy_n(environment, count + 1, changed + 1);
  execve(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), arguments, changed);  // NOLINT(performance-no-int-to-ptr)
}

// Runs before any library's own start.
[[gnu::used, gnu::section(".preinit_array")]] const auto kBeforeLibraries = restart_without_blas_threads;

}  // namespace

int main(int argc, char** argv) {
  using namespace composcan::tools;
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then fails the write, and gets a message
  return run_command_line({argv + 1, argv + argc}, [](Flags& root) {
    for (const auto add : {add_run, add_gwas, add_kinship, add_merge, add_hits, add_locus, add_meta, add_enrich,
                           add_plot, add_report, add_distance, add_tree, add_test, add_survival, add_simulate})
      add(root);
  });
}
