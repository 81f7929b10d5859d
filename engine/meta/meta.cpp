#include "engine/meta/meta.h"

#include <algorithm>

#include <malloc.h>

#include "engine/meta/overlap_check.h"
#include "engine/meta/row_pooling.h"
#include "engine/meta/study_checks.h"
#include "io/compressed_output.h"
#include "io/results/correlations_file.h"
#include "io/text.h"
#include "stats/quantiles.h"
#include "support/error.h"
#include "support/progress.h"

namespace composcan::engine {
namespace {

// From each study's first row, so that a run and its merged file give the same.
std::vector<double> sample_sizes(const Studies& studies, const Stretch& first) {
  std::vector<double> sizes;
  io::Row row;
  for (std::size_t s = 0; s < studies.size(); ++s) {
    if (first[s].empty())
      throw Error("{}: none of its variants has a position, so none can be matched.", studies[s]->name());
    studies[s]->parse(first[s][0].text, row);
    if (!(sizes.emplace_back(row.number(io::kCalled)) > 2)) studies[s]->fail_on_row(first[s][0].text);
  }
  return sizes;
}

// Whole rows that agree to the last digit are the same people's.
void refuse_copies(const Studies& studies, const Stretch& first) {
  for (std::size_t s = 0; s < studies.size(); ++s) {
    for (std::size_t earlier = 0; earlier < s; ++earlier) {
      if (first[s][0].text != first[earlier][0].text) continue;
      throw Error("{} and {} hold the same results. A meta-analysis needs different people: give each study once.",
                  studies[earlier]->name(), studies[s]->name());
    }
  }
}

void report_matches(const Studies& studies, const std::vector<MatchCounts>& counts, Log& log) {
  for (std::size_t s = 0; s < studies.size(); ++s) {
    const MatchCounts& own = counts[s];
    std::string text = fmt::format("{} of its {} variants are in another study", own.shared, own.rows);
    for (const auto& [count, what] :
         {std::pair(own.flipped, "have their alleles the other way round"),
          std::pair(own.other_strand, "are on the other strand"),
          std::pair(own.doubtful, "are left out, as A/T or C/G whose strand cannot be told"),
          std::pair(own.repeated, "are left out, as they repeat a variant")}) {
      if (count > 0) text += fmt::format("; {} {}", count, what);
    }
    log.note("{}: {}", studies[s]->name(), text);
  }
}

}  // namespace

void meta_analyse(const MetaOptions& options, Log& log) {
  if (options.studies.size() < 2)
    throw Error("A meta-analysis needs at least two studies. Name each one's directory or merged file.");
  // Blocks of rows come and go by the gigabyte. Given back to the system, each would be cleared anew.
  mallopt(M_TOP_PAD, 64 << 20);
  const Studies studies = open_studies(options.studies, options.reading, log);
  const MetaColumns columns(studies, log);
  io::CompressedOutput out(options.out);
  io::RowWriter header;
  header.row(columns.header());
  out.write(out.encode(std::string(header.view())));

  std::optional<ProfileTests> profiles;
  std::vector<MatchCounts> counts(studies.size());
  OverlapCheck overlap(studies, columns);
  stats::PValueCounts p_values;
  Progress progress("meta-analysis");
  const auto start = [&](const Stretch& first) {
    profiles.emplace(studies, columns, sample_sizes(studies, first), log);
    refuse_copies(studies, first);
  };
  read_aligned(studies, start, [&](const Stretch& stretch) -> InOrder {
    RowPooling pooling(studies, columns, *profiles);
    thread_local io::RowWriter rows;
    rows.clear();
    std::vector<double> own_p;
    std::vector<OverlapCheck::Variant> gathered;
    std::vector<MatchCounts> own = match_variants(studies, stretch, [&](const std::vector<MatchedRow>& matched) {
      own_p.push_back(std::exp(pooling.write(matched, rows)));
      overlap.gather(matched, gathered);
    });
    progress.advance(own_p.size(), std::nan(""));
    return [&, own = std::move(own), own_p = std::move(own_p), gathered = std::move(gathered),
            bytes = out.encode(std::string(rows.view()))]() mutable {
      out.write(bytes);
      for (std::size_t s = 0; s < own.size(); ++s) counts[s] += own[s];
      for (const double p : own_p) {
        if (!std::isnan(p)) p_values.add(p);
      }
      overlap.add(std::move(gathered));
    };
  });
  refuse_other_builds(studies, counts);
  report_matches(studies, counts, log);
  overlap.refuse_shared_people();
  log.note("p_value: lambda = {:.3f}", p_values.genomic_lambda());
  out.commit(io::CompressedOutput::Index::table);
  io::write_correlations(options.out, {}, {}, {});
}

}  // namespace composcan::engine
