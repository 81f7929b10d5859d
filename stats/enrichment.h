#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace composcan::stats {

struct Site {
  std::uint32_t chromosome = 0;
  std::uint32_t position = 0;
};

// Takes the loci in their order, best first, and drops each that is within `radius` of one already kept.
[[nodiscard]] std::vector<std::size_t> thin_to_leads(std::span<const Site> loci, std::uint32_t radius);

// Rotates a study's indicators around the genome, as a circle. That keeps its LD and its inflation, both of which
// the binomial test mistakes for enrichment.
class ShiftTest {
 public:
  // One indicator for each variant, in genome order. Uses every rotation, or at least 100,000 evenly spaced ones.
  explicit ShiftTest(std::span<const std::uint8_t> indicators);

  struct Result {
    std::uint32_t observed = 0;
    double p = 1;  // the share of rotations, that by 0 included, that give as many or more
  };
  [[nodiscard]] Result test(std::span<const std::size_t> leads) const;

 private:
  std::size_t step_;
  std::size_t n_rotations_;
  std::size_t track_length_;
  std::vector<std::uint8_t> tracks_;  // track c holds the indicators at c, c + step, ..., twice round the circle
};

}  // namespace composcan::stats
