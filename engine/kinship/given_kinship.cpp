#include "engine/kinship/given_kinship.h"

#include "engine/cohort/scan_cohort.h"
#include "io/kinship_file.h"

namespace composcan::engine {
namespace {

void read_entries(const std::filesystem::path& path, const std::vector<io::SampleId>& samples,
                  const std::function<void(Index, Index, float)>& use) {
  const io::KinshipFile file(path);
  std::vector<Index> sample_of_row(file.ids().size(), -1);
  if (file.lists_all_samples()) {
    const std::vector<std::uint32_t> rows = genotype_columns(samples, file.ids(), file.path());
    for (Index i = 0; i < std::ssize(rows); ++i) sample_of_row[rows[i]] = i;
  } else if (!file.ids().empty()) {
    Log quiet;
    SampleJoin join(samples, "the scan", quiet);
    const Rows rows = join.rows(join.intersect(file.ids(), file.path()));
    const Rows own = join.rows(SampleJoin::kOwnTable);
    for (std::size_t i = 0; i < rows.size(); ++i) sample_of_row[rows[i]] = static_cast<Index>(own[i]);
  }
  file.read([&](std::size_t row, std::size_t column, float value) {
    const Index i = sample_of_row[row];
    const Index j = sample_of_row[column];
    if (i >= 0 && j >= 0) use(i, j, value);
  });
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

std::uint64_t count_close_pairs(const Eigen::MatrixXf& relatedness) {
  const float cut = static_cast<float>(kCloseRelatedness) * relatedness.diagonal().mean();
  return ((relatedness.array() > cut).count() - (relatedness.diagonal().array() > cut).count()) / 2;
}

}  // namespace composcan::engine
