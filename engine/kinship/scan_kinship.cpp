#include "engine/kinship/scan_kinship.h"

#include "engine/kinship/given_kinship.h"
#include "engine/kinship/read_panel.h"
#include "io/text.h"
#include "stats/kinship/inflation.h"
#include "stats/quantiles.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

// For each variant: its chromosome, a line end and its codes.
std::string panel_bytes(const stats::Panel& panel) {
  std::string bytes;
  for (Index v = 0; v < panel.size(); ++v)
    (bytes += panel.chromosome(v) + '\n')
        .append(reinterpret_cast<const char*>(panel.codes(v).data()), panel.n_samples());
  return bytes;
}

stats::Panel parse_panel(std::string_view bytes, std::size_t n) {
  stats::Panel panel(static_cast<Index>(n));
  for (; !bytes.empty(); bytes.remove_prefix(n)) {
    const std::string_view chromosome = io::take_field(bytes, '\n');
    panel.add(chromosome, {reinterpret_cast<const std::uint8_t*>(bytes.data()), n});
  }
  return panel;
}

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

ScanKinship::ScanKinship(const ScanSettings& settings, const std::vector<io::SampleId>& samples,
                         std::vector<io::GenotypeSource> files, SetupCache cache)
    : settings_(settings), samples_(samples), files_(std::move(files)), cache_(std::move(cache)) {}

void ScanKinship::load_panel() {
  if (panel_) return;
  const auto n = static_cast<double>(samples_.size());
  require_memory(n * (3 * kModelPanelSize + 20 * n), fmt::format("The kinship of {} samples", n));
  const auto read = [&] { return panel_bytes(read_panel(files_, samples_, kModelPanelSize)); };
  stats::Panel panel = parse_panel(cache_.bytes("kinship-panel", read), samples_.size());
  if (const std::size_t count = panel.main_chromosomes().size(); count < kFewestChromosomes) {
    throw Error(
        "--kinship always and --pcs need common variants on at least {} autosomes, and this job's files have them on "
        "{}; a pipe cannot be read twice. Name all chromosomes' files with --kinship-from.",
        kFewestChromosomes, count);
  }
  panel_.emplace(std::move(panel));
}

// Each thread may be decomposing a matrix of its own, while a few finished strata are in use.
void ScanKinship::load_model() {
  const auto n = static_cast<double>(samples_.size());
  require_memory(n * n * (28 * std::min(thread_count(), 4) + 40),
                 fmt::format("The mixed model of {} samples (see --kinship)", n));
  if (settings_.kinship != Kinship::file) return load_panel();
  if (given_.size() == 0) given_ = read_given_kinship(settings_.kinship_file, samples_);
}

std::vector<stats::Covariate> ScanKinship::principal_components() {
  if (settings_.pcs == 0) return {};
  if (settings_.pcs >= std::ssize(samples_))
    throw Error("--pcs {}: there are only {} samples. Ask for fewer.", settings_.pcs, samples_.size());
  load_panel();
  const Matrix scores = cache_.matrix(
      "components", [&] { return stats::principal_components(panel_->without(""), settings_.pcs).scores; });
  std::vector<stats::Covariate> covariates;
  for (Index k = 0; k < scores.cols(); ++k)
    covariates.push_back({fmt::format("genotype PC{}", k + 1), scores.col(k), {}});
  return covariates;
}

io::KinshipRecord ScanKinship::check(const stats::Traits& traits) const {
  const stats::Panel panel = read_panel(files_, samples_, kCheckPanelSize);
  // A few hundred variants are more likely candidates, with true effects, than a sample of the genome.
  const bool too_few = settings_.kinship == Kinship::automatic && panel.size() < 1000;
  if (too_few || panel.main_chromosomes().size() < kFewestChromosomes) {
    return {.unchecked = !settings_.published(),
            .summary =
                "The samples were taken to be unrelated. The check for relatives needs files with 1,000 common "
                "variants on at "
                "least three autosomes; a job that has fewer, or a pipe, can name them with --kinship-from."};
  }
  const stats::ClosePairs close = stats::close_pairs(panel, 2);
  const std::string pairs = fmt::format("Close pairs (kinship above {:.2f}): {}.", close.cut, close.pairs.size());
  if (settings_.kinship == Kinship::always)
    return {.mixed = true, .summary = "A mixed model was used, as asked. " + pairs, .close_pairs = close.pairs.size()};
  const auto inflation = stats::find_inflation(traits, panel, close.pairs);
  if (!inflation) {
    return {.summary = fmt::format(
                "No mixed model was needed: a check of {} variants found no inflation by relatives or structure. {}",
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
          .summary = fmt::format("{} {}. {}", outcome, finding, pairs),
          .close_pairs = close.pairs.size()};
}

void ScanKinship::fit(const stats::Traits& traits, io::KinshipRecord& decision) {
  load_model();
  const bool given = settings_.kinship == Kinship::file;
  const NamedColumns described = described_traits(traits);
  const stats::KinshipFit best =
      stats::fit_kinship(given ? given_ : panel_->without(""), given ? std::vector{0.0} : stats::kAlphas,
                         traits.basis(), traits.profile().columns(), described.values);
  decision.alpha = best.alpha;
  for (std::size_t k = 0; k < described.names.size(); ++k)
    decision.heritabilities[described.names[k]] = best.heritabilities[static_cast<Index>(k)];
  if (given) {
    decision.close_pairs = count_close_pairs(given_);
    decision.summary = fmt::format(
        "A mixed model was used, with the matrix in {} for every chromosome. Close pairs (second degree or closer): "
        "{}.",
        settings_.kinship_file.filename().string(), decision.close_pairs);
  } else {
    decision.summary += fmt::format(
        " Kinship came from {} variants, leaving out the tested chromosome, with a weight of {:g} for the environment "
        "that close kin share.",
        panel_->panel().size(), best.alpha);
  }
  decision.summary += heritability_summary(decision.heritabilities);
}

void ScanKinship::decide(const stats::Traits& traits, Log& log) {
  const auto compute = [&] {
    io::KinshipRecord decision{.mixed = settings_.kinship != Kinship::automatic};
    if (settings_.kinship == Kinship::always) load_model();  // which refuses too few chromosomes
    if (settings_.kinship != Kinship::file) decision = check(traits);
    if (decision.mixed) fit(traits, decision);
    return io::to_json_text(decision);
  };
  if (settings_.kinship == Kinship::none) {
    adopt({.summary = "The samples were taken to be unrelated, as asked, without a check."});
  } else {
    // The cache does not know what a kinship file holds.
    adopt(io::parse_record<io::KinshipRecord>(
        settings_.kinship == Kinship::file ? compute() : cache_.bytes("kinship-decision", compute), settings_.cache));
  }
  log.note("kinship: {}", record_.summary);
}

void ScanKinship::adopt(io::KinshipRecord decision) {
  record_ = std::move(decision);
  if (record_.mixed) load_model();
  record_.panel = panel_ ? files_ : std::vector<io::GenotypeSource>();
}

std::vector<std::string> ScanKinship::chromosomes() const {
  return record_.mixed && given_.size() == 0 ? panel_->panel().main_chromosomes() : std::vector<std::string>();
}

std::shared_ptr<const stats::KinshipSpace> ScanKinship::space(const std::string& chromosome,
                                                              const Matrix& basis) const {
  if (!record_.mixed) return nullptr;
  Matrix kinship =
      given_.size() > 0 ? Matrix(given_.cast<double>()) : Matrix(panel_->without(chromosome).cast<double>());
  return std::make_shared<stats::KinshipSpace>(stats::with_shared_environment(std::move(kinship), record_.alpha),
                                               basis);
}

void ScanKinship::add_to(io::Digest& digest) const {
  if (record_.mixed) digest.add(fmt::format("mixed {}", record_.alpha));
  if (panel_) digest.add(panel_bytes(panel_->panel()));
  if (given_.size() > 0) digest.add({reinterpret_cast<const char*>(given_.data()), given_.size() * sizeof(float)});
}

}  // namespace composcan::engine
