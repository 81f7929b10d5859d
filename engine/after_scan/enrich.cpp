#include "engine/after_scan/enrich.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>

#include "draw/summary_figures.h"
#include "engine/after_scan/variant_index.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/tails.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

// Ties go to the variant that comes first in the genome.
struct Ranked {
  double log_p;
  std::size_t variant;

  auto operator<=>(const Ranked&) const = default;
};

// The smallest p-values of a column. Workers read the bar, and so pass over nearly every row without a logarithm.
class TopVariants {
 public:
  explicit TopVariants(std::size_t count) : count_(count) {}

  void consider(std::string_view cell, std::size_t variant, std::vector<Ranked>& candidates) const {
    const double bar = bar_.load(std::memory_order_relaxed);
    if (bar < 0.1 && cell.starts_with("0.") && !cell.starts_with("0.0")) return;
    if (io::parse_exactly<double>(cell).value_or(0) > bar) return;
    if (const double log_p = io::parse_log_probability(cell); !std::isnan(log_p))
      candidates.push_back({log_p, variant});
  }

  void add(const std::vector<Ranked>& candidates, std::size_t first_variant) {
    for (const Ranked& candidate : candidates) best_.push_back({candidate.log_p, first_variant + candidate.variant});
    if (best_.size() < 2 * count_) return;
    std::ranges::nth_element(best_, best_.begin() + static_cast<std::ptrdiff_t>(count_));
    bar_ = std::exp(best_[count_].log_p) * (1 + 1e-9);
    best_.resize(count_);
  }

  [[nodiscard]] std::vector<Ranked> ranked() {
    std::ranges::sort(best_);
    best_.resize(std::min(count_, best_.size()));
    return best_;
  }

 private:
  std::size_t count_;
  std::atomic<double> bar_ = 1;
  std::vector<Ranked> best_;
};

// For each variant of the scan, what the second study says. Of several rows the largest p counts, whatever their order.
struct SecondStudy {
  enum State : std::uint8_t { kAbove, kBelowAlpha, kAbsent };

  std::vector<float> p;
  std::vector<std::uint8_t> states;
  std::size_t n_rows = 0;
  std::size_t n_repeats = 0;
  double largest_p = 0;
};

class Matcher final : public io::SummaryStatistics::Block {
 public:
  Matcher(const VariantIndex& index, double alpha, SecondStudy& study) : finder_(index), alpha_(alpha), study_(study) {}

  void add(const io::SummaryRow& row) override {
    ++n_rows_;
    largest_p_ = std::max(largest_p_, row.p);
    finder_.find(row, found_);
    for (const std::uint32_t variant : found_) matches_.push_back({variant, static_cast<float>(row.p), row.p < alpha_});
  }

  InOrder finish() override {
    return [&study = study_, n_rows = n_rows_, largest_p = largest_p_, matches = std::move(matches_)] {
      study.n_rows += n_rows;
      study.largest_p = std::max(study.largest_p, largest_p);
      for (const Match& match : matches) {
        const bool repeat = study.states[match.variant] != SecondStudy::kAbsent;
        study.n_repeats += repeat ? 1 : 0;
        if (repeat && match.p < study.p[match.variant]) continue;
        study.states[match.variant] = match.below_alpha ? SecondStudy::kBelowAlpha : SecondStudy::kAbove;
        study.p[match.variant] = match.p;
      }
    };
  }

 private:
  struct Match {
    std::uint32_t variant;
    float p;
    bool below_alpha;
  };

  VariantIndex::Finder finder_;
  double alpha_;
  SecondStudy& study_;
  std::size_t n_rows_ = 0;
  double largest_p_ = 0;
  std::vector<std::uint32_t> found_;
  std::vector<Match> matches_;
};

// The variants that both studies have, in genome order.
struct Circle {
  std::vector<std::uint32_t> variants;
  std::vector<std::uint8_t> indicators;

  explicit Circle(const SecondStudy& study) {
    for (std::uint32_t variant = 0; variant < study.states.size(); ++variant) {
      if (study.states[variant] == SecondStudy::kAbsent) continue;
      variants.push_back(variant);
      indicators.push_back(study.states[variant]);
    }
  }
};

Enrichment test_column(const std::vector<Ranked>& top, const VariantIndex& index, const SecondStudy& study,
                       const Circle& circle, const stats::ShiftTest& shift, double alpha) {
  Enrichment result{.top = top.size()};
  std::vector<stats::Locus> loci;
  std::vector<std::size_t> variants;
  for (const Ranked& ranked : top) {
    if (study.states[ranked.variant] == SecondStudy::kAbsent) continue;
    result.second_p.push_back(study.p[ranked.variant]);
    result.observed += study.states[ranked.variant];
    loci.push_back(index.locus(ranked.variant));
    variants.push_back(ranked.variant);
  }
  result.expected = alpha * static_cast<double>(loci.size());
  result.binomial_log_p = stats::log_binomial_tail(static_cast<std::int64_t>(result.observed), std::ssize(loci), alpha);

  std::vector<std::size_t> leads = stats::thin_to_leads(loci, kLeadRadius);
  for (std::size_t& lead : leads)
    lead = std::ranges::lower_bound(circle.variants, variants[lead]) - circle.variants.begin();
  const stats::ShiftTest::Result shifted = shift.test(leads);
  result.leads = leads.size();
  result.leads_observed = shifted.observed;
  result.shift_p = shifted.p;
  return result;
}

}  // namespace

struct EnrichmentTest::Scan {
  std::vector<std::size_t> columns;
  std::deque<TopVariants> tops;  // one for each column
  VariantIndex index;
};

EnrichmentTest::EnrichmentTest(const io::Results& results, const EnrichOptions& options)
    : results_(results),
      options_(options),
      summary_(options.against, results.karyotype()),
      scan_(std::make_unique<Scan>()) {
  scan_->columns = results.p_columns(options.columns);
  while (scan_->tops.size() < scan_->columns.size()) scan_->tops.emplace_back(static_cast<std::size_t>(options.top));
}

EnrichmentTest::~EnrichmentTest() = default;

io::RowCollector EnrichmentTest::collector() {
  struct Part {
    VariantIndex::Block block;
    std::vector<std::vector<Ranked>> candidates;
  };
  const auto add = [this](Part& part, const io::RowFields& fields) {
    for (std::size_t c = 0; c < part.candidates.size(); ++c)
      scan_->tops[c].consider(fields[scan_->columns[c]], part.block.size(), part.candidates[c]);
    part.block.add(fields[io::kChromosome], results_.position(fields), fields[io::kEffectAllele],
                   fields[io::kOtherAllele], fields[io::kVariantId]);
  };
  return io::row_collector(Part{{}, std::vector<std::vector<Ranked>>(scan_->columns.size())}, add,
                           [this](const Part& part) {
                             for (std::size_t c = 0; c < part.candidates.size(); ++c)
                               scan_->tops[c].add(part.candidates[c], scan_->index.size());
                             scan_->index.append(part.block);
                           });
}

std::vector<Enrichment> EnrichmentTest::finish(Log& log) {
  const VariantIndex& index = scan_->index;
  const std::vector<std::size_t>& columns = scan_->columns;
  SecondStudy study{std::vector<float>(index.size()), std::vector<std::uint8_t>(index.size(), SecondStudy::kAbsent)};
  summary_.read([&] { return std::make_unique<Matcher>(index, options_.alpha, study); });
  const Circle circle(study);
  log.note("{}: {}; {} of its {} variants are among the scan's {}", summary_.name(), summary_.describe_columns(),
           circle.variants.size(), study.n_rows, index.size());
  if (study.n_rows == 0)
    throw Error("{}: no row has a p-value of an additive test. Check the file and --p-col.", summary_.name());
  if (study.n_repeats > 0) log.note("{} rows repeat a variant; its largest p counts", study.n_repeats);
  // A whole study of n variants has no p above x with a chance of x^n.
  if (study.largest_p < 0.9 && std::pow(study.largest_p, static_cast<double>(study.n_rows)) < 1e-9) {
    throw Error(
        "{}: none of its {} p-values is above {:.2g}, so it holds only the significant rows. Give the whole study.",
        summary_.name(), study.n_rows, study.largest_p);
  }
  // Across genome builds, well under 1% of positions agree by chance.
  if (circle.variants.empty() || 20 * circle.variants.size() < std::min(index.size(), study.n_rows)) {
    throw Error(
        "{}: only {} of its {} variants match the scan's {}. The two may be on different genome builds: lift one "
        "over, or match by ID with --id-col.",
        summary_.name(), circle.variants.size(), study.n_rows, index.size());
  }

  const stats::ShiftTest shift(circle.indicators);
  std::vector<Enrichment> enrichments(columns.size());
  parallel_for(std::ssize(columns), [&](std::ptrdiff_t c) {
    enrichments[c] = test_column(scan_->tops[c].ranked(), index, study, circle, shift, options_.alpha);
    enrichments[c].column = results_.columns()[columns[c]].name;
  });
  return enrichments;
}

std::string enrichment_table(const std::vector<Enrichment>& enrichments) {
  io::RowWriter table;
  table.row({"column", "top", "matched", "observed", "expected", "binomial_p", "leads", "leads_observed", "shift_p"});
  for (const Enrichment& e : enrichments) {
    table.text(e.column).integer(e.top).integer(e.second_p.size()).integer(e.observed).number<12>(e.expected);
    table.probability(e.binomial_log_p).integer(e.leads).integer(e.leads_observed).number(e.shift_p).end_row();
  }
  return std::string(table.view());
}

draw::Figure enrichment_figure(std::span<const Enrichment> enrichments) {
  std::vector<draw::Sample> samples;
  for (const Enrichment& e : enrichments) samples.push_back({e.column, {e.second_p.begin(), e.second_p.end()}});
  return draw::p_value_histograms(std::move(samples), "p in the second study");
}

std::string enrichment_verdict(const std::vector<Enrichment>& enrichments) {
  const Enrichment& first = enrichments.front();
  return fmt::format(
      "The top variants by {} are {} in the second study (shift test, p = {:.2g}). The binomial p ignores LD "
      "and is no basis for a claim.",
      first.column, first.shift_p < 0.05 ? "enriched" : "not shown to be enriched", first.shift_p);
}

}  // namespace composcan::engine
