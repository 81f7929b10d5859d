#include "engine/model/kinship_model.h"

#include <numbers>

#include "io/text.h"
#include "stats/kinship/components.h"
#include "stats/kinship/reach.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

template <class Value>
std::string_view as_text(std::span<const Value> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// For each variant: its chromosome, a line end and its codes.
std::string panel_bytes(const stats::Panel& panel) {
  std::string bytes;
  for (Index v = 0; v < panel.size(); ++v) (bytes += panel.chromosome(v) + '\n') += as_text(panel.bytes(v));
  return bytes;
}

stats::Panel parse_panel(std::string_view bytes, std::size_t n) {
  stats::Panel panel(static_cast<Index>(n));
  for (; !bytes.empty(); bytes.remove_prefix(n)) {
    const std::string_view chromosome = io::take_field(bytes, '\n');
    panel.add(chromosome, panel.from_bytes({bytes.begin(), bytes.begin() + n}));
  }
  return panel;
}

std::string digest_of(const stats::Panel& panel) {
  io::Digest digest;
  for (Index v = 0; v < panel.size(); ++v) {
    digest.add(panel.chromosome(v));
    digest.add(as_text(panel.bytes(v)));
  }
  return digest.text();
}

// A column for each pair.
Matrix find_pairs(const stats::Panel& panel) {
  const stats::ClosePairs close = stats::close_pairs(panel, panel.n_samples() <= stats::kLargestForThirdDegree ? 3 : 2);
  Matrix pairs(3, close.pairs.size());
  for (Index k = 0; const stats::ClosePair& pair : close.pairs)
    pairs.col(k++) << static_cast<double>(pair.first), static_cast<double>(pair.second), 2 * pair.kinship;
  return pairs;
}

}  // namespace

bool KinshipModel::is_sparse() const {
  return cohort_.phenotypes.large && std::ssize(cohort_.samples) > stats::kLargestDenseCohort;
}

stats::Panel KinshipModel::read(stats::PanelSize size) const {
  stats::Panel panel = sources_.panel(size);
  if (reach_of(panel) == stats::Reach::region) {
    throw Error(
        "--kinship always and --pcs need more of the genome than the {} common variants in this job's files; a pipe "
        "cannot be read twice. Name all chromosomes' files with --kinship-from.",
        panel.size());
  }
  return panel;
}

void KinshipModel::load_dense_panel() {
  if (panel_) return;
  const auto n = static_cast<double>(cohort_.samples.size());
  require_memory(n * (3.0 * stats::kDenseModelPanel.most_variants + 20 * n),
                 fmt::format("The kinship of {} samples", n));
  panel_.emplace(
      parse_panel(sources_.cache.bytes("kinship-panel", [&] { return panel_bytes(read(stats::kDenseModelPanel)); }),
                  cohort_.samples.size()));
}

const stats::Panel& KinshipModel::sparse_panel() {
  return sparse_panel_ ? *sparse_panel_ : sparse_panel_.emplace(read(stats::kFamilyModelPanel));
}

void KinshipModel::summarise_sparse_panel() {
  if (!sparse_panel_summary_.empty()) return;
  sparse_panel_summary_ = sources_.cache.bytes(
      "kinship-digest", [&] { return fmt::format("{} {}", sparse_panel().size(), digest_of(sparse_panel())); });
}

Matrix KinshipModel::principal_components() {
  const Index n = std::ssize(cohort_.samples);
  if (sources_.pcs == 0) return {n, 0};
  if (sources_.pcs >= n) throw Error("--pcs {}: there are only {} samples. Ask for fewer.", sources_.pcs, n);
  is_sparse() ? summarise_sparse_panel() : load_dense_panel();
  return sources_.cache.matrix("components", [&] {
    return (is_sparse() ? stats::principal_components(sparse_panel(), sources_.pcs)
                        : stats::principal_components(panel_->without(""), sources_.pcs))
        .scores;
  });
}

void KinshipModel::load_families() {
  if (is_given()) {
    pairs_ = sources_.pairs();
  } else {
    summarise_sparse_panel();
    const Matrix pairs = sources_.cache.matrix("kinship-pairs", [&] { return find_pairs(sparse_panel()); });
    for (const auto pair : pairs.colwise())
      pairs_.push_back({static_cast<Index>(pair[0]), static_cast<Index>(pair[1]), pair[2]});
  }
  families_ = stats::families_of(std::ssize(cohort_.samples), pairs_);
}

Matrix KinshipModel::ancestry(const Matrix& basis) {
  summarise_sparse_panel();
  return sources_.cache.matrix("ancestry", [&] { return stats::ancestry_components(sparse_panel(), basis, pairs_); });
}

void KinshipModel::load() {
  if (std::exchange(loaded_, true)) return;
  if (is_sparse()) load_families();
  if (families_) return;
  drop_sparse_panel();
  // Each thread may be decomposing a matrix of its own, while a few finished strata are in use.
  const auto n = static_cast<double>(cohort_.samples.size());
  require_memory(n * n * (28 * std::min(thread_count(), 4) + 40),
                 fmt::format("The mixed model of {} samples{} (see --kinship)", n,
                             is_sparse() ? " who do not fall into small families" : ""));
  if (is_given()) {
    given_ = sources_.matrix();
  } else {
    load_dense_panel();
  }
}

std::vector<std::vector<std::string>> KinshipModel::groups() const {
  std::vector<std::vector<std::string>> groups;
  if (!families_ && !is_given())
    std::ranges::transform(panel_->groups(), std::back_inserter(groups), &stats::Panel::Group::contigs);
  return groups;
}

stats::CovarianceAtAlpha KinshipModel::covariances(const std::string& chromosome, const Matrix& basis) const {
  if (families_) return [this](double alpha) { return stats::family_covariance(*families_, alpha); };
  return [&basis, kinship = is_given() ? given_ : panel_->without(chromosome)](double alpha) {
    return stats::dense_covariance(kinship.cast<double>(), alpha, basis);
  };
}

std::optional<std::uint64_t> KinshipModel::close_pairs() const {
  constexpr double kCloseRelatedness = std::numbers::sqrt2 / 8;  // between the second and the third degree
  if (families_)
    return std::ranges::count_if(pairs_,
                                 [](const stats::RelatedPair& pair) { return pair.relatedness > kCloseRelatedness; });
  if (!is_given()) return std::nullopt;
  const float cut = static_cast<float>(kCloseRelatedness) * given_.diagonal().mean();
  return ((given_.array() > cut).count() - (given_.diagonal().array() > cut).count()) / 2;
}

std::vector<stats::ClosePair> KinshipModel::lacking(std::vector<stats::ClosePair> pairs) const {
  std::map<std::pair<Index, Index>, double> listed;
  for (const stats::RelatedPair& pair : pairs_) listed[std::minmax(pair.first, pair.second)] = pair.relatedness;
  const double scale = families_ ? 1 : given_.diagonal().mean();
  std::erase_if(pairs, [&](const stats::ClosePair& pair) {
    const double given = families_ ? listed[std::minmax(pair.first, pair.second)] : given_(pair.first, pair.second);
    return given / scale >= pair.kinship / 2;
  });
  return pairs;
}

std::string KinshipModel::description() const {
  std::size_t n_related = 0;
  for (std::size_t k = 0; families_ && k < families_->list.size(); ++k) n_related += families_->list[k].members.size();
  const std::string families =
      families_ ? fmt::format("{} samples in {} families", n_related, families_->list.size()) : "";
  if (is_given()) {
    return fmt::format("A mixed model was used, with the matrix in {} for every chromosome{}",
                       sources_.file.filename().string(), families_ ? "; its entries above 0.05 join " + families : "");
  }
  if (!families_) {
    const std::vector<stats::Panel::Group>& groups = panel_->groups();
    const bool pools = std::ranges::any_of(groups, [](const auto& group) { return group.contigs.size() > 1; });
    return fmt::format("Kinship came from {} variants{}{}", panel_->panel().size(),
                       groups.empty() ? "" : ", leaving out the tested chromosome",
                       pools ? " or group of contigs" : "");
  }
  return fmt::format("From {} variants, kinship was modelled for {}",
                     sparse_panel_summary_.substr(0, sparse_panel_summary_.find(' ')), families);
}

void KinshipModel::add_to(io::Digest& digest, Index n_ancestry) const {
  if (panel_) digest.add(digest_of(panel_->panel()));
  if (!sparse_panel_summary_.empty()) digest.add(fmt::format("{} {}", sparse_panel_summary_, n_ancestry));
  if (sparse_panel_summary_.empty() && n_ancestry > 0) digest.add(std::to_string(n_ancestry));
  if (given_.size() > 0) digest.add(as_text(std::span<const float>(given_.data(), given_.size())));
  if (is_given() && families_) digest.add(as_text(std::span(pairs_)));
}

}  // namespace composcan::engine
