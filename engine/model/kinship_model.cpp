#include "engine/model/kinship_model.h"

#include "engine/genotypes/read_panel.h"
#include "engine/setup/given_kinship.h"
#include "io/text.h"
#include "stats/kinship/components.h"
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

stats::Panel KinshipModel::read(bool sparse) const {
  stats::Panel panel = read_model_panel(files_, cohort_.samples, sparse);
  if (reach_of(panel) == Reach::region) {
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
  require_memory(n * (3 * kModelPanelSize + 20 * n), fmt::format("The kinship of {} samples", n));
  panel_.emplace(
      parse_panel(cache_.bytes("kinship-panel", [&] { return panel_bytes(read(false)); }), cohort_.samples.size()));
}

const stats::Panel& KinshipModel::sparse_panel() {
  return sparse_panel_ ? *sparse_panel_ : sparse_panel_.emplace(read(true));
}

void KinshipModel::summarise_sparse_panel() {
  if (!sparse_panel_summary_.empty()) return;
  sparse_panel_summary_ = cache_.bytes(
      "kinship-digest", [&] { return fmt::format("{} {}", sparse_panel().size(), digest_of(sparse_panel())); });
}

Matrix KinshipModel::components() {
  const Index n = std::ssize(cohort_.samples);
  if (settings_.pcs >= n) throw Error("--pcs {}: there are only {} samples. Ask for fewer.", settings_.pcs, n);
  if (!asked_components_ && settings_.pcs > 0) {
    is_sparse() ? summarise_sparse_panel() : load_dense_panel();
    asked_components_ = cache_.matrix("components", [&] {
      return (is_sparse() ? stats::principal_components(sparse_panel(), settings_.pcs)
                          : stats::principal_components(panel_->without(""), settings_.pcs))
          .scores;
    });
    sparse_panel_.reset();
  }
  Matrix both = asked_components_.value_or(Matrix(n, 0));
  both.conservativeResize(n, both.cols() + ancestry_.cols());
  if (ancestry_.cols() > 0) both.rightCols(ancestry_.cols()) = ancestry_;
  return both;
}

void KinshipModel::load_families() {
  if (is_given()) {
    pairs_ = read_given_pairs(settings_.kinship_file, cohort_.samples);
  } else {
    summarise_sparse_panel();
    const Matrix pairs = cache_.matrix("kinship-pairs", [&] { return find_pairs(sparse_panel()); });
    for (const auto pair : pairs.colwise())
      pairs_.push_back({static_cast<Index>(pair[0]), static_cast<Index>(pair[1]), pair[2]});
  }
  families_ = stats::families_of(std::ssize(cohort_.samples), pairs_);
  if (families_ && !is_given()) add_ancestry();
  sparse_panel_.reset();
}

void KinshipModel::add_ancestry() {
  if (ancestry_.rows() > 0) return;
  summarise_sparse_panel();
  ancestry_ = cache_.matrix("ancestry", [&] {
    std::vector<stats::Covariate> known = cohort_.covariates;
    for (const Matrix asked = components(); const auto& column : asked.colwise()) known.push_back({"", column, {}});
    const Matrix basis = stats::orthonormal_basis(stats::design_columns(known, std::ssize(cohort_.samples)));
    return stats::ancestry_components(sparse_panel(), basis, pairs_);
  });
  sparse_panel_.reset();
}

void KinshipModel::load() {
  if (std::exchange(loaded_, true)) return;
  if (is_sparse()) load_families();
  if (families_) return;
  // Each thread may be decomposing a matrix of its own, while a few finished strata are in use.
  const auto n = static_cast<double>(cohort_.samples.size());
  require_memory(n * n * (28 * std::min(thread_count(), 4) + 40),
                 fmt::format("The mixed model of {} samples{} (see --kinship)", n,
                             is_sparse() ? " who do not fall into small families" : ""));
  if (is_given()) {
    given_ = read_given_kinship(settings_.kinship_file, cohort_.samples);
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
  if (families_)
    return std::ranges::count_if(pairs_,
                                 [](const stats::RelatedPair& pair) { return pair.relatedness > kCloseRelatedness; });
  return is_given() ? std::optional(count_close_pairs(given_)) : std::nullopt;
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
                       settings_.kinship_file.filename().string(),
                       families_ ? "; its entries above 0.05 join " + families : "");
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
