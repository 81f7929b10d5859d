#include "engine/meta/meta.h"

#include <algorithm>

#include <malloc.h>

#include "engine/meta/row_pooling.h"
#include "io/compressed_output.h"
#include "io/results/correlations_file.h"
#include "io/text.h"
#include "support/error.h"
#include "support/progress.h"

namespace composcan::engine {
namespace {

using Studies = std::vector<std::unique_ptr<io::Results>>;

// From each study's first row, so that a run and its merged file give the same.
std::vector<double> sample_sizes(const Studies& studies, const Stretch& first) {
  std::vector<double> sizes;
  io::RowFields fields;
  for (std::size_t s = 0; s < studies.size(); ++s) {
    if (first[s].empty())
      throw Error("{}: none of its variants has a position, so none can be matched.", studies[s]->name());
    io::split(first[s][0].text, '\t', fields);
    if (fields.size() <= io::kCalled ||
        !(sizes.emplace_back(io::parse_exactly<double>(fields[io::kCalled]).value_or(0)) > 2))
      studies[s]->fail_on_row(first[s][0].text);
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
  const std::uint64_t fewest = std::ranges::min(counts, {}, &MatchCounts::rows).rows;
  for (std::size_t s = 0; s < studies.size(); ++s) {
    const MatchCounts& own = counts[s];
    // Across genome builds, well under 1% of positions agree by chance.
    if (20 * own.shared < fewest) {
      throw Error(
          "{}: only {} of its {} variants are in another study. It may be on another genome build: lift its genotypes "
          "over, and scan again.",
          studies[s]->name(), own.shared, own.rows);
    }
    std::string text = fmt::format("{} of its {} variants are in another study", own.shared, own.rows);
    for (const auto& [count, what] :
         {std::pair(own.flipped, "have their alleles the other way round"),
          std::pair(own.other_strand, "are on the other strand"),
          std::pair(own.doubtful, "are left out, as A/T or C/G with the opposite frequency"),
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
  Studies studies;
  for (const std::filesystem::path& path : options.studies) {
    io::ResultsSource source = options.reading;
    source.path = path;
    studies.push_back(io::open_results(source, log));
  }
  const MetaColumns columns(studies, log);
  io::CompressedOutput out(options.out);
  io::RowWriter header;
  header.row(columns.header());
  out.write(out.encode(std::string(header.view())));

  std::optional<ProfileTests> profiles;
  std::vector<MatchCounts> counts(studies.size());
  Progress progress("meta-analysis");
  const auto start = [&](const Stretch& first) {
    profiles.emplace(studies, columns, sample_sizes(studies, first), log);
    refuse_copies(studies, first);
  };
  read_aligned(studies, start, [&](const Stretch& stretch) -> InOrder {
    RowPooling pooling(studies, columns, *profiles);
    thread_local io::RowWriter rows;
    rows.clear();
    std::uint64_t n_rows = 0;
    std::vector<MatchCounts> own = match_variants(studies, stretch, [&](const std::vector<MatchedRow>& matched) {
      pooling.write(matched, rows);
      ++n_rows;
    });
    progress.advance(n_rows, std::nan(""));
    return [&, own = std::move(own), bytes = out.encode(std::string(rows.view()))] {
      out.write(bytes);
      for (std::size_t s = 0; s < own.size(); ++s) counts[s] += own[s];
    };
  });
  report_matches(studies, counts, log);
  out.commit(io::CompressedOutput::Index::table);
  io::write_correlations(options.out, {}, {});
}

}  // namespace composcan::engine
