#pragma once

#include <map>
#include <mutex>

#include "engine/meta/allele_matching.h"
#include "engine/meta/meta_columns.h"
#include "io/tables/text_output.h"
#include "stats/meta/pooled_profile.h"
#include "stats/meta/pooling.h"
#include "stats/meta/small_studies.h"

namespace composcan::engine {

// The profile test for each set of studies that has a variant. Any thread may use it.
class ProfileTests {
 public:
  ProfileTests(const std::vector<std::unique_ptr<io::Results>>& studies, const MetaColumns& columns,
               const std::vector<double>& sample_sizes, Log& log);

  [[nodiscard]] double sample_size(std::size_t study) const { return studies_[study].n; }
  // Null if the correlations of one of those studies are not known.
  [[nodiscard]] std::shared_ptr<const stats::PooledProfile> of(const std::vector<bool>& present) const;

 private:
  std::vector<stats::PooledProfile::Study> studies_;
  mutable std::mutex mutex_;
  mutable std::map<std::vector<bool>, std::shared_ptr<const stats::PooledProfile>> known_;
};

// Makes a variant's row from the studies' rows. It belongs to one thread.
class RowPooling {
 public:
  RowPooling(const std::vector<std::unique_ptr<io::Results>>& studies, const MetaColumns& columns,
             const ProfileTests& profiles)
      : studies_(studies), columns_(columns), profiles_(profiles), values_(columns.columns.size()) {}

  // Returns the log of its p_value.
  double write(const std::vector<MatchedRow>& rows, io::RowWriter& out);

 private:
  // Both are NaN for NA, and for a column that the study lacks. A slope or frequency is not yet aligned.
  [[nodiscard]] double number(std::size_t study, std::size_t own_column) const;
  [[nodiscard]] double log_p(std::size_t study, std::size_t column) const;
  [[nodiscard]] double slope(std::size_t study, const MetaColumns::Trait& trait) const;
  // 1 where the study does not give it.
  [[nodiscard]] double inflation(std::size_t study, const std::vector<std::size_t>& own_columns) const;
  // Of the studies that have the trait. They last until the next call.
  [[nodiscard]] std::span<const stats::StudySlope> slopes(const MetaColumns::Trait& trait, bool with_p);

  void write_variant(io::RowWriter& out);
  void pool(const MetaColumns::Trait& trait, double* profile_score);
  [[nodiscard]] double heterogeneity_log_p(const MetaColumns::Trait& trait);
  [[nodiscard]] double pooled_log_p(std::size_t column) const;
  void pool_unsigned();
  [[nodiscard]] double profile_log_p();
  [[nodiscard]] double profile_excess(std::size_t study) const;

  const std::vector<std::unique_ptr<io::Results>>& studies_;
  const MetaColumns& columns_;
  const ProfileTests& profiles_;
  std::span<const MatchedRow> rows_;
  std::vector<std::size_t> present_;
  std::vector<double> sizes_;  // of each study at this variant
  std::vector<double> values_;
  std::vector<stats::StudySlope> slopes_;
  Vector scores_;
  std::vector<std::size_t> profile_studies_;
  std::shared_ptr<const stats::PooledProfile> profile_;
};

}  // namespace composcan::engine
