#include "engine/loci/fine_mapping.h"

#include <algorithm>
#include <numbers>

#include "stats/centring.h"

namespace composcan::engine {
namespace {

constexpr double kSuggestiveP = 1e-5;

}  // namespace

FineMapping::FineMapping(const Locus& locus, const HeldLocus& held, const stats::TestSuite& tests,
                         const PValueTrack& scan, double threshold)
    : locus_(locus), held_(held), tests_(tests), column_(scan.column()), log_p_(held.rows.size()) {
  for (Index v = 0; v < log_p_.size(); ++v) log_p_[v] = held.rows[v].log_p(scan.column_place());
  const stats::LocusEvidence evidence{
      [this](const std::vector<Index>& given) { return log_p_given(given); },
      [this](Index v, const std::vector<Index>& given) { return is_distinct(v, given); }};
  // A further signal is false at about one locus in a hundred.
  const double for_locus = std::clamp(0.01 / static_cast<double>(locus.points.size()), kSuggestiveP, 10 * kSuggestiveP);
  constexpr double kSamplesForASignal = 20;
  const auto most = static_cast<std::size_t>(1 + tests.model().degrees() / kSamplesForASignal);
  found_ = stats::select_signals(evidence, held.leads[0], std::log(threshold < kSuggestiveP ? threshold : for_locus),
                                 std::min(most, kMostSignals));
}

Vector FineMapping::log_p_given(const std::vector<Index>& given) const {
  if (given.empty()) return log_p_;
  if (column_.finds == Finds::interaction || column_.finds == Finds::joint)
    return Vector::Constant(log_p_.size(), std::nan(""));
  stats::TestPlan plan{stats::test_kinds()};
  std::erase_if(plan.kinds, [this](const stats::TestKind* kind) {
    return !kind->conditional || !kind->has_input(tests_.model().traits().phenotypes());
  });
  const stats::ConditionalTests conditional(tests_.model(), dosages_of(given), plan);
  return stats::test_variants(conditional.suite(), held_.dosages).row(stats::TestSuite::kLogP);
}

// What is left of a closer proxy is a few samples' errors of genotyping.
bool FineMapping::is_distinct(Index variant, const std::vector<Index>& given) const {
  constexpr double kLargestR2 = 0.9;
  const Vector g = held_.dosages[variant].centred();
  Matrix others(g.size(), std::ssize(given));
  for (Index k = 0; k < others.cols(); ++k) others.col(k) = held_.dosages[given[k]].centred();
  return stats::residuals_of(g, stats::orthonormal_basis(others)).squaredNorm() > (1 - kLargestR2) * g.squaredNorm();
}

std::vector<const stats::HeldDosages*> FineMapping::dosages_of(const std::vector<Index>& variants) const {
  std::vector<const stats::HeldDosages*> dosages;
  for (const Index variant : variants) dosages.push_back(&held_.dosages[variant]);
  return dosages;
}

std::size_t FineMapping::closest_signal(Index variant) const {
  const Vector g = held_.dosages[variant].centred();
  const auto ld = [&](const stats::LocusSignals::Signal& s) {
    return squared_correlation(g, held_.dosages[s.variant].centred());
  };
  return std::ranges::max_element(signals(), {}, ld) - signals().begin();
}

std::vector<CredibleVariant> FineMapping::credible_set(std::size_t signal) const {
  std::vector<CredibleVariant> set;
  for (const auto& [variant, posterior] : signals()[signal].credible)
    set.push_back({id_of(variant), held_.rows[variant].position(), posterior});
  return set;
}

TopVariant FineMapping::row_of(Index variant) const {
  TopVariant row{.row = held_.rows[variant],
                 .key = held_.rows[variant].key(),
                 .log_p = log_p_[variant],
                 .stratum = locus_.leads[0]->stratum,
                 .clump_size = 0};
  if (std::ssize(held_.dosages[variant].values) <= stats::kMostHeldSamples)
    row.dosages = held_.dosages[variant].centred();
  return row;
}

draw::Region FineMapping::region(Index variant, const io::Genes& genes) const {
  const auto point_of = [&](Index v) {
    return ScanPoint{held_.rows[v].position(), static_cast<float>(-log_p_[v] / std::numbers::ln10)};
  };
  draw::Region region{.chromosome = locus_.chromosome_label, .column = column_.name};
  const stats::LocusSignals::Signal& own = signals()[closest_signal(variant)];
  std::vector<bool> credible(held_.rows.size());
  for (const stats::CredibleMember& member : own.credible)
    credible[member.variant] = own.log_p <= std::log(kSuggestiveP);
  const Vector g = held_.dosages[variant].centred();
  for (Index v = 0; v < log_p_.size(); ++v) {
    if (std::isnan(log_p_[v])) continue;
    region.variants.push_back(
        {point_of(v), static_cast<float>(squared_correlation(g, held_.dosages[v].centred())), credible[v]});
  }
  for (const ScanPoint& point : held_.not_held) region.variants.push_back({point, std::nanf(""), false});
  region.signals.push_back({0, point_of(variant), id_of(variant)});
  for (const stats::LocusSignals::Signal& signal : signals()) {
    if (signal.variant != variant && !std::isnan(log_p_[signal.variant]))
      region.signals.push_back({0, point_of(signal.variant), id_of(signal.variant)});
  }
  for (const io::Gene& gene :
       genes.within(locus_.region.chromosome, locus_.points.front().position, locus_.points.back().position))
    region.genes.push_back({gene.name, gene.first, gene.last, gene.reverse, gene.coding});
  return region;
}

}  // namespace composcan::engine
