#include "engine/kinship/scan_kinship.h"

#include "engine/kinship/read_panel.h"
#include "stats/kinship/inflation.h"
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

io::KinshipRecord ScanKinship::check(const stats::Traits& traits) const {
  // In a larger cohort, the search for pairs would cost more than many a scan. A few samples stand for all.
  constexpr std::size_t kLargestForPairs = 4000;
  const bool seeks_pairs = cohort_.samples.size() <= kLargestForPairs;
  const stats::Panel panel = read_panel(files_, cohort_.samples, kCheckPanelSize,
                                        seeks_pairs ? stats::Panel::Form::dosages : stats::Panel::Form::hard_calls);
  // A few hundred variants are more likely candidates, with true effects, than a sample of the genome.
  const bool too_few = settings_.kinship == Kinship::automatic && panel.size() < 1000;
  if (too_few || panel.main_chromosomes().size() < kFewestChromosomes) {
    return {.unchecked = !settings_.published(),
            .summary =
                "The samples were taken to be unrelated. The check for relatives needs files with 1,000 common "
                "variants on at "
                "least three autosomes; a job that has fewer, or a pipe, can name them with --kinship-from."};
  }
  const stats::ClosePairs close = seeks_pairs ? stats::close_pairs(panel, 2) : stats::ClosePairs();
  const std::string pairs =
      seeks_pairs ? fmt::format(" Close pairs (kinship above {:.2f}): {}.", close.cut, close.pairs.size()) : "";
  if (settings_.kinship == Kinship::always)
    return {.mixed = true, .summary = "A mixed model was used, as asked." + pairs, .close_pairs = close.pairs.size()};
  const auto inflation = stats::find_inflation(traits, panel, close.pairs);
  constexpr double kTolerated = 0.02;
  const double at_most = inflation || seeks_pairs || settings_.published() ? 0 : stats::mean_squared_relatedness(panel);
  if (at_most > kTolerated) {
    return {.mixed = true,
            .summary = fmt::format(
                "A mixed model was used, because close relatives could inflate the mean statistics up to {:.2f}-fold.",
                1 + at_most)};
  }
  if (!inflation) {
    return {.summary = fmt::format(
                "No mixed model was needed: a check of {} variants found no inflation by relatives or structure.{}",
                panel.size(), pairs),
            .close_pairs = close.pairs.size()};
  }
  const std::string finding =
      inflation->from_close_pairs
          ? fmt::format("close relatives would inflate the mean statistic of {} {:.2f}-fold", inflation->test,
                        inflation->factor)
          : fmt::format("relatives or structure inflate the mean statistic of {} {:.2f}-fold in a check of {} variants",
                        inflation->test, inflation->factor, panel.size());
  const char* outcome =
      settings_.published()
          ? "These p-values are too small. The published method has no mixed model (use --method exact), but"
          : "A mixed model was used, because";
  return {.mixed = !settings_.published(),
          .summary = fmt::format("{} {}.{}", outcome, finding, pairs),
          .close_pairs = close.pairs.size()};
}

void ScanKinship::fit(const stats::Traits& traits, io::KinshipRecord& decision) const {
  const bool given = settings_.kinship == Kinship::file;
  const NamedColumns described = described_traits(traits);
  const stats::KinshipFit best =
      stats::fit_kinship(model_.spaces("", traits.basis()), given ? std::vector{0.0} : stats::kAlphas,
                         traits.profile().columns(), described.values);
  decision.alpha = best.alpha;
  for (std::size_t k = 0; k < described.names.size(); ++k)
    decision.heritabilities[described.names[k]] = best.heritabilities[static_cast<Index>(k)];
  decision.summary += given ? model_.description() + '.'
                            : fmt::format(" {}, with a weight of {:g} for the environment that close kin share.",
                                          model_.description(), best.alpha);
  if (const auto count = model_.close_pairs()) {
    decision.close_pairs = *count;
    decision.summary += fmt::format(" Close pairs (second degree or closer): {}.", *count);
  }
  decision.summary += heritability_summary(decision.heritabilities);
}

std::shared_ptr<const stats::Traits> ScanKinship::settle(const MakeTraits& make_traits,
                                                         const io::KinshipRecord* decided, Log& log) {
  Matrix components = model_.components();
  std::shared_ptr<const stats::Traits> traits = make_traits(components);
  const auto load_model = [&] {
    model_.load();
    if (model_.components().cols() > components.cols()) traits = make_traits(components = model_.components());
  };
  const auto decide = [&] {
    io::KinshipRecord decision{.mixed = true};
    if (settings_.kinship == Kinship::always) load_model();  // which refuses too few chromosomes
    if (settings_.kinship != Kinship::file) decision = check(*traits);
    if (decision.mixed) {
      load_model();
      fit(*traits, decision);
    }
    return io::to_json_text(decision);
  };
  if (decided != nullptr) {
    record_ = *decided;
  } else if (settings_.kinship == Kinship::none) {
    record_ = {.summary = "The samples were taken to be unrelated, as asked, without a check."};
  } else {
    // The cache does not know what a kinship file holds.
    record_ = io::parse_record<io::KinshipRecord>(
        settings_.kinship == Kinship::file ? decide() : cache_.bytes("kinship-decision", decide), settings_.cache);
  }
  if (record_.mixed) load_model();
  record_.panel = model_.used_panel() ? files_ : std::vector<io::GenotypeSource>();
  log.note("kinship: {}", record_.summary);
  return traits;
}

std::shared_ptr<const stats::KinshipSpace> ScanKinship::space(const std::string& chromosome,
                                                              const Matrix& basis) const {
  return record_.mixed ? std::make_shared<stats::KinshipSpace>(model_.spaces(chromosome, basis)(record_.alpha))
                       : nullptr;
}

void ScanKinship::add_to(io::Digest& digest) const {
  if (record_.mixed) digest.add(fmt::format("mixed {}", record_.alpha));
  model_.add_to(digest);
}

}  // namespace composcan::engine
