#include "support/resources.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/error.h"

namespace composcan {
namespace {

// This process's cgroups and their ancestors: a limit on any of them applies. A line is ID:CONTROLLERS:PATH. Version 1
// has a folder for each list of controllers, and version 2 has an empty list.
std::vector<std::filesystem::path> cgroup_directories() {
  const std::filesystem::path root = "/sys/fs/cgroup";
  std::vector<std::filesystem::path> directories{root};
  std::ifstream membership("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(membership, id, ':') &&
                                          std::getline(membership, controllers, ':') &&
                                          std::getline(membership, path);) {
    directories.push_back(root / controllers);
    for (const auto& name : std::filesystem::path(path).relative_path())
      directories.push_back(directories.back() / name);
  }
  return directories;
}

long environment_number(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

struct BytesInUse {
  double mapped = 0;
  double resident = 0;
};

BytesInUse bytes_in_use() {
  BytesInUse pages;
  std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  return {pages.mapped * page, pages.resident * page};
}

// The least of the machine's memory, the cgroup's limit, the scheduler's grant and ulimit -v, less what is in use.
double free_allowance() {
  constexpr double kMegabyte = 1 << 20;

  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto& directory : cgroup_directories()) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (double limit = 0; std::ifstream(directory / name) >> limit) bytes = std::min(bytes, limit);
    }
  }
  // A job that was submitted from another inherits that job's variable beside its own, so the larger counts.
  const long granted = std::max(environment_number("SLURM_MEM_PER_NODE"),
                                environment_number("SLURM_MEM_PER_CPU") * environment_number("SLURM_CPUS_ON_NODE"));
  if (granted > 0) bytes = std::min(bytes, static_cast<double>(granted) * kMegabyte);
  bytes -= bytes_in_use().resident;
  return std::max(std::min(bytes, address_space_left().value_or(bytes)), 0.0);
}

}  // namespace

std::optional<double> address_space_left() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return static_cast<double>(limit.rlim_cur) - bytes_in_use().mapped;
}

void require_memory(double bytes, std::string_view purpose) {
  constexpr double kTooFewToMatter = 1 << 20;
  if (bytes < kTooFewToMatter) return;
  constexpr double kGigabyte = 1 << 30;
  if (const double available = free_allowance(); bytes > available) {
    throw Error(
        "{}: out of memory. It needs about {:.2f} GB, but this job has {:.2f} GB left. Give it more, or use fewer "
        "samples.",
        purpose, bytes / kGigabyte, available / kGigabyte);
  }
}

void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

int cpu_allowance() {
  long cpus = omp_get_num_procs();
  for (const auto& directory : cgroup_directories()) {
    double quota = 0;
    double period = 0;
    std::ifstream(directory / "cpu.max") >> quota >> period;
    if (std::ifstream(directory / "cpu.cfs_quota_us") >> quota)
      std::ifstream(directory / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) cpus = std::min(cpus, std::lround(std::ceil(quota / period)));
  }
  for (const char* name : {"SLURM_CPUS_PER_TASK", "NSLOTS", "LSB_DJOB_NUMPROC", "NCPUS", "OMP_NUM_THREADS"}) {
    if (const long granted = environment_number(name); granted > 0) cpus = std::min(cpus, granted);
  }
  return static_cast<int>(cpus);
}

}  // namespace composcan
