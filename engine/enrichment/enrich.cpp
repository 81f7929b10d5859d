#include "engine/enrichment/enrich.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>

#include "engine/variants/variant_index.h"
#include "io/input_file.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/tails.h"
#include "stats/trend_test.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::engine {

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

namespace {

// -log p in 16 bits, which is enough to rank all variants.
std::uint16_t strength_of(std::string_view cell) {
  constexpr float kSteps = 4096;
  if (cell == "NA") return 0;
  const auto p = static_cast<float>(std::clamp(io::parse_exactly<double>(cell).value_or(0), 1e-7, 1.0));
  return static_cast<std::uint16_t>(std::min(-kSteps * std::log(p), 65535.0F));
}

// For each variant of the scan, what the second study says. Of the rows that fit it best the largest p counts, whatever
// their order.
struct SecondStudy {
  enum State : std::uint8_t { kBelowAlpha = 1, kAdjustedBelowAlpha = 2, kAbsent = 4 };
  std::vector<float> p;
  std::vector<std::uint8_t> states;
  std::vector<Fit> fits;
  std::size_t n_rows = 0;
  std::size_t n_repeats = 0;
  double largest_p = 0;
  bool has_adjusted_p = false;
};

class Matcher final : public io::SummaryStatistics::Block {
 public:
  Matcher(const VariantIndex& index, double alpha, SecondStudy& study) : finder_(index), alpha_(alpha), study_(study) {}

  void add(const io::SummaryRow& row) override { add(row, std::nan("")); }

  void add(const io::SummaryRow& row, double adjusted_p) {
    largest_p_ = std::max(largest_p_, row.p);
    has_adjusted_p_ |= !std::isnan(adjusted_p);
    finder_.add(row);
    rows_.push_back({static_cast<float>(row.p),
                     static_cast<std::uint8_t>((row.p < alpha_ ? SecondStudy::kBelowAlpha : 0) |
                                               (adjusted_p < alpha_ ? SecondStudy::kAdjustedBelowAlpha : 0))});
  }

  InOrder finish() override {
    return [&study = study_, largest_p = largest_p_, has_adjusted_p = has_adjusted_p_, rows = std::move(rows_),
            matches = finder_.finish()] {
      study.n_rows += rows.size();
      study.largest_p = std::max(study.largest_p, largest_p);
      study.has_adjusted_p |= has_adjusted_p;
      for (const auto& [row, variant, fit] : matches) {
        const bool repeat = fit == study.fits[variant];
        study.n_repeats += repeat ? 1 : 0;
        if (fit > study.fits[variant] || (repeat && rows[row].p < study.p[variant])) continue;
        study.fits[variant] = fit;
        study.states[variant] = rows[row].state;
        study.p[variant] = rows[row].p;
      }
    };
  }

 private:
  struct Row {
    float p;
    std::uint8_t state;
  };

  VariantIndex::Finder finder_;
  double alpha_;
  SecondStudy& study_;
  double largest_p_ = 0;
  bool has_adjusted_p_ = false;
  std::vector<Row> rows_;
};

void read_run(const SecondScan& second, const io::SummarySource& source, const Matcher& empty) {
  io::Results& results = second.results();
  const std::size_t p = results.p_column(source.p_column.empty() ? "p_value" : source.p_column);
  const bool adjusted = second.overlap().kind == Overlap::Kind::adjusted;
  const std::size_t adjusted_p = adjusted ? results.p_column("beyond_composition_p") : p;
  const auto add = [&](Matcher& matcher, const io::RowFields& fields) {
    const auto value_of = [&](std::size_t column) {
      return fields[column] == "NA" ? std::nan("") : io::parse_exactly<double>(fields[column]).value_or(0);
    };
    const bool by_id = !source.id_column.empty();
    const io::SummaryRow row{fields[io::kVariantId],
                             by_id ? "" : fields[io::kChromosome],
                             results.position(fields),
                             fields[io::kOtherAllele],
                             fields[io::kEffectAllele],
                             by_id,
                             value_of(p)};
    if (!std::isnan(row.p)) matcher.add(row, value_of(adjusted_p));
  };
  results.collect({io::row_collector(empty, add, [](Matcher& matcher) { matcher.finish()(); })});
}

// The variants that both studies have, in genome order.
std::vector<std::uint32_t> circle_of(const SecondStudy& study) {
  std::vector<std::uint32_t> variants;
  for (std::uint32_t variant = 0; variant < study.states.size(); ++variant) {
    if (study.states[variant] != SecondStudy::kAbsent) variants.push_back(variant);
  }
  return variants;
}

void refuse_unfit(const SecondStudy& study, std::size_t n_matched, const std::string& name) {
  if (study.n_rows == 0) throw Error("{}: no row has a p-value of an additive test. Check the file and --p-col.", name);
  // A whole study of n variants has no p above x with a probability of x^n.
  if (study.largest_p < 0.9 && std::pow(study.largest_p, static_cast<double>(study.n_rows)) < 1e-9) {
    throw Error(
        "{}: none of its {} p-values is above {:.2g}, so it holds only the significant rows. Give the whole study.",
        name, study.n_rows, study.largest_p);
  }
  // Across genome builds, well under 1% of positions agree by chance.
  if (n_matched == 0 || 20 * n_matched < std::min(study.states.size(), study.n_rows)) {
    throw Error(
        "{}: only {} of its {} variants match the scan's {}. The two may be on different genome builds, or its "
        "positions may count from 0. Convert them, or match by ID with --id-col.",
        name, n_matched, study.n_rows, study.states.size());
  }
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
  Comparison(const VariantIndex& index, const SecondStudy& study, std::vector<std::uint32_t> circle,
             const Overlap& overlap, double alpha)
      : index_(index),
        study_(study),
        circle_(std::move(circle)),
        overlap_(overlap),
        alpha_(alpha),
        shift_(indicators(SecondStudy::kBelowAlpha)) {
    constexpr std::uint32_t kBlockLength = 2'000'000;
    decisive_ = indicators(overlap.kind == Overlap::Kind::adjusted ? SecondStudy::kAdjustedBelowAlpha
                                                                   : SecondStudy::kBelowAlpha);
    if (overlap.kind == Overlap::Kind::adjusted) adjusted_shift_.emplace(decisive_);
    stats::Site start = index.locus(circle_[0]);
    for (std::uint32_t block = 0; const std::uint32_t variant : circle_) {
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
    for (std::size_t& lead : leads) lead = std::ranges::lower_bound(circle_, variants[lead]) - circle_.begin();
    const stats::ShiftTest::Result shifted = shift_.test(leads);
    result.leads = leads.size();
    result.leads_observed = shifted.observed;
    result.shift_p = shifted.p;

    std::vector<std::uint16_t> own(circle_.size());
    std::ranges::transform(circle_, own.begin(), [&](std::uint32_t variant) { return strengths[variant]; });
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
    std::vector<std::uint8_t> values(circle_.size());
    std::ranges::transform(circle_, values.begin(),
                           [&](std::uint32_t variant) { return (study_.states[variant] & state) != 0; });
    return values;
  }

  const VariantIndex& index_;
  const SecondStudy& study_;
  std::vector<std::uint32_t> circle_;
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
  const auto add = [this](Part& part, const io::RowFields& fields) {
    for (std::size_t c = 0; c < part.columns.size(); ++c) {
      scan_->tops[c].consider(fields[scan_->columns[c]], part.block.size(), part.columns[c].candidates);
      part.columns[c].strengths.push_back(strength_of(fields[scan_->columns[c]]));
    }
    part.block.add(fields[io::kChromosome], results_.position(fields),
                   {fields[io::kOtherAllele], fields[io::kEffectAllele]}, fields[io::kVariantId]);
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
  SecondStudy study{std::vector<float>(index.size()), std::vector<std::uint8_t>(index.size(), SecondStudy::kAbsent),
                    std::vector<Fit>(index.size(), Fit::none)};
  const Matcher empty(index, options_.alpha, study);
  Enrichments found{(second.path / "").parent_path().filename(),
                    {disjoint ? Overlap::Kind::stated_none : Overlap::Kind::unknown},
                    std::vector<Enrichment>(scan_->columns.size())};
  std::optional<SecondScan> run;
  if (std::filesystem::is_directory(second.path)) {
    read_run(run.emplace(scan, second.path, disjoint, log), second, empty);
  } else {
    io::SummaryStatistics summary(second);
    log.note("{}: {}", summary.name(), summary.describe_columns());
    summary.read([&] { return std::make_unique<Matcher>(empty); });
  }
  std::vector<std::uint32_t> circle = circle_of(study);
  log.note("{}: {} of its {} variants are among the scan's {}", second.path.string(), circle.size(), study.n_rows,
           index.size());
  if (study.n_repeats > 0) log.note("{} rows repeat a variant; its largest p counts", study.n_repeats);
  refuse_unfit(study, circle.size(), second.path.string());
  if (run) {
    run->compare_genotypes(index, circle);
    found.overlap = run->overlap();
  }

  const Comparison comparison(index, study, std::move(circle), found.overlap, options_.alpha);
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
