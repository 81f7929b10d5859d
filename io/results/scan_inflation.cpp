#include "io/results/scan_inflation.h"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

#include "io/results/shard_writer.h"
#include "support/error.h"

namespace composcan::io {

void refuse_inflated_scan(const std::vector<ShardRecord>& shards, const std::string& run_name, Log& log) {
  constexpr double kNullShare = 0.055;  // of p_value below 0.05: the Cauchy combination is exact only further out
  constexpr double kInflatedShare = 0.065;
  constexpr std::uint64_t kFewestRows = 50;
  std::vector<Piece> chromosomes;
  for (const ShardRecord& shard : shards) {
    for (const Piece& piece : shard.pieces) add_piece(chromosomes, piece);
  }
  std::vector<double> shares;
  for (const Piece& piece : chromosomes) {
    if (piece.n_rows >= kFewestRows)
      shares.push_back(static_cast<double>(piece.n_nominal) / static_cast<double>(piece.n_rows));
  }
  if (shares.size() < 3) {
    log.note("{}: not checked for relatives, as it has under three chromosomes. Scan with --kinship-from to check.",
             run_name);
    return;
  }
  // LD makes a chromosome's share noisy, so the excess must also stand out of the variation between chromosomes.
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
  if (2 * n_inflated <= std::ssize(shares) || sum / n < error * quantile(boost::math::students_t(n - 1), 0.995)) return;
  std::ranges::sort(shares);
  throw Error(
      "{}: on {} of its {} chromosomes too many variants have p < 0.05 ({:.0f}% on the median one). That points to "
      "relatives or population structure, for which its jobs could not check. Scan again with --overwrite and give "
      "every job --kinship-from with all chromosomes' files; or, if the samples are independent, --kinship none.",
      run_name, n_inflated, shares.size(), 100 * shares[shares.size() / 2]);
}

}  // namespace composcan::io
