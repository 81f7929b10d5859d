#include "engine/meta/row_pooling.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "io/bytes.h"
#include "io/text.h"
#include "stats/scan/variant_test.h"

namespace composcan::engine {
namespace {

// A billion slopes and errors are read, and nearly all look like -0.0123457. Their digits are converted eight at once.
// NaN for any other spelling. The cell must end at least eight bytes into its line.
double parse_fraction(std::string_view cell) {
  static constexpr std::array kScales{1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8};
  constexpr std::uint64_t kEach = 0x0101010101010101;
  const std::size_t sign = cell.starts_with('-') ? 1 : 0;
  const std::size_t n_digits = cell.size() - sign - 2;
  if (n_digits - 1 >= 8 || cell[sign] != '0' || cell[sign + 1] != '.') return std::nan("");
  std::uint64_t digits = (io::load<std::uint64_t>(cell.end() - 8) ^ '0' * kEach) & ~std::uint64_t{0}
                                                                                       << 8 * (8 - n_digits);
  if (((digits | (digits + 6 * kEach)) & 0xf0 * kEach) != 0) return std::nan("");
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  const auto whole = static_cast<std::int32_t>(digits * 10000 + (digits >> 32));
  return (1 - 2 * static_cast<int>(sign)) * whole * kScales[n_digits];
}

}  // namespace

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
  const io::RowFields& fields = rows_[study].fields;
  if (const double fraction = parse_fraction(fields[own_column]); !std::isnan(fraction)) return fraction;
  const std::optional<double> value = io::parse_exactly<double>(fields[own_column]);
  if (!value && fields[own_column] != "NA") studies_[study]->fail_on_row({fields.front().begin(), fields.back().end()});
  return value.value_or(std::nan(""));
}

// R and pandas write a p below 1e-308 as 0.
double RowPooling::log_p(std::size_t study, std::size_t column) const {
  const std::size_t own = columns_.sources[column][study];
  const double value = own == MetaColumns::kAbsent ? std::nan("") : io::parse_log_probability(rows_[study].fields[own]);
  return std::isinf(value) ? std::log(std::numeric_limits<double>::min()) : value;
}

inline double RowPooling::slope(std::size_t study, const MetaColumns::Trait& trait) const {
  return (rows_[study].flipped ? -1 : 1) * number(study, columns_.sources[trait.slope][study]);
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
  const io::RowFields& first = rows_[present_[0]].fields;
  out.written({first[io::kChromosome].begin(), first[io::kOtherAllele].end()});
  out.number(frequency / n).number<12>(n).number(info / n).written(first[io::kVariantId]);
}

stats::PooledEffect RowPooling::pool(const MetaColumns::Trait& trait, double* profile_score) {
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
  if (log_p < stats::kLogNotableP) log_p = std::max(log_p, guarded_log_p(trait));
  return pooled;
}

// Each study's own p-value allows for its small sample and its zeros, which slope / se does not.
double RowPooling::guarded_log_p(const MetaColumns::Trait& trait) const {
  stats::PooledScore pooled;
  for (const std::size_t s : present_) {
    const double se = number(s, columns_.sources[trait.se][s]);
    const double t = slope(s, trait) / se;
    if (!std::isfinite(t)) continue;
    const double own = log_p(s, trait.p);
    pooled.add(std::isnan(own) ? t : std::copysign(stats::normal_score(own - std::numbers::ln2), t), 1 / se);
  }
  return stats::log_two_sided_normal_tail(pooled.z());
}

// A p of 1, which a test gives when it cannot tell, must not outweigh the other studies.
double RowPooling::pooled_log_p(std::size_t column) const {
  constexpr double kLogLargestP = -1e-4;
  stats::PooledScore pooled;
  for (const std::size_t s : present_) {
    if (const double own = log_p(s, column); !std::isnan(own))
      pooled.add(stats::normal_score(std::min(own, kLogLargestP)), std::sqrt(sizes_[s]));
  }
  return stats::log_normal_tail(pooled.z());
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
  return present_.size() > 1 && profile_ ? profile_->log_p(scores_) : pooled_log_p(columns_.profile_p);
}

void RowPooling::write(const std::vector<MatchedRow>& rows, io::RowWriter& out) {
  rows_ = rows;
  present_.clear();
  for (std::size_t s = 0; s < rows.size(); ++s) {
    if (rows[s].present()) present_.push_back(s);
  }
  write_variant(out);
  pool_unsigned();

  const MetaColumns::Trait* best = nullptr;
  stats::PooledEffect of_best;
  stats::CauchyCombination lineages;
  scores_.setZero(std::ssize(columns_.lineages));
  for (const MetaColumns::Trait& trait : columns_.lineages) {
    const stats::PooledEffect pooled = pool(trait, &scores_[&trait - columns_.lineages.data()]);
    if (std::isnan(values_[trait.p])) continue;
    lineages.add(values_[trait.p]);
    // Of a lineage and its mirror image, the first is named, as in a scan.
    if (best != nullptr && values_[trait.p] > 1.0001 * values_[best->p]) continue;
    best = &trait;
    of_best = pooled;
  }
  values_[columns_.lineage_p] = lineages.log_p();
  if (columns_.profile_p != MetaColumns::kAbsent) values_[columns_.profile_p] = profile_log_p();
  std::vector<stats::PooledEffect> spreads;
  for (const MetaColumns::Trait& trait : columns_.spreads) spreads.push_back(pool(trait, nullptr));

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
  out.integer(std::ssize(present_)).written(direction).probability(of_best.heterogeneity_log_p());
  for (const stats::PooledEffect& spread : spreads) out.probability(spread.heterogeneity_log_p());
  out.end_row();
}

}  // namespace composcan::engine
