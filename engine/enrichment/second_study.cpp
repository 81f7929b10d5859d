#include "engine/enrichment/second_study.h"

#include <algorithm>

#include "support/error.h"

namespace composcan::engine {
namespace {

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
  const auto add = [&](Matcher& matcher, const io::Row& own) {
    const bool by_id = !source.id_column.empty();
    const io::Variant variant = own.variant();
    const io::SummaryRow row{variant.id,
                             by_id ? "" : variant.chromosome,
                             variant.position,
                             variant.other_allele,
                             variant.effect_allele,
                             by_id,
                             own.p(p)};
    if (!std::isnan(row.p)) matcher.add(row, own.p(adjusted_p));
  };
  results.collect({io::row_collector(empty, add, [](Matcher& matcher) { matcher.finish()(); })});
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

}  // namespace

SecondStudy read_second_study(const io::SummarySource& source, const std::optional<SecondScan>& run,
                              const VariantIndex& index, double alpha, Log& log) {
  SecondStudy study{std::vector<float>(index.size()), std::vector<std::uint8_t>(index.size(), SecondStudy::kAbsent),
                    std::vector<Fit>(index.size(), Fit::none)};
  const Matcher empty(index, alpha, study);
  if (run) {
    read_run(*run, source, empty);
  } else {
    io::SummaryStatistics summary(source);
    log.note("{}: {}", summary.name(), summary.describe_columns());
    summary.read([&] { return std::make_unique<Matcher>(empty); });
  }
  for (std::uint32_t variant = 0; variant < study.states.size(); ++variant) {
    if (study.states[variant] != SecondStudy::kAbsent) study.shared.push_back(variant);
  }
  log.note("{}: {} of its {} variants are among the scan's {}", source.path.string(), study.shared.size(), study.n_rows,
           index.size());
  if (study.n_repeats > 0) log.note("{} rows repeat a variant; its largest p counts", study.n_repeats);
  refuse_unfit(study, study.shared.size(), source.path.string());
  return study;
}

}  // namespace composcan::engine
