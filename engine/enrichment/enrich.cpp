#include "engine/enrichment/enrich.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "engine/enrichment/second_study.h"
#include "engine/enrichment/top_variants.h"
#include "engine/variants/variant_index.h"
#include "io/input_file.h"
#include "stats/tails.h"
#include "stats/trend_test.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::engine {

namespace {

// -log p in 16 bits, which is enough to rank all variants.
std::uint16_t strength_of(double p) {
  constexpr float kSteps = 4096;
  if (std::isnan(p)) return 0;
  return static_cast<std::uint16_t>(
      std::min(-kSteps * std::log(static_cast<float>(std::clamp(p, 1e-7, 1.0))), 65535.0F));
}

Verdict verdict_of(const Enrichment& e, const Overlap& overlap) {
  const double log_p = overlap.is_empty() ? std::log(e.shift_p) : e.adjusted_log_p;
  // A strong agreement belies a claim of different people, and the straight line takes out most of it, but not all.
  const bool settled = overlap.kind == Overlap::Kind::adjusted || (overlap.is_empty() && overlap.genotypes_compared);
  // Many true effects in both studies can give a little of it, so the claim stands if the leads also exceed the line.
  const double least_genome_p = overlap.is_empty() && e.adjusted_log_p < std::log(0.05) ? 1e-5 : 0.001;
  if (std::isnan(log_p) || (!settled && e.genome_log_p < std::log(least_genome_p))) return Verdict::undecided;
  return log_p < std::log(0.05) ? Verdict::enriched : Verdict::not_enriched;
}

class Comparison {
 public:
  Comparison(const VariantIndex& index, const SecondStudy& study, const Overlap& overlap, double alpha)
      : index_(index),
        study_(study),

        overlap_(overlap),
        alpha_(alpha),
        shift_(indicators(SecondStudy::kBelowAlpha)) {
    constexpr std::uint32_t kBlockLength = 2'000'000;
    decisive_ = indicators(overlap.kind == Overlap::Kind::adjusted ? SecondStudy::kAdjustedBelowAlpha
                                                                   : SecondStudy::kBelowAlpha);
    if (overlap.kind == Overlap::Kind::adjusted) adjusted_shift_.emplace(decisive_);
    stats::Site start = index.locus(study_.shared[0]);
    for (std::uint32_t block = 0; const std::uint32_t variant : study_.shared) {
      if (const stats::Site own = index.locus(variant);
          own.chromosome != start.chromosome || own.position - start.position > kBlockLength) {
        start = own;
        ++block;
      }
      blocks_.push_back(block);
    }
  }

  [[nodiscard]] Enrichment test(const std::vector<Ranked>& top, const std::vector<std::uint16_t>& strengths) const {
    Enrichment result{.top = top.size()};
    std::vector<stats::Site> loci;
    std::vector<std::size_t> variants;
    for (const Ranked& ranked : top) {
      if (study_.states[ranked.variant] == SecondStudy::kAbsent) continue;
      result.second_p.push_back(study_.p[ranked.variant]);
      result.observed += study_.states[ranked.variant] & SecondStudy::kBelowAlpha;
      loci.push_back(index_.locus(ranked.variant));
      variants.push_back(ranked.variant);
    }
    result.expected = alpha_ * static_cast<double>(loci.size());
    result.binomial_log_p =
        stats::log_binomial_tail(static_cast<std::int64_t>(result.observed), std::ssize(loci), alpha_);

    std::vector<std::size_t> leads = stats::thin_to_leads(loci, kLeadRadius);
    for (std::size_t& lead : leads)
      lead = std::ranges::lower_bound(study_.shared, variants[lead]) - study_.shared.begin();
    const stats::ShiftTest::Result shifted = shift_.test(leads);
    result.leads = leads.size();
    result.leads_observed = shifted.observed;
    result.shift_p = shifted.p;

    std::vector<std::uint16_t> own(study_.shared.size());
    std::ranges::transform(study_.shared, own.begin(), [&](std::uint32_t variant) { return strengths[variant]; });
    const stats::TrendTest trend = stats::test_beyond_trend(own, decisive_, blocks_, leads);
    result.genome_log_p = trend.genome_log_p;
    result.adjusted_log_p = !adjusted_shift_        ? trend.adjusted_log_p
                            : study_.has_adjusted_p ? std::log(adjusted_shift_->test(leads).p)
                                                    : std::nan("");
    result.verdict = verdict_of(result, overlap_);
    return result;
  }

 private:
  [[nodiscard]] std::vector<std::uint8_t> indicators(SecondStudy::State state) const {
    std::vector<std::uint8_t> values(study_.shared.size());
    std::ranges::transform(study_.shared, values.begin(),
                           [&](std::uint32_t variant) { return (study_.states[variant] & state) != 0; });
    return values;
  }

  const VariantIndex& index_;
  const SecondStudy& study_;

  Overlap overlap_;
  double alpha_;
  stats::ShiftTest shift_;
  std::optional<stats::ShiftTest> adjusted_shift_;
  std::vector<std::uint8_t> decisive_;  // indicators of the p-value that decides
  std::vector<std::uint32_t> blocks_;
};

}  // namespace

struct EnrichmentTest::Scan {
  explicit Scan(const io::Karyotype& karyotype) : index(karyotype) {}

  std::vector<std::size_t> columns;
  std::deque<TopVariants> tops;  // one for each column
  std::vector<std::vector<std::uint16_t>> strengths;
  VariantIndex index;
};

EnrichmentTest::EnrichmentTest(const io::Results& results, const EnrichOptions& options)
    : results_(results), options_(options), scan_(std::make_unique<Scan>(results.karyotype())) {
  scan_->columns = results.p_columns(options.columns);
  scan_->strengths.resize(scan_->columns.size());
  while (scan_->tops.size() < scan_->columns.size()) scan_->tops.emplace_back(static_cast<std::size_t>(options.top));
}

EnrichmentTest::~EnrichmentTest() = default;

io::RowCollector EnrichmentTest::collector() {
  struct OfColumn {
    std::vector<Ranked> candidates;
    std::vector<std::uint16_t> strengths;
  };
  struct Part {
    VariantIndex::Block block;
    std::vector<OfColumn> columns;
  };
  const auto add = [this](Part& part, const io::Row& row) {
    for (std::size_t c = 0; c < part.columns.size(); ++c) {
      const double p = row.p(scan_->columns[c]);
      scan_->tops[c].consider(row, scan_->columns[c], p, part.block.size(), part.columns[c].candidates);
      part.columns[c].strengths.push_back(strength_of(p));
    }
    const io::Variant variant = row.variant();
    part.block.add(variant.chromosome, variant.position, {variant.other_allele, variant.effect_allele}, variant.id);
  };
  return io::row_collector(Part{{}, std::vector<OfColumn>(scan_->columns.size())}, add, [this](const Part& part) {
    for (std::size_t c = 0; c < part.columns.size(); ++c) {
      scan_->tops[c].add(part.columns[c].candidates, scan_->index.size());
      std::ranges::copy(part.columns[c].strengths, std::back_inserter(scan_->strengths[c]));
    }
    scan_->index.append(part.block);
  });
}

Enrichments EnrichmentTest::against(const io::SummarySource& second, bool disjoint, const io::ResultsSource& scan,
                                    Log& log) {
  const VariantIndex& index = scan_->index;
  Enrichments found{(second.path / "").parent_path().filename(),
                    {disjoint ? Overlap::Kind::stated_none : Overlap::Kind::unknown},
                    std::vector<Enrichment>(scan_->columns.size())};
  std::optional<SecondScan> run;
  if (std::filesystem::is_directory(second.path)) run.emplace(scan, second.path, disjoint, log);
  const SecondStudy study = read_second_study(second, run, index, options_.alpha, log);
  if (run) {
    run->compare_genotypes(index, study.shared);
    found.overlap = run->overlap();
  }

  const Comparison comparison(index, study, found.overlap, options_.alpha);
  parallel_for(std::ssize(found.columns), [&](std::ptrdiff_t c) {
    found.columns[c] = comparison.test(scan_->tops[c].ranked(), scan_->strengths[c]);
    found.columns[c].column = results_.columns()[scan_->columns[c]].name;
  });
  return found;
}

void check_second_study(const io::SummarySource& second) {
  if (std::filesystem::is_directory(second.path)) {
    static_cast<void>(io::RunDirectory(second.path).run());
  } else if (!io::is_pipe(second.path)) {
    static_cast<void>(io::SummaryStatistics(second));
  }
}

}  // namespace composcan::engine
