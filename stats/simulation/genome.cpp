#include "stats/simulation/genome.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace composcan::stats {
namespace {

constexpr std::size_t kFounders = 12;
constexpr std::size_t kDoubtQuantiles = 4096;

// The autosomes of GRCh38, in megabases.
constexpr std::array<std::size_t, 22> kMegabases{248, 242, 198, 190, 181, 170, 159, 145, 138, 133, 135,
                                                 133, 114, 107, 101, 90,  83,  80,  58,  64,  46,  50};

struct Founders {
  std::array<double, kFounders> shares{};
  std::array<double, kFounders> effects{};  // in the other study
  std::vector<std::uint8_t> of_haplotype;

  Founders(std::size_t n_haplotypes, Random& random) : of_haplotype(n_haplotypes) {
    for (double& share : shares) share = 0.3 - std::log(random.uniform());
    for (double& effect : effects) effect = random.normal();
    std::array<double, kFounders> cumulative{};
    std::partial_sum(shares.begin(), shares.end(), cumulative.begin());
    for (double& share : shares) share /= cumulative.back();
    for (std::uint8_t& founder : of_haplotype) {
      founder = static_cast<std::uint8_t>(std::ranges::lower_bound(cumulative, random.uniform() * cumulative.back()) -
                                          cumulative.begin());
    }
  }

  [[nodiscard]] double frequency(std::uint64_t carriers) const {
    double sum = 0;
    for (std::size_t k = 0; k < kFounders; ++k) sum += static_cast<double>(carriers >> k & 1) * shares[k];
    return sum;
  }

  // Half the variants sit on the same founders as the one before, as in a real block.
  [[nodiscard]] std::uint64_t draw_carriers(std::uint64_t previous, Random& random) const {
    if (previous != 0 && random.uniform() < 0.5) return previous;
    for (;;) {
      const std::uint64_t first = random.bits();
      const std::uint64_t carriers = first & (random.uniform() < 0.6 ? random.bits() : first);
      if (frequency(carriers) > 0.07 && frequency(carriers) < 0.93) return carriers;
    }
  }

  [[nodiscard]] double null_z(std::uint64_t carriers) const {
    const double f = frequency(carriers);
    double z = 0;
    for (std::size_t k = 0; k < kFounders; ++k)
      z += (static_cast<double>(carriers >> k & 1) - f) * std::sqrt(shares[k]) * effects[k];
    return z / std::sqrt(f * (1 - f));
  }
};

}  // namespace

double SimulatedVariant::dosage(std::size_t sample) const {
  return haplotypes[2 * sample] == kMissing ? std::nan("")
                                            : (haplotypes[2 * sample] + haplotypes[2 * sample + 1]) / 1000.0;
}

double SimulatedVariant::frequency() const {
  std::uint64_t sum = 0;
  std::uint64_t count = 0;
  for (const std::uint16_t chance : haplotypes) {
    sum += chance == kMissing ? 0 : chance;
    count += chance == kMissing ? 0 : 1000;
  }
  return static_cast<double>(sum) / static_cast<double>(std::max<std::uint64_t>(count, 1));
}

double SimulatedVariant::quality() const {
  const double f = frequency();
  double squares = 0;
  double count = 0;
  for (const std::uint16_t chance : haplotypes) {
    if (chance == kMissing) continue;
    squares += (chance / 1000.0 - f) * (chance / 1000.0 - f);
    ++count;
  }
  return squares > 0 ? squares / count / (f * (1 - f)) : 0;
}

Genome::Genome(const GenomeOptions& options) : options_(options), chromosome_starts_{0} {
  const std::size_t total = std::accumulate(kMegabases.begin(), kMegabases.end(), std::size_t{0});
  std::size_t so_far = 0;
  for (const std::size_t megabases : kMegabases)
    chromosome_starts_.push_back(options.n_variants * (so_far += megabases) / total);
  // Most doubts are a few thousandths, and a few reach a half.
  for (std::size_t i = 0; i < kDoubtQuantiles; ++i) {
    doubts_.push_back(static_cast<std::uint16_t>(
        std::lround(std::pow(500, std::pow((static_cast<double>(i) + 0.5) / kDoubtQuantiles, 2.2)))));
  }
}

std::vector<SimulatedVariant> Genome::block(std::size_t index) const {
  Random random(options_.seed, index);
  const Founders founders(2 * options_.n_samples, random);
  const auto out_of_65536 = [](double chance) { return static_cast<std::uint64_t>(chance * 65536); };
  std::vector<SimulatedVariant> variants(std::min(kBlockVariants, options_.n_variants - index * kBlockVariants));
  std::vector<std::uint8_t> is_copy(2 * options_.n_samples);  // of the same parent's haplotype in the sample before
  for (std::size_t h = 0; h < 4 * options_.n_pairs; ++h)
    is_copy[h] = h % 4 >= 2 && random.uniform() < relatedness_of_pair(h / 4) ? 1 : 0;
  std::vector<std::uint8_t> alleles(is_copy.size());
  std::uint64_t carriers = 0;
  for (std::size_t v = 0; v < variants.size(); ++v) {
    SimulatedVariant& variant = variants[v];
    variant.index = index * kBlockVariants + v;
    locate(variant);
    const std::size_t base = random.below(4);
    variant.reference = "ACGT"[base];
    variant.alternate = "ACGT"[(base + 1 + random.below(3)) % 4];

    const bool rare = random.uniform() < options_.rare_share;
    carriers = founders.draw_carriers(carriers, random);
    variant.other_study_z = rare ? random.normal() : founders.null_z(carriers);
    const std::uint64_t mutated = out_of_65536(rare ? 0.03 * std::pow(random.uniform(), 3) : 0.002);
    const std::uint64_t doubtful = out_of_65536((rare ? 0.06 : 0.58) * random.uniform());
    const std::uint64_t missing = out_of_65536(options_.missing_rate);
    variant.haplotypes.resize(2 * options_.n_samples);
    for (std::size_t h = 0; h < variant.haplotypes.size(); ++h) {
      const std::uint64_t bits = random.bits();
      const bool drawn = (!rare && (carriers >> founders.of_haplotype[h] & 1) != 0) != ((bits & 0xffff) < mutated);
      const bool alternate = is_copy[h] != 0 ? alleles[h - 2] != 0 : drawn;
      alleles[h] = alternate ? 1 : 0;
      const int doubt = (bits >> 16 & 0xffff) < doubtful ? doubts_[(bits >> 32) % kDoubtQuantiles] : 0;
      variant.haplotypes[h] = static_cast<std::uint16_t>(alternate ? 1000 - doubt : doubt);
      if (h % 2 == 1 && bits >> 48 < missing)
        variant.haplotypes[h - 1] = variant.haplotypes[h] = SimulatedVariant::kMissing;
    }
  }
  return variants;
}

// Blocks are evenly spread along the chromosome, and none is longer than 100 kb.
void Genome::locate(SimulatedVariant& variant) const {
  const auto chromosome = std::ranges::upper_bound(chromosome_starts_, variant.index) - chromosome_starts_.begin();
  const std::size_t first = chromosome_starts_[chromosome - 1];
  const std::size_t spacing = kMegabases[chromosome - 1] * 1'000'000 / (chromosome_starts_[chromosome] - first);
  const std::size_t block_start = std::max(first, variant.index - variant.index % kBlockVariants);
  variant.chromosome = static_cast<int>(chromosome);
  variant.position = static_cast<std::uint32_t>(10'001 + (block_start - first) * spacing +
                                                (variant.index - block_start) * std::min<std::size_t>(spacing, 5000));
}

}  // namespace composcan::stats
