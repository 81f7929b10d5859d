#include "stats/blas_setup.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <new>
#include <vector>

#include <malloc.h>

#include "support/parallel.h"
#include "support/resources.h"

extern "C" {
void* blas_memory_alloc(int position);
void blas_memory_free(void* buffer);
char* openblas_get_config();
char* openblas_get_corename();
void openblas_set_num_threads(int threads);
// OpenBLAS lacks blas_thread_shutdown_ if built without threads, and gotoblas_dynamic_* if built for one processor.
[[gnu::weak]] int blas_thread_shutdown_();
[[gnu::weak]] void gotoblas_dynamic_init();
[[gnu::weak]] void gotoblas_dynamic_quit();
}

namespace composcan::stats {
namespace {

// OpenBLAS takes a choice only from the environment, which it reads again once it has dropped its own.
void choose_kernels(Log& log) {
  constexpr const char* kVariable = "OPENBLAS_CORETYPE";
  const std::string picked(blas_kernels());
  const std::string wanted(kernels_for(best_instruction_set(), picked, std::getenv(kVariable) != nullptr));
  if (wanted == picked || gotoblas_dynamic_init == nullptr || gotoblas_dynamic_quit == nullptr) return;
  setenv(kVariable, wanted.c_str(), 1);
  gotoblas_dynamic_quit();
  gotoblas_dynamic_init();
  unsetenv(kVariable);
  log.note("OpenBLAS took this processor for an older one: using its {} kernels in place of {}", blas_kernels(),
           picked);
}

void limit_threads(int most, std::string_view limit, Log& log) {
  if (most >= thread_count()) return;
  log.note("using {} of {} threads, to stay within {}", most, thread_count(), limit);
  set_thread_count(most);
}

// Each product in progress borrows a buffer of 128 MB from a pool. If OpenBLAS cannot map a new one, it tries for ever
// (its issue 5289), so under ulimit -v the pool is filled while there is known to be room.
void reserve_buffers(Log& log) {
  constexpr double kBytesPerThread = 140 << 20;  // with its stack
  constexpr double kBytesPerArena = 1 << 30;     // malloc maps 64 MB for each of its arenas
  const std::optional<double> room = address_space_left();
  if (!room) return;
  if (*room < kBytesPerThread) throw std::bad_alloc();
  mallopt(M_ARENA_MAX, 1 + static_cast<int>(std::min(*room / kBytesPerArena, 1e3)));
  const auto affordable = static_cast<int>(std::clamp<double>(*room / 2 / kBytesPerThread, 1, 2 * thread_count()));
  limit_threads((affordable + 1) / 2, "ulimit -v", log);
  std::vector<void*> buffers(2 * thread_count() - 1);  // see with_all_threads()
  std::ranges::generate(buffers, [] { return blas_memory_alloc(0); });
  std::ranges::for_each(buffers, blas_memory_free);
}

}  // namespace

std::string_view kernels_for(InstructionSet processor, std::string_view picked, bool picked_by_user) {
  constexpr std::array<std::string_view, 15> kWithoutAvx2{
      "Prescott",  "Atom", "Core2",  "Penryn",      "Dunnington", "Nehalem",    "Opteron",    "Opteron_SSE3",
      "Barcelona", "Nano", "Bobcat", "Sandybridge", "Bulldozer",  "Piledriver", "Steamroller"};
  if (picked_by_user || processor == InstructionSet::portable) return picked;
  const bool lacks_avx2 = std::ranges::count(kWithoutAvx2, picked) > 0;
  if (processor == InstructionSet::avx2) return lacks_avx2 ? "Haswell" : picked;
  return lacks_avx2 || picked == "Haswell" || picked == "Zen" ? "SkylakeX" : picked;
}

// The pool has two buffers for each of MAX_THREADS, and at least 50 (NUM_BUFFERS in OpenBLAS's common.h). A product
// beyond those corrupts the heap, and with_all_threads() may have twice our threads at work.
int most_threads_for(std::string_view configuration) {
  constexpr std::string_view kKey = "MAX_THREADS=";
  int built_for = 0;
  if (const std::size_t at = configuration.find(kKey); at != std::string_view::npos)
    std::from_chars(configuration.begin() + at + kKey.size(), configuration.end(), built_for);
  return std::max(built_for, 25);
}

void set_up_blas(int threads, Log& log) {
  openblas_set_num_threads(1);  // first, as in OpenBLAS's OpenMP build it also changes our number
  // Its idle threads hold buffers, and would spin on our cores for a tenth of a second.
  if (blas_thread_shutdown_ != nullptr) blas_thread_shutdown_();
  choose_kernels(log);
  set_thread_count(threads);
  limit_threads(most_threads_for(openblas_get_config()), "OpenBLAS's limit", log);
  reserve_buffers(log);
}

std::string_view blas_kernels() { return openblas_get_corename(); }

}  // namespace composcan::stats
