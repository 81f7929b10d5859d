#include "engine/model/kinship_check.h"

#include "stats/kinship/components.h"
#include "stats/kinship/hardy_weinberg.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

constexpr const char* kHowToCheck =
    "a job that has less of the genome, or a pipe, can name its files with --kinship-from.";

}  // namespace

KinshipCheck::KinshipCheck(const KinshipSources& sources, Index n_samples)
    : sources_(sources),
      panel_(sources.panel({stats::kCheckPanelVariants, n_samples <= stats::kLargestForAllPairsCheck
                                                            ? stats::Panel::Form::dosages
                                                            : stats::Panel::Form::hard_calls})),
      reach_(reach_of(panel_)) {
  if (!finds_pairs()) return;
  close_ = !has_all_pairs() ? stats::ClosePairs{stats::sampled_pairs(panel_)} : stats::close_pairs(panel_, 2);
}

double KinshipCheck::tolerated_excess() const {
  return reach_ == stats::Reach::genome && !sources_.only_warn ? stats::tolerated_excess(panel_) : 0;
}

// In a pedigree or a cross, the leading components are its families, and the mixed model suits those better.
bool KinshipCheck::tells_ancestry() const {
  constexpr double kMostRelativesEach = 8;

  return reach_ == stats::Reach::genome && !sources_.only_warn && relatives_of_each() <= kMostRelativesEach;
}

Matrix KinshipCheck::ancestry(const Matrix& basis) const {
  std::vector<stats::RelatedPair> pairs;
  for (const stats::ClosePair& pair : close_.pairs) pairs.push_back({pair.first, pair.second, 2 * pair.kinship});
  const Matrix components = stats::ancestry_components(panel_, basis, pairs);
  // Many components among many relatives are the branches of a pedigree.
  const bool are_families = components.cols() > stats::kUsualAncestries && std::ssize(pairs) > panel_.n_samples();
  return components.leftCols(are_families ? 0 : components.cols());
}

double KinshipCheck::relatives_of_each() const {
  const Index n_counted =
      has_all_pairs() ? panel_.n_samples() / 2 : stats::kProbes;  // a pair is two samples' relatives
  return static_cast<double>(close_.pairs.size()) / static_cast<double>(n_counted);
}

bool KinshipCheck::finds_pairs() const { return reach_ != stats::Reach::region && panel_.size() >= 200; }

std::optional<stats::Inflation> KinshipCheck::inflation_by(const std::vector<stats::ClosePair>& pairs,
                                                           const stats::Traits& traits) const {
  if (has_all_pairs()) return stats::predicted_inflation(traits, pairs);
  const stats::Inflation at_most{"a wholly heritable trait", 1 + stats::mean_squared_relatedness(pairs)};
  return at_most.factor > stats::kToleratedInflation && !sources_.only_warn ? std::optional(at_most) : std::nullopt;
}

std::optional<stats::Inflation> KinshipCheck::seen(const stats::Traits& traits,
                                                   const stats::Covariance& covariance) const {
  if (reach_ < stats::Reach::one_chromosome) return std::nullopt;
  // Jobs of one chromosome each must all choose the same model, so a false alarm has to be rare in the whole run.
  return stats::seen_inflation(traits, panel_, stats::kFalseAlarms / (reach_ == stats::Reach::genome ? 1 : 50),
                               covariance);
}

std::string KinshipCheck::pairs_sentence() const {
  if (!finds_pairs()) return "";
  const auto n_duplicates = std::ranges::count(close_.pairs, 0, &stats::ClosePair::degree);
  const std::string duplicates =
      n_duplicates > 0
          ? fmt::format(" Among them, duplicates or identical twins: {}; composcan kinship names them.", n_duplicates)
          : "";
  if (has_all_pairs())
    return fmt::format(" Close pairs (kinship above {:.2f}): {}.{}", close_.cut, close_.pairs.size(), duplicates);
  return fmt::format(" First-degree relatives of {} samples at random: {}.{}", stats::kProbes, close_.pairs.size(),
                     duplicates);
}

io::KinshipRecord KinshipCheck::choose_model(const stats::Traits& traits) const {
  io::KinshipRecord record{.close_pairs = !has_all_pairs() ? 0 : close_.pairs.size()};
  std::string finding;
  if (sources_.mode == Kinship::always) {
    finding = "it was asked for";
  } else if (const auto inflation = seen(traits)) {
    finding =
        fmt::format("relatives or structure inflate the mean statistic of {} {:.2f}-fold in a check of {} variants",
                    inflation->test, inflation->factor, panel_.size());
  } else if (const auto predicted = inflation_by(close_.pairs, traits)) {
    finding = fmt::format("close relatives would inflate the mean statistic of {} {:.2f}-fold", predicted->test,
                          predicted->factor);
  }
  record.mixed = !finding.empty() && !sources_.only_warn;
  record.unchecked = reach_ != stats::Reach::genome && !record.mixed && !sources_.only_warn;
  if (record.mixed) {
    record.summary = fmt::format("A mixed model was used, because {}.", finding);
  } else if (!finding.empty()) {
    record.summary = fmt::format(
        "These p-values are too small. The published method has no mixed model (use --method exact), but {}.", finding);
  } else if (reach_ >= stats::Reach::one_chromosome) {
    record.summary =
        fmt::format("No mixed model was needed: a check of {} variants found no inflation by relatives or structure.",
                    panel_.size());
  } else {
    record.summary = fmt::format(
        "The samples were taken to be unrelated. The whole check needs 1,000 common variants along a chromosome or "
        "more; {}",
        kHowToCheck);
  }
  record.summary += pairs_sentence();
  return record;
}

io::KinshipRecord KinshipCheck::verify(const KinshipModel& model, const stats::Traits& traits,
                                       const std::function<const stats::Traits&()>& with_ancestry) const {
  const std::string file = sources_.file.string();
  constexpr const char* kRemedy = "or leave out --kinship, so that kinship comes from the genotypes.";
  // Where most samples are close kin, as in a cross, a centred matrix rightly has them at about 0.
  const Index n = panel_.n_samples();
  const bool is_one_family = 5 * relatives_of_each() > static_cast<double>(n);
  const std::vector<stats::ClosePair> lacking =
      is_one_family ? std::vector<stats::ClosePair>() : model.lacking(close_.pairs);
  if (const auto inflation = inflation_by(lacking, traits)) {
    throw Error(
        "{}: it lacks {} of the {} close pairs that were found in the genotypes, which would inflate the mean "
        "statistic "
        "of {} {:.2f}-fold. Check that it has all pairs and that its IDs are in the right order, {}",
        file, lacking.size(), close_.pairs.size(), inflation->test, inflation->factor, kRemedy);
  }
  const auto left_in = [&](const stats::Traits& own) -> std::optional<stats::Inflation> {
    if (!seen(own)) return std::nullopt;  // which saves a decomposition
    return seen(own, *model.covariances("", own.basis())(0));
  };
  io::KinshipRecord record{.mixed = true, .unchecked = reach_ != stats::Reach::genome};
  // One chromosome's components would differ from job to job. A matrix that is cut into families has lost its ancestry.
  const bool was_cut = !record.unchecked && model.has_families();
  std::optional<stats::Inflation> left = was_cut ? std::nullopt : left_in(traits);
  record.adds_ancestry = was_cut || (left && !record.unchecked);
  if (record.adds_ancestry) left = left_in(with_ancestry());
  // True polygenic effects add up to n / M, for the M = 60,000 independent variants of a human genome.
  if (left && left->factor > 1.1 + static_cast<double>(n) / 60'000) {
    throw Error(
        "{}: with this matrix, relatives or structure still inflate the mean statistic of {} {:.2f}-fold in a check of "
        "{} variants. Check that it is of these genotypes and that its IDs are in the right order, {}",
        file, left->test, left->factor, panel_.size(), kRemedy);
  }
  record.summary =
      finds_pairs()
          ? fmt::format("The kinship file was checked against {} variants.{}", panel_.size(), pairs_sentence())
          : fmt::format("A kinship file's check needs common variants along a chromosome or more; {}", kHowToCheck);
  if (!lacking.empty())
    record.summary += fmt::format(" The file lacks {} close pairs, which inflate no statistic.", lacking.size());
  return record;
}

}  // namespace composcan::engine
