#include "io/results/scan_inflation.h"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

#include "io/chromosome.h"
#include "support/error.h"

namespace composcan::io {
namespace {

// The share of p-values below 0.05 in each stretch of the genome: a chromosome, a run of small contigs, or a window if
// the chromosomes are few.
std::vector<double> nominal_shares(const std::vector<ShardRecord>& shards) {
  constexpr std::uint64_t kFewestRows = 50;
  constexpr std::size_t kFewestChromosomes = 8;
  std::map<std::string, std::map<std::uint32_t, RowTally>, decltype(&chromosome_before)> chromosomes(chromosome_before);
  std::uint64_t n_rows = 0;
  for (const ShardRecord& shard : shards) {
    for (const Piece& piece : shard.pieces) {
      auto& windows = chromosomes[piece.chromosome];
      if (piece.windows.empty()) windows[0] += {piece.n_rows, piece.n_nominal};
      for (const auto& [window, tally] : piece.windows) windows[window] += tally;
      n_rows += piece.n_rows;
    }
  }
  const auto shares_by = [&](bool windows_count) {
    std::vector<double> shares;
    RowTally open;
    for (const auto& [name, windows] : chromosomes) {
      for (const auto& [window, tally] : windows) {
        open += tally;
        if (open.n_rows < std::max(kFewestRows, n_rows / 100) || !(windows_count || window == windows.rbegin()->first))
          continue;
        shares.push_back(static_cast<double>(open.n_nominal) / static_cast<double>(open.n_rows));
        open = {};
      }
    }
    return shares;
  };
  return shares_by(shares_by(false).size() < kFewestChromosomes);
}

}  // namespace

void refuse_inflated_scan(const std::vector<ShardRecord>& shards, const std::string& run_name, Log& log) {
  constexpr double kNullShare = 0.055;  // of p_value below 0.05: the Cauchy combination is exact only further out
  constexpr double kInflatedShare = 0.065;
  std::vector<double> shares = nominal_shares(shards);
  if (shares.size() < 3) {
    log.note("{}: it has too little of the genome to show inflation by relatives; --kinship-from can name the rest",
             run_name);
    return;
  }
  // LD makes a stretch's share noisy, so the excess must also stand out of the variation between stretches.
  const auto n = static_cast<double>(shares.size());
  double sum = 0;
  double squares = 0;
  for (const double share : shares) {
    const double excess = std::log(std::max(share, kNullShare / 4) / kNullShare);
    sum += excess;
    squares += excess * excess;
  }
  const double error = std::sqrt(std::max(squares - sum * sum / n, 0.0) / (n - 1) / n);
  const auto n_inflated = std::ranges::count_if(shares, [](double share) { return share > kInflatedShare; });
  const boost::math::students_t student(n - 1);
  if (2 * n_inflated <= std::ssize(shares) || cdf(student, sum / n / std::max(error, 1e-9)) < 0.995) return;
  std::ranges::sort(shares);
  throw Error(
      "{}: in {} of {} stretches of the genome too many variants have p < 0.05 ({:.0f}% in the median one). That "
      "points to "
      "relatives or population structure, for which its jobs could not check. Scan again with --overwrite and give "
      "every job --kinship-from with all chromosomes' files; or, if the samples are independent, --kinship none.",
      run_name, n_inflated, shares.size(), 100 * shares[shares.size() / 2]);
}

}  // namespace composcan::io
