#pragma once

#include "draw/locus_figure.h"
#include "engine/loci/loci.h"
#include "stats/locus/signals.h"

namespace composcan::engine {

struct CredibleVariant {
  std::string id;
  std::uint32_t position = 0;
  double posterior = 0;
};

// The independent signals of one locus. Variants go by their place among those that are held.
class FineMapping {
 public:
  // The locus, its genotypes and its stratum's tests must outlive it. `scan` has the leads' column of
  // p-values, and `threshold` is their largest.
  FineMapping(const Locus& locus, const HeldLocus& held, const stats::TestSuite& tests, const PValueTrack& scan,
              double threshold);

  static constexpr std::size_t kMostSignals = 10;

  [[nodiscard]] const std::vector<stats::LocusSignals::Signal>& signals() const { return found_.signals; }
  // Given all signals. NaN for an interaction, which the conditional tests do not look for.
  [[nodiscard]] double conditional_log_p(Index variant) const { return found_.log_p[variant]; }
  // The signal that it is in the strongest LD with.
  [[nodiscard]] std::size_t closest_signal(Index variant) const;
  [[nodiscard]] std::vector<const stats::HeldDosages*> other_signals(std::size_t signal) const {
    return dosages_of(found_.others(signal));
  }
  [[nodiscard]] std::vector<CredibleVariant> credible_set(std::size_t signal) const;

  [[nodiscard]] TopVariant row_of(Index variant) const;
  // With the LD to this variant, and the credible set of its signal if that is suggestive.
  [[nodiscard]] draw::Region region(Index variant, const io::Genes& genes) const;

 private:
  [[nodiscard]] std::vector<const stats::HeldDosages*> dosages_of(const std::vector<Index>& variants) const;

  [[nodiscard]] std::string id_of(Index variant) const { return held_.rows[variant].text(io::kVariantId); }
  [[nodiscard]] Vector log_p_given(const std::vector<Index>& given) const;
  [[nodiscard]] bool is_distinct(Index variant, const std::vector<Index>& given) const;

  const Locus& locus_;
  const HeldLocus& held_;
  const stats::TestSuite& tests_;
  const ResultColumn& column_;
  Vector log_p_;  // the scan's
  stats::LocusSignals found_;
};

}  // namespace composcan::engine
