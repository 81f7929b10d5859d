#include "engine/model/scan_kinship.h"

#include "engine/model/kinship_check.h"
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
    described.values.conservativeResize(Eigen::NoChange, described.values.cols() + 1);
    described.values.rightCols<1>() = values;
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

void ScanKinship::fit(const stats::Traits& traits, io::KinshipRecord& decision) const {
  const bool given = settings_.kinship == Kinship::file;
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

std::shared_ptr<const stats::Traits> ScanKinship::settle(const MakeTraits& make_traits,
                                                         const io::KinshipRecord* decided, Log& log) {
  Matrix components = model_.components();
  std::shared_ptr<const stats::Traits> traits = make_traits(components);
  const auto with_components = [&]() -> const stats::Traits& {
    if (model_.components().cols() > components.cols()) traits = make_traits(components = model_.components());
    return *traits;
  };
  const auto load_model = [&](bool adds_ancestry = false) -> const stats::Traits& {
    model_.load();
    if (adds_ancestry) model_.add_ancestry();
    return with_components();
  };
  std::optional<KinshipCheck> made_check;
  const auto check = [&]() -> const KinshipCheck& {
    return made_check ? *made_check : made_check.emplace(settings_, files_, cohort_.samples);
  };
  const auto take_ancestry_from_check = [&] {
    if (model_.n_ancestry() > 0) return;
    model_.set_ancestry(cache_.matrix("check-ancestry", [&] { return check().ancestry(traits->basis()); }));
    with_components();
  };
  const bool given = settings_.kinship == Kinship::file;
  const auto choose_model = [&] {
    if (check().tells_ancestry() && check().has_all_pairs()) take_ancestry_from_check();
    io::KinshipRecord decision = check().choose_model(*traits);
    decision.adds_ancestry = decision.mixed && check().tells_ancestry() && !check().has_all_pairs();
    return decision;
  };
  const auto decide = [&] {
    if (settings_.kinship == Kinship::always) load_model();  // which refuses too little of the genome
    // The copy keeps the first traits alive while load_model() replaces them.
    io::KinshipRecord decision =
        given ? check().verify(model_, *std::shared_ptr(traits), std::bind_front(load_model, true)) : choose_model();
    decision.tolerated_excess = check().tolerated_excess();
    if (decision.mixed) fit(load_model(decision.adds_ancestry), decision);
    decision.n_ancestry = model_.n_ancestry();
    if (decision.n_ancestry > 0)
      decision.summary +=
          fmt::format(" Principal components of ancestry among the covariates: {}.", decision.n_ancestry);
    return io::to_json_text(decision);
  };
  if (decided != nullptr) {
    record_ = *decided;
  } else if (settings_.kinship == Kinship::none) {
    record_ = {.summary = "The samples were taken to be unrelated, as asked, without a check."};
  } else {
    // The cache does not know what a kinship file holds.
    io::Digest matrix;
    if (given) {
      load_model();
      model_.add_to(matrix, 0);
    }
    record_ = io::parse_record<io::KinshipRecord>(
        cache_.bytes(given ? "kinship-" + matrix.text() : "kinship-decision", decide), settings_.cache);
  }
  if (record_.mixed) load_model(record_.adds_ancestry);
  if (record_.n_ancestry > 0 && !record_.adds_ancestry && !model_.has_families()) take_ancestry_from_check();
  record_.panel = model_.used_panel() || record_.n_ancestry > 0 ? files_ : std::vector<io::GenotypeSource>();
  log.note("kinship: {}", record_.summary);
  return traits;
}

stats::SharedCovariance ScanKinship::covariance(const std::string& chromosome, const Matrix& basis) const {
  return record_.mixed ? model_.covariances(chromosome, basis)(record_.alpha) : stats::independent_samples();
}

void ScanKinship::add_to(io::Digest& digest) const {
  if (record_.mixed) digest.add(fmt::format("mixed {}", record_.alpha));
  model_.add_to(digest, record_.n_ancestry);
}

}  // namespace composcan::engine
