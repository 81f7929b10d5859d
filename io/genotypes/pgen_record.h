#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "io/genotypes/genotype_file.h"

namespace composcan::io {

// Reads the tracks of one .pgen record, in their order. Every method throws CorruptRecord.
class PgenRecord {
 public:
  // The codes of hard calls count ALT alleles, and 3 is a missing call.
  using Codes = std::vector<std::uint8_t>;

  PgenRecord(std::string_view bytes, std::uint8_t type, std::size_t n_samples)
      : rest_(bytes), type_(type), n_(n_samples) {}

  // Whether it lists its differences from the last record before it that does not.
  [[nodiscard]] static bool needs_base(std::uint8_t type) { return (type & 6) == 2; }
  [[nodiscard]] static bool has_dosages(std::uint8_t type) { return (type & 0x60) != 0; }
  [[nodiscard]] static bool has_further_alleles(std::uint8_t type) { return (type & 8) != 0; }

  // Where a base is needed, `codes` comes holding it.
  void read_calls(Codes& codes);
  // One of these may follow. read_alleles() gives each sample's two alleles, with 0 for REF and for a missing call.
  // read_dosages() replaces the hard calls of the samples that have a dosage.
  void read_alleles(const Codes& codes, std::size_t n_alternates, std::vector<std::array<std::uint8_t, 2>>& alleles);
  void read_dosages(const Codes& codes, std::span<float> dosages);

 private:
  [[nodiscard]] std::string_view take(std::size_t count);
  [[nodiscard]] std::size_t take_varint();
  // Calls use(sample, code) for each entry of a list of samples, in their order.
  template <class Use>
  void read_difflist(bool with_codes, Use use);
  [[nodiscard]] std::vector<std::uint32_t> read_patched_samples(const Codes& codes, unsigned code, unsigned format);
  void skip_phases(const Codes& codes);

  std::string_view rest_;
  std::uint8_t type_;
  std::size_t n_;
};

[[nodiscard]] inline unsigned code_at(std::span<const std::uint8_t> codes, std::size_t sample) {
  return codes[sample / 4] >> 2 * (sample % 4) & 3;
}

}  // namespace composcan::io
