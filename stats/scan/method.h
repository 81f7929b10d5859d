#pragma once

#include "stats/covariance/covariance.h"
#include "stats/traits/traits.h"

namespace composcan::stats {

// How the variants of a scan are tested. It follows from the cohort's size, its covariance and what is studied.
struct Method {
  bool on_traits = false;     // the tests on all pairs of samples give way to their forms on traits
  bool by_carriers = false;   // batches are CarrierBatches, and not LaneBatches
  bool packed_calls = false;  // hard calls reach them as bits
};

[[nodiscard]] inline Method choose_method(const Phenotypes& phenotypes, Covariance::Kind covariance) {
  using Kind = Covariance::Kind;
  // A dense covariance and the risk sets of survival need every sample's dosage. Families need a CarrierBatch.
  const bool carriers_suffice = phenotypes.large && covariance != Kind::dense && !phenotypes.survival;
  return {.on_traits = phenotypes.large || covariance != Kind::independent,
          .by_carriers = carriers_suffice || covariance == Kind::families,
          .packed_calls = carriers_suffice};
}

}  // namespace composcan::stats
