#pragma once

#include <vector>

#include "io/input_file.h"

namespace composcan::io {

// Where the records of a .pgen or a .bed lie. The format counts a .bed as its simplest mode.
class PgenIndex {
 public:
  static constexpr std::uint64_t kBlock = 1 << 16;

  struct Entry {
    std::uint64_t offset = 0;
    std::uint32_t length = 0;
    std::uint8_t type = 0;
  };

  // The file must outlive it. The counts are those of the files beside it.
  PgenIndex(const InputFile& file, std::uint64_t n_samples, std::uint64_t n_variants, bool must_be_bed);

  [[nodiscard]] bool is_bed() const { return mode_ == kBed; }
  // Of the kBlock variants from number * kBlock on. Any thread may call it.
  [[nodiscard]] std::vector<Entry> block(std::uint64_t number) const;

 private:
  enum Mode : std::uint8_t { kBed = 1, kCalls, kDosages, kPhasedDosages, kVariable = 0x10, kExtended };

  [[nodiscard]] std::uint64_t n_blocks() const { return (n_variants_ + kBlock - 1) / kBlock; }
  void read_header();

  const InputFile& file_;
  std::uint64_t n_samples_;
  std::uint64_t n_variants_;
  std::uint8_t mode_ = 0;
  std::uint8_t layout_ = 0;  // the header's twelfth byte
};

}  // namespace composcan::io
