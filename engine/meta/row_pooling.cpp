#include "engine/meta/row_pooling.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "io/text.h"
#include "stats/scan/variant_test.h"

namespace composcan::engine {

ProfileTests::ProfileTests(const std::vector<std::unique_ptr<io::Results>>& studies, const MetaColumns& columns,
                           const std::vector<double>& sample_sizes, Log& log) {
  for (std::size_t s = 0; s < studies.size(); ++s) {
    studies_.push_back({sample_sizes[s], {}});
    const std::vector<double> own = studies[s]->correlations();
    std::vector<Index> lineages;  // the study's, in its order
    for (std::size_t c = 0; c < studies[s]->columns().size(); ++c) {
      const auto trait = std::ranges::find(columns.lineages, c,
                                           [&](const MetaColumns::Trait& t) { return columns.sources[t.slope][s]; });
      if (trait != columns.lineages.end()) lineages.push_back(trait - columns.lineages.begin());
    }
    if (own.size() != lineages.size() * lineages.size()) {
      log.note(
          "{0}: without {0}.correlations from composcan merge, the profile test is pooled without signs, which has "
          "less power",
          studies[s]->name());
      continue;
    }
    Matrix& correlations =
        studies_.back().correlations.setZero(std::ssize(columns.lineages), std::ssize(columns.lineages));
    correlations(lineages, lineages) = Eigen::Map<const Matrix>(own.data(), std::ssize(lineages), std::ssize(lineages));
  }
}

std::shared_ptr<const stats::PooledProfile> ProfileTests::of(const std::vector<bool>& present) const {
  constexpr std::size_t kMostKept = 1024;
  std::vector<const stats::PooledProfile::Study*> studies;
  for (std::size_t s = 0; s < present.size(); ++s) {
    if (!present[s]) continue;
    if (studies_[s].correlations.size() == 0) return nullptr;
    studies.push_back(&studies_[s]);
  }
  const std::scoped_lock lock(mutex_);
  if (known_.size() > kMostKept) known_.clear();
  std::shared_ptr<const stats::PooledProfile>& test = known_[present];
  if (!test) test = std::make_shared<stats::PooledProfile>(studies);
  return test;
}

inline double RowPooling::number(std::size_t study, std::size_t own_column) const {
  if (own_column == MetaColumns::kAbsent) return std::nan("");
  const io::Row& row = rows_[study].row;
  const double value = row.quick_number(own_column);
  if (std::isnan(value) && !row.is_missing(own_column) && !io::parse_exactly<double>(row.cell(own_column)))
    studies_[study]->fail_on_row(row.line());
  return value;
}

// R and pandas write a p below 1e-308 as 0.
double RowPooling::log_p(std::size_t study, std::size_t column) const {
  const std::size_t own = columns_.sources[column][study];
  const double value = own == MetaColumns::kAbsent ? std::nan("") : rows_[study].row.log_p(own);
  return std::isinf(value) ? std::log(std::numeric_limits<double>::min()) : value;
}

inline double RowPooling::slope(std::size_t study, const MetaColumns::Trait& trait) const {
  return (rows_[study].flipped ? -1 : 1) * number(study, columns_.sources[trait.slope][study]);
}

double RowPooling::inflation(std::size_t study, const std::vector<std::size_t>& own_columns) const {
  const double value = number(study, own_columns[study]);
  return value > 0 ? value : 1;
}

std::span<const stats::StudySlope> RowPooling::slopes(const MetaColumns::Trait& trait, bool with_p) {
  const bool is_lineage = columns_.columns[trait.slope].is_lineage_effect();
  slopes_.clear();
  for (const std::size_t s : present_) {
    stats::StudySlope own{slope(s, trait), number(s, columns_.sources[trait.se][s]), sizes_[s]};
    if (std::isnan(own.effect) || !(own.se > 0)) continue;
    if (is_lineage) own.inflation = inflation(s, columns_.lineage_inflation);
    if (with_p) own.log_p = log_p(s, trait.p);
    slopes_.push_back(own);
  }
  return slopes_;
}

void RowPooling::write_variant(io::RowWriter& out) {
  double n = 0;
  double frequency = 0;
  double info = 0;
  sizes_.resize(rows_.size());
  for (const std::size_t s : present_) {
    n += sizes_[s] = number(s, io::kCalled);
    frequency += sizes_[s] * (rows_[s].flipped ? 1 - number(s, io::kFrequency) : number(s, io::kFrequency));
    info += sizes_[s] * number(s, io::kInfo);
  }
  const io::Row& first = rows_[present_[0]].row;
  out.written(first.cells(io::kChromosome, io::kOtherAllele));
  out.number(frequency / n).number<12>(n).number(info / n).written(first.cell(io::kVariantId));
}

void RowPooling::pool(const MetaColumns::Trait& trait, double* profile_score) {
  // The normal distribution, from a table.
  static const stats::StudentTail kNormal(1e9);
  stats::PooledEffect pooled;
  for (const std::size_t s : present_) {
    const double effect = slope(s, trait);
    const double se = number(s, columns_.sources[trait.se][s]);
    if (std::isnan(effect) || !(se > 0)) continue;
    pooled.add(effect, se);
    if (profile_score != nullptr) *profile_score += stats::PooledProfile::term(effect / se, profiles_.sample_size(s));
  }
  values_[trait.slope] = pooled.effect();
  values_[trait.se] = pooled.se();
  const double z = values_[trait.slope] / values_[trait.se];
  double& log_p = values_[trait.p] = std::isnan(z)     ? z
                                     : std::abs(z) < 8 ? kNormal.log_p(z)
                                                       : stats::log_two_sided_normal_tail(z);
  if (log_p < stats::kLogNotableP) log_p = std::max(log_p, stats::guarded_pooled_log_p(slopes(trait, true)));
}

// The studies' own p-values are slow to read, and matter only where the result is small.
double RowPooling::heterogeneity_log_p(const MetaColumns::Trait& trait) {
  const double quick = stats::heterogeneity_log_p(slopes(trait, false));
  return quick < std::log(0.05) ? stats::heterogeneity_log_p(slopes(trait, true)) : quick;
}

// A p of 1, which a test gives when it cannot tell, must not outweigh the other studies.
double RowPooling::pooled_log_p(std::size_t column) const {
  constexpr double kLogLargestP = -1e-4;
  stats::PooledScore pooled;
  for (const std::size_t s : present_) {
    if (const double own = log_p(s, column); !std::isnan(own))
      pooled.add(stats::normal_score(std::min(own, kLogLargestP)), std::sqrt(sizes_[s]));
  }
  const double plain = stats::log_normal_tail(pooled.z());
  if (!(plain < stats::kLogNotableP)) return plain;

  // A study's p-value is unguarded above 0.01, and small shifts from unequal spread add up. A statistic with k degrees
  // of freedom shifts by sqrt(k / 2) for each unit of its inflation, which may be twice the profile's. The Cauchy
  // combination heeds only small p-values, and so is valid whatever the shift.
  constexpr double kLargestShift = 10;
  stats::PooledScore excess;
  stats::CauchyCombination of_smallest;
  for (const std::size_t s : present_) {
    if (std::isnan(log_p(s, column))) continue;
    excess.add(inflation(s, columns_.profile_inflation) - 1, std::sqrt(sizes_[s]));
    of_smallest.add(log_p(s, column), sizes_[s]);
  }
  const double shifted = stats::log_normal_tail(pooled.z() - kLargestShift * std::abs(excess.z()));
  return std::max(plain, std::min(shifted, of_smallest.log_p()));
}

void RowPooling::pool_unsigned() {
  for (const std::size_t column : columns_.unsigned_p) values_[column] = pooled_log_p(column);
  for (const std::size_t column : columns_.z_scores) {
    stats::PooledScore pooled;
    for (const std::size_t s : present_) {
      if (const double z = number(s, columns_.sources[column][s]); !std::isnan(z)) pooled.add(z, std::sqrt(sizes_[s]));
    }
    values_[column] = pooled.z();
  }
  for (const std::size_t column : columns_.shares) {
    stats::PooledEffect pooled;
    for (const std::size_t s : present_) {
      if (const double share = number(s, columns_.sources[column][s]); !std::isnan(share))
        pooled.add(share, 1 / std::sqrt(sizes_[s]));
    }
    values_[column] = pooled.effect();
  }
}

double RowPooling::profile_log_p() {
  if (present_.size() > 1 && present_ != profile_studies_) {
    std::vector<bool> present(rows_.size());
    for (const std::size_t s : profile_studies_ = present_) present[s] = true;
    profile_ = profiles_.of(present);
  }
  if (present_.size() < 2 || !profile_) return pooled_log_p(columns_.profile_p);
  double n = 0;
  double inflated = 0;
  for (const std::size_t s : present_) {
    n += profiles_.sample_size(s);
    inflated += profiles_.sample_size(s) * inflation(s, columns_.profile_inflation);
  }
  const double plain = profile_->log_p(scores_, inflated / n);
  if (!(plain < stats::kLogNotableP)) return plain;
  // A study's heavy tail enters a sum as its kurtosis does, by the square of its share.
  double excess = 0;
  for (const std::size_t s : present_) excess += std::pow(profiles_.sample_size(s) / n, 2) * profile_excess(s);
  return plain / (1 + excess);
}

// By what share the study's log p would be larger without its guard against zeros and outliers.
double RowPooling::profile_excess(std::size_t study) const {
  const double guarded = log_p(study, columns_.profile_p);
  if (!(guarded < std::log(0.1))) return 0;
  Vector scores(columns_.lineages.size());
  for (Index k = 0; const MetaColumns::Trait& trait : columns_.lineages) {
    const double t = slope(study, trait) / number(study, columns_.sources[trait.se][study]);
    scores[k++] = std::isfinite(t) ? stats::PooledProfile::term(t, profiles_.sample_size(study)) : 0;
  }
  std::vector<bool> alone(rows_.size());
  alone[study] = true;
  return std::max(profiles_.of(alone)->log_p(scores, inflation(study, columns_.profile_inflation)) / guarded - 1, 0.0);
}

double RowPooling::write(const std::vector<MatchedRow>& rows, io::RowWriter& out) {
  rows_ = rows;
  present_.clear();
  for (std::size_t s = 0; s < rows.size(); ++s) {
    if (rows[s].present()) present_.push_back(s);
  }
  write_variant(out);
  pool_unsigned();

  const MetaColumns::Trait* best = nullptr;
  stats::CauchyCombination lineages;
  scores_.setZero(std::ssize(columns_.lineages));
  for (const MetaColumns::Trait& trait : columns_.lineages) {
    pool(trait, &scores_[&trait - columns_.lineages.data()]);
    if (std::isnan(values_[trait.p])) continue;
    lineages.add(values_[trait.p]);
    // Of a lineage and its mirror image, the first is named, as in a scan.
    if (best == nullptr || values_[trait.p] <= 1.0001 * values_[best->p]) best = &trait;
  }
  values_[columns_.lineage_p] = lineages.log_p();
  if (columns_.profile_p != MetaColumns::kAbsent) values_[columns_.profile_p] = profile_log_p();
  for (const MetaColumns::Trait& trait : columns_.other_slopes) pool(trait, nullptr);

  stats::CauchyCombination all;
  for (const MetaColumns::Part part : columns_.parts) {
    if (!std::isnan(values_[part.column])) all.add(values_[part.column], part.weight);
  }
  out.probability(all.log_p()).number(-all.log_p() / std::numbers::ln10);
  for (std::size_t c = 0; c < values_.size(); ++c) {
    if (c == columns_.lineage) {
      out.text(best != nullptr ? columns_.columns[best->slope].trait : "NA");
    } else if (columns_.columns[c].kind == ColumnKind::p_value) {
      out.probability(values_[c]);
    } else {
      out.number(values_[c]);
    }
  }
  std::string direction(rows.size(), '?');
  for (const std::size_t s : present_) {
    if (const double own = best != nullptr ? slope(s, *best) : std::nan(""); !std::isnan(own))
      direction[s] = own < 0 ? '-' : '+';
  }
  out.integer(std::ssize(present_))
      .written(direction)
      .probability(best != nullptr ? heterogeneity_log_p(*best) : std::nan(""));
  for (const MetaColumns::Trait& trait : columns_.other_slopes) out.probability(heterogeneity_log_p(trait));
  out.end_row();
  return all.log_p();
}

}  // namespace composcan::engine
