#include "stats/locus/signals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace composcan::stats {
namespace {

class Selection {
 public:
  Selection(const LocusEvidence& evidence, double log_threshold) : evidence_(evidence), log_threshold_(log_threshold) {}

  // Each set of covariates is tested once.
  const Vector& log_p(std::vector<Index> given) {
    std::ranges::sort(given);
    if (!known_.contains(given)) known_.emplace(given, evidence_.log_p(given));
    return known_.at(given);
  }

  std::optional<Index> best_beside(const std::vector<Index>& given) {
    const Vector& own = log_p(given);
    for (const Index v : ascending_order(own)) {
      if (own[v] > log_threshold_) break;
      if (evidence_.is_distinct(v, given)) return v;
    }
    return std::nullopt;
  }

  // Drops or moves the first signal that needs it, and says whether there was one.
  bool revise(LocusSignals& locus) {
    for (std::size_t s = 0; s < locus.signals.size() && locus.signals.size() > 1; ++s) {
      const std::vector<Index> others = locus.others(s);
      const std::optional<Index> best = best_beside(others);
      Index& own = locus.signals[s].variant;
      if (!best) {
        locus.signals.erase(locus.signals.begin() + static_cast<std::ptrdiff_t>(s));
        return true;
      }
      const bool credible = std::ranges::count(credible_set(log_p(others)), own, &CredibleMember::variant) > 0;
      if (own == *best || (credible && log_p(others)[own] <= log_threshold_)) continue;
      own = *best;
      return true;
    }
    return false;
  }

 private:
  const LocusEvidence& evidence_;
  double log_threshold_;
  std::map<std::vector<Index>, Vector> known_;
};

}  // namespace

// The Bayes factor is the bound 1 / (-e p log p) of Sellke, Bayarri and Berger (2001), and 1 above p = 1 / e.
std::vector<CredibleMember> credible_set(const Vector& log_p) {
  constexpr double kCoverage = 0.95;
  const std::vector<Index> order = ascending_order(log_p);
  if (order.empty()) return {};
  const Eigen::ArrayXd evidence = (-select_entries(log_p, order)).array().max(1);
  Eigen::ArrayXd posteriors = evidence - evidence.log();
  posteriors = (posteriors - posteriors[0]).exp();
  posteriors /= posteriors.sum();
  std::vector<CredibleMember> set;
  double sum = 0;
  for (Index k = 0; k < posteriors.size() && (sum < kCoverage || posteriors[k] > 0.999 * posteriors[k - 1]); ++k) {
    set.push_back({order[k], posteriors[k]});
    sum += posteriors[k];
  }
  return set;
}

std::vector<Index> LocusSignals::others(std::size_t place) const {
  std::vector<Index> variants;
  for (std::size_t s = 0; s < signals.size(); ++s) {
    if (s != place) variants.push_back(signals[s].variant);
  }
  return variants;
}

LocusSignals select_signals(const LocusEvidence& evidence, Index lead, double log_threshold, std::size_t most) {
  Selection selection(evidence, log_threshold);
  LocusSignals locus{{{lead}}, {}};
  const auto all = [&] { return locus.others(locus.signals.size()); };
  while (locus.signals.size() < most) {
    const std::optional<Index> next = selection.best_beside(all());
    if (!next) break;
    locus.signals.push_back({*next});
  }
  // Two signals could go on moving each other.
  for (std::size_t revisions = 3 * locus.signals.size(); revisions > 0 && selection.revise(locus);) --revisions;
  if (locus.signals.size() == 1) locus.signals[0].variant = lead;

  for (std::size_t s = 0; s < locus.signals.size(); ++s) {
    const Vector& log_p = selection.log_p(locus.others(s));
    locus.signals[s].log_p = log_p[locus.signals[s].variant];
    locus.signals[s].credible = credible_set(log_p);
  }
  locus.log_p = selection.log_p(all());
  return locus;
}

}  // namespace composcan::stats
