#include "engine/model/scan_kinship.h"

#include "stats/quantiles.h"

namespace composcan::engine {
namespace {

std::string heritability_summary(const std::map<std::string, double>& heritabilities) {
  if (heritabilities.empty()) return "";
  std::vector<double> values;
  for (const auto& [name, value] : heritabilities) values.push_back(value);
  const auto largest = std::ranges::max_element(heritabilities, {}, &std::pair<const std::string, double>::second);
  if (values.size() == 1) return fmt::format(" The heritability of {} is {:.2f}.", largest->first, largest->second);
  return fmt::format(" The median heritability is {:.2f}, and the largest {:.2f} ({}).", stats::quantile(values, 0.5),
                     largest->second, largest->first);
}

// The lineages, or else the leading axes, and each distance's spread.
NamedColumns described_traits(const stats::Traits& traits) {
  const stats::Phenotypes& phenotypes = traits.phenotypes();
  NamedColumns described{{}, Matrix(traits.basis().rows(), 0)};
  const auto add = [&](std::string name, const Vector& values) {
    described.names.push_back(std::move(name));
    append_columns(described.values, values);
  };
  if (phenotypes.survival) add("the martingale residuals", traits.profile().unit_inputs);
  for (Index k = 0; k < phenotypes.lineages.n_tested; ++k)
    add(phenotypes.lineages.names[k], phenotypes.lineages.values.col(k));
  for (std::size_t source = 0; source < phenotypes.distances.sources().size(); ++source) {
    const std::string& name = phenotypes.distances.name_of(source);
    add("spread of " + name, traits.spread(source));
    for (Index k = 0; k < std::min<Index>(traits.axes(source).cols(), 5) && phenotypes.lineages.n_tested == 0; ++k)
      add(fmt::format("axis {} of {}", k + 1, name), traits.axes(source).col(k));
  }
  return described;
}

}  // namespace

void ScanKinship::fit(io::KinshipRecord& decision) const {
  const stats::Traits& traits = *traits_;
  const bool given = sources_.mode == Kinship::file;
  const NamedColumns described = described_traits(traits);
  const stats::KinshipFit best =
      stats::fit_kinship(model_.covariances("", traits.basis()), given ? std::vector{0.0} : stats::kAlphas,
                         traits.profile().columns(), described.values);
  decision.alpha = best.alpha;
  for (std::size_t k = 0; k < described.names.size(); ++k)
    decision.heritabilities[described.names[k]] = stats::heritability_of(best.steps[k]);
  decision.summary += given ? fmt::format(" {}.", model_.description())
                            : fmt::format(" {}, with a weight of {:g} for the environment that close kin share.",
                                          model_.description(), best.alpha);
  if (const auto count = model_.close_pairs()) {
    decision.close_pairs = *count;
    decision.summary += fmt::format(" Its close pairs (second degree or closer): {}.", *count);
  }
  decision.summary += heritability_summary(decision.heritabilities);
}

ScanKinship::ScanKinship(const ScanCohort& cohort, KinshipSources sources, const io::KinshipRecord* decided)
    : cohort_(cohort), sources_(std::move(sources)) {
  add_components(model_.principal_components());
  if (decided != nullptr) {
    record_ = *decided;
  } else if (sources_.mode == Kinship::none) {
    record_.summary = "The samples were taken to be unrelated, as asked, without a check.";
  } else {
    record_ = cached_decision();
  }
  if (record_.mixed) model_.load();
  if (record_.adds_ancestry || record_.n_ancestry > 0)
    add_ancestry(record_.adds_ancestry ? PanelOf::model : PanelOf::check);
  model_.drop_sparse_panel();
  check_.reset();
}

const KinshipCheck& ScanKinship::check() {
  return check_ ? *check_ : check_.emplace(sources_, std::ssize(cohort_.samples));
}

void ScanKinship::add_components(const Matrix& components) {
  for (const auto& column : components.colwise())
    covariates_.push_back(
        {fmt::format("genotype PC{}", covariates_.size() - cohort_.covariates.size() + 1), column, {}});
  if (!traits_ || components.cols() > 0) traits_ = make_traits(cohort_, covariates_);
}

void ScanKinship::add_ancestry(PanelOf panel) {
  if (n_ancestry_) return;
  const Matrix components =
      panel == PanelOf::model
          ? model_.ancestry(traits_->basis())
          : sources_.cache.matrix("check-ancestry", [this] { return check().ancestry(traits_->basis()); });
  n_ancestry_ = components.cols();
  add_components(components);
}

io::KinshipRecord ScanKinship::cached_decision() {
  std::string name = "kinship-decision";
  if (sources_.mode == Kinship::file) {  // the cache does not know what the file holds
    io::Digest matrix;
    model_.load();
    model_.add_to(matrix, 0);
    name = "kinship-" + matrix.text();
  }
  return io::parse_record<io::KinshipRecord>(sources_.cache.bytes(name, [this] { return io::to_json_text(decide()); }),
                                             name);
}

io::KinshipRecord ScanKinship::choose_model() {
  if (sources_.mode == Kinship::always) model_.load();  // which refuses too little of the genome
  if (check().tells_ancestry() && check().has_all_pairs()) add_ancestry(PanelOf::check);
  io::KinshipRecord decision = check().choose_model(*traits_);
  if (decision.mixed) model_.load();
  // Families leave out all ancestry.
  decision.adds_ancestry =
      decision.mixed && (model_.has_families() || (check().tells_ancestry() && !check().has_all_pairs()));
  return decision;
}

io::KinshipRecord ScanKinship::decide() {
  const std::shared_ptr<const stats::Traits> without_ancestry = traits_;
  const auto with_ancestry = [this]() -> const stats::Traits& {
    add_ancestry(PanelOf::model);
    return *traits_;
  };
  io::KinshipRecord decision =
      sources_.mode == Kinship::file ? check().verify(model_, *without_ancestry, with_ancestry) : choose_model();
  decision.tolerated_excess = check().tolerated_excess();
  check_.reset();
  if (decision.adds_ancestry) add_ancestry(PanelOf::model);
  model_.drop_sparse_panel();
  if (decision.mixed) fit(decision);
  decision.n_ancestry = n_ancestry_.value_or(0);
  if (decision.n_ancestry > 0)
    decision.summary += fmt::format(" Principal components of ancestry among the covariates: {}.", decision.n_ancestry);
  return decision;
}

stats::Covariance::Kind ScanKinship::kind() const {
  using Kind = stats::Covariance::Kind;
  return !record_.mixed ? Kind::independent : model_.has_families() ? Kind::families : Kind::dense;
}

stats::SharedCovariance ScanKinship::covariance(const std::string& chromosome, const Matrix& basis) const {
  return record_.mixed ? model_.covariances(chromosome, basis)(record_.alpha) : stats::independent_samples();
}

void ScanKinship::add_to(io::Digest& digest) const {
  if (record_.mixed) digest.add(fmt::format("mixed {}", record_.alpha));
  model_.add_to(digest, record_.n_ancestry);
}

}  // namespace composcan::engine
