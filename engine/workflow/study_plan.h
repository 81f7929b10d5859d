#pragma once

#include "engine/report/report.h"
#include "engine/workflow/study_record.h"

namespace composcan::engine {

// A study from composition to report. In a genotype file's name, {chr} stands for each chromosome.
class StudyPlan {
 public:
  StudyPlan(ScanOptions scan, ReportOptions report, const std::filesystem::path& page, StudyKeys keys, Log& log);

  // Those that the study names, or else all that its files hold.
  [[nodiscard]] std::vector<std::string> chromosomes() const;
  [[nodiscard]] const std::filesystem::path& page() const { return page_; }

  // The whole study on this node, carrying on from whatever is finished.
  void run(Log& log) const;

  // A cluster's steps: one job that decides on kinship, one for each chromosome, and one after them all.
  void prepare(Log& log) const;
  std::vector<std::string> scan_chromosome(const std::string& chromosome, Log& log) const;
  void finish(Log& log) const;

 private:
  // Those of `expect`, else those of `chr` or `range`, else all autosomes where files have {chr}, else none.
  [[nodiscard]] std::vector<std::string> named_chromosomes() const;
  void take_recorded_values(Log& log);
  void check_later_columns() const;
  [[nodiscard]] std::filesystem::path own_cache() const;
  // With the scan of survival, if the study has a clinical table and its genotypes can be read again.
  [[nodiscard]] ScanOptions with_all_files() const;
  void remove_other_jobs(const std::filesystem::path& out, const std::vector<std::string>& jobs) const;
  // Throws unless every part is finished, with the present settings and inputs.
  [[nodiscard]] ReportOptions finished_parts(Log& log) const;
  [[nodiscard]] bool has_file_per_chromosome() const;
  [[nodiscard]] std::vector<io::GenotypeSource> sources_for(const std::vector<std::string>& chromosomes) const;

  ScanOptions scan_;
  ScanSettings survival_;
  ReportOptions report_;
  std::filesystem::path page_;
  StudyKeys keys_;
};

}  // namespace composcan::engine
