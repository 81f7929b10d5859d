#pragma once

#include <vector>

#include "io/genotypes/genotype_file.h"

namespace composcan::engine {

// The samples that a reader must decode for several cohorts: those of the first, and then all others.
struct SharedColumns {
  explicit SharedColumns(const std::vector<std::vector<std::uint32_t>>& of_cohorts);

  std::vector<std::uint32_t> columns;
  std::size_t n_first;
  std::vector<std::vector<std::uint32_t>> places;  // among the columns, of each later cohort's samples
};

// Hands each variant of one decoding to a sink for each cohort, with that cohort's samples.
class SharedBlock final : public io::VariantSink {
 public:
  SharedBlock(const SharedColumns& shared, std::vector<io::VariantSink*> sinks)
      : shared_(shared), sinks_(std::move(sinks)) {}

  bool wants(const io::Variant& variant) override;
  bool take_packed(const io::Variant& variant, const io::HardCalls& calls) override;
  void take(const io::Variant& variant, const io::Calls& calls) override;
  void skip(const io::Variant& variant, io::Untestable reason) override;

 private:
  const SharedColumns& shared_;
  std::vector<io::VariantSink*> sinks_;
  std::vector<std::size_t> waiting_;  // the sinks that want the variant; the first sink comes last
  std::vector<float> dosages_;
  std::vector<std::uint8_t> ploidy_;
};

}  // namespace composcan::engine
