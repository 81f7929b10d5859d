#pragma once

#include <functional>

#include "stats/batches/lane_batch.h"
#include "stats/loops/packed_calls.h"

namespace composcan::stats {

// For a large cohort. It never forms a residual: everything follows from the sums of the table's rows over each
// variant's carriers, who are the samples without its base: the commonest hard call, or the commoner homozygous dosage.
class CarrierBatch final : public VariantBatch {
 public:
  static constexpr std::size_t kGroups = 4;

  explicit CarrierBatch(const SampleSpace& space, InstructionSet set = instruction_set());

  void add(std::span<const float> dosages, float centre) override;
  // All calls of a batch come through one object, which must outlive it.
  void add(const PackedCalls& calls, float centre);
  void clear() override;

  [[nodiscard]] std::span<const float> centred_dosages(std::size_t variant) override;
  // It copies one group at a time.
  void in_lanes(const LaneUser& use) override;

  // A dosage between two hard calls counts by its square, and not as those two.
  [[nodiscard]] std::optional<GapFit> gap_fit(std::size_t variant, std::size_t trait) override;

 private:
  static constexpr std::size_t kCapacity = kGroups * kLanes;
  static constexpr std::size_t kClasses = 3;  // of hard calls apart from the base

  struct Variant {
    bool packed = false;
    std::size_t slot = 0;  // among the variants of its kind
    float base = 0;
    std::array<float, kClasses> weights{};  // each class's dosage less the base
    CentralPowers powers{};
  };
  // a x^2 + b x + c, of the centred dosage x.
  struct Polynomial {
    double a = 0, b = 1, c = 0;
  };

  void regress() override;
  void multiply() override;
  void sum_information(std::size_t group, std::vector<LaneTotals>& out) override;
  void measure(std::size_t variant, ResidualShape& shape) override;

  [[nodiscard]] float centred_dosage(std::size_t variant, std::size_t sample) const;
  [[nodiscard]] Polynomial gap_polynomial(std::size_t variant) const;
  [[nodiscard]] double product(std::size_t variant, Polynomial f, Index column) const;
  // What the families add to the sums of squares of the polynomials' residuals.
  void sum_family_terms(std::size_t group, const std::function<Polynomial(std::size_t)>& polynomial_of,
                        std::vector<LaneTotals>& out);

  const CarrierLoops& carrier_loops_;
  std::vector<Variant> variants_;
  // Both kinds are stored tile by tile.
  const PackedCalls* calls_ = nullptr;
  std::size_t n_packed_ = 0;
  std::vector<TileMask> class_masks_;
  Vector class_sizes_{kClasses * kCapacity};
  std::vector<TileMask> weight_masks_;
  std::vector<float> weights_;

  Matrix linear_;     // for each column of the table and each variant, the sum of its products with x
  Matrix quadratic_;  // and with x^2
  Matrix class_sums_, weighted_sums_, weighted_squares_;
  std::vector<float> row_;
  std::optional<LaneBatch> lanes_;
  std::vector<LaneRow> related_, related_residuals_;
  std::vector<std::vector<LaneTotals>> gap_family_terms_;  // by group
};

}  // namespace composcan::stats
