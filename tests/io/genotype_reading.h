#pragma once

#include <optional>

#include "io/genotypes/genotype_file.h"

namespace composcan::test {

struct ReadVariant {
  std::string chromosome;
  std::uint32_t position = 0;
  std::string id, effect_allele, other_allele;
  float info = 0;
  std::vector<float> dosages;  // with -1 for missing, so that == works
  std::vector<std::uint8_t> ploidy;
  bool ploidy_hidden = false;
  std::optional<io::Untestable> skipped;
  io::Cursor block_end = 0;

  [[nodiscard]] bool same_calls(const ReadVariant& other) const {
    return position == other.position && dosages == other.dosages;
  }
};

// Every sample's dosages, unless `columns` chooses.
[[nodiscard]] std::vector<ReadVariant> read_variants(const io::GenotypeSource& source,
                                                     const io::Selection& selection = {},
                                                     std::vector<std::uint32_t> columns = {});

// By the ending of its name.
[[nodiscard]] io::GenotypeSource source_of(const std::filesystem::path& path);

}  // namespace composcan::test
