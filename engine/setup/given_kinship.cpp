#include "engine/setup/given_kinship.h"

#include "engine/samples/id_matching.h"
#include "engine/samples/sample_join.h"
#include "io/kinship_file.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

void read_entries(const std::filesystem::path& path, const std::vector<io::SampleId>& samples,
                  const std::function<void(Index, Index, float)>& use) {
  const io::KinshipFile file(path);
  std::vector<Index> sample_of_row(file.ids().size(), -1);
  if (file.lists_all_samples()) {
    const std::vector<std::uint32_t> rows = genotype_columns(samples, file.ids(), file.path());
    for (Index i = 0; i < std::ssize(rows); ++i) sample_of_row[rows[i]] = i;
  } else if (match_ids(samples, file.ids()).count > 0) {
    Log quiet;
    SampleJoin join(samples, "the scan", quiet);
    const Rows rows = join.rows(join.intersect(file.ids(), file.path()));
    const Rows own = join.rows(SampleJoin::kOwnTable);
    for (std::size_t i = 0; i < rows.size(); ++i) sample_of_row[rows[i]] = static_cast<Index>(own[i]);
  }
  float own_most = file.lists_all_samples() ? 0 : 1;
  float others_most = 0;
  file.read([&](std::size_t row, std::size_t column, float value) {
    float& most = row == column ? own_most : others_most;
    most = std::max(most, value);
    const Index i = sample_of_row[row];
    const Index j = sample_of_row[column];
    if (i >= 0 && j >= 0) use(i, j, value);
  });
  if (!(others_most < 1.5 * own_most)) {
    throw Error(
        "{}: it gives a pair a relatedness of {:.3g}, and no sample more than {:.3g} with itself, so it holds "
        "distances or "
        "has another scale. Give a relationship matrix, or a table in which identical twins have a kinship of 0.5.",
        file.path().string(), others_most, own_most);
  }
}

}  // namespace

Eigen::MatrixXf read_given_kinship(const std::filesystem::path& path, const std::vector<io::SampleId>& samples) {
  Eigen::MatrixXf relatedness = Eigen::MatrixXf::Identity(std::ssize(samples), std::ssize(samples));
  read_entries(path, samples, [&](Index i, Index j, float value) { relatedness(i, j) = relatedness(j, i) = value; });
  return relatedness;
}

std::vector<stats::RelatedPair> read_given_pairs(const std::filesystem::path& path,
                                                 const std::vector<io::SampleId>& samples) {
  constexpr double kLeast = 0.05;
  Vector diagonal = Vector::Ones(std::ssize(samples));
  std::vector<stats::RelatedPair> pairs;
  read_entries(path, samples, [&](Index i, Index j, float value) {
    if (i == j) diagonal[i] = value;
    if (i != j && value > kLeast / 2) pairs.push_back({i, j, value});  // a diagonal may be 1/2
  });
  const double scale = diagonal.mean();
  for (stats::RelatedPair& pair : pairs) pair.relatedness /= scale;
  std::erase_if(pairs, [](const stats::RelatedPair& pair) { return pair.relatedness < kLeast; });
  return pairs;
}

}  // namespace composcan::engine
