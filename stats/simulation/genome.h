#pragma once

// Genotypes that look imputed. The genome is a row of blocks; within one, everybody's haplotypes are copies of a few
// founders, which makes LD. Each block comes from its own index, so any thread can make it.

#include <cstdint>
#include <span>
#include <vector>

#include "support/random.h"

namespace composcan::stats {

struct GenomeOptions {
  std::size_t n_samples = 318;
  std::size_t n_variants = 100'000;
  double rare_share = 0.1;  // of variants, with a frequency below about 0.03
  double missing_rate = 0;
  std::uint64_t seed = kDefaultSeed;
  std::size_t n_pairs = 0;  // of relatives, who are the first samples two by two
};

// The share of their genomes that the two of a pair have in common: two pairs in five are identical twins, and the
// others are siblings.
[[nodiscard]] constexpr double relatedness_of_pair(std::size_t pair) { return pair % 5 < 2 ? 1 : 0.5; }

struct SimulatedVariant {
  static constexpr std::uint16_t kMissing = 0xffff;

  std::size_t index = 0;
  int chromosome = 0;
  std::uint32_t position = 0;
  char reference = 'A';
  char alternate = 'C';
  std::vector<std::uint16_t> haplotypes;  // two for each sample: the chance of the alternate allele, in thousandths
  double other_study_z = 0;               // a null z of other people with the same LD

  [[nodiscard]] double dosage(std::size_t sample) const;  // NaN if missing
  [[nodiscard]] double frequency() const;
  [[nodiscard]] double quality() const;  // Minimac's R2
};

class Genome {
 public:
  static constexpr std::size_t kBlockVariants = 20;

  explicit Genome(const GenomeOptions& options);

  [[nodiscard]] std::size_t n_blocks() const { return (options_.n_variants + kBlockVariants - 1) / kBlockVariants; }
  [[nodiscard]] std::vector<SimulatedVariant> block(std::size_t index) const;

 private:
  void locate(SimulatedVariant& variant) const;

  GenomeOptions options_;
  std::vector<std::size_t> chromosome_starts_;  // in variants, with the end last
  std::vector<std::uint16_t> doubts_;           // quantiles of a haplotype's distance from 0 or 1
};

}  // namespace composcan::stats
