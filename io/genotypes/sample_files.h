#pragma once

#include <filesystem>
#include <vector>

#include "io/sample_id.h"

namespace composcan::io {

struct SampleList {
  std::vector<SampleId> ids;
  std::vector<Sex> sexes;  // empty without a sex column
};

[[nodiscard]] SampleList read_fam(const std::filesystem::path& path);

[[nodiscard]] SampleList read_psam(const std::filesystem::path& path);
// The Oxford .sample file, in its classic form or QCTOOL's.
[[nodiscard]] SampleList read_oxford_samples(const std::filesystem::path& path);

}  // namespace composcan::io
