#include "tests/calibration/relatives.h"

#include <fstream>
#include <numeric>
#include <set>
#include <sstream>

#include "engine/genotypes/read_panel.h"
#include "stats/kinship/inflation.h"
#include "stats/simulation/genome.h"
#include "stats/simulation/tissue.h"
#include "support/parallel.h"

namespace composcan::test {
namespace {

bool is_even(const std::string& chromosome) { return std::stoi(chromosome) % 2 == 0; }

void add_variant(stats::Panel& panel, int chromosome, const Vector& dosages) {
  if (std::abs(dosages.mean() - 1) > 0.9) return;
  const Eigen::VectorXf narrow = dosages.cast<float>();
  panel.add(std::to_string(chromosome), panel.encode({narrow.data(), static_cast<std::size_t>(narrow.size())}));
}

stats::Panel thinned(stats::Panel panel) {
  panel.thin(stats::kCheckPanelVariants);
  return panel;
}

double share_of(int n_studies, std::uint64_t seed, const std::function<bool(Random)>& holds) {
  std::vector<int> held(n_studies);
  parallel_for(n_studies, [&](std::ptrdiff_t study) { held[study] = holds(Random(seed, study)) ? 1 : 0; });
  return std::accumulate(held.begin(), held.end(), 0.0) / n_studies;
}

}  // namespace

Population::Population(stats::Panel genotypes, std::vector<Index> homes, Vector ancestry)
    : kinship_(std::move(genotypes)),
      check_panel_(thinned(kinship_.panel())),
      pairs_(stats::close_pairs(check_panel_, 2).pairs),
      homes_(std::move(homes)),
      ancestry_(std::move(ancestry)),
      // Relatives of one sex are the hard case for the interaction test.
      covariates_{{"sex",
                   Vector::NullaryExpr(std::ssize(homes_),
                                       [this](Index i) { return static_cast<double>(Random(3, homes_[i]).below(2)); }),
                   {}}} {}

Population Population::with_pairs(Index n_samples, Index n_pairs, Index n_variants, std::uint64_t seed) {
  const stats::Genome genome({.n_samples = static_cast<std::size_t>(n_samples),
                              .n_variants = static_cast<std::size_t>(n_variants),
                              .seed = seed,
                              .n_pairs = static_cast<std::size_t>(n_pairs)});
  stats::Panel panel(n_samples);
  for (std::size_t block = 0; block < genome.n_blocks(); ++block) {
    for (const stats::SimulatedVariant& v : genome.block(block))
      add_variant(panel, v.chromosome, Vector::NullaryExpr(n_samples, [&](Index i) { return v.dosage(i); }));
  }
  std::vector<Index> homes(n_samples);
  for (Index i = 0; i < n_samples; ++i) homes[i] = i < 2 * n_pairs ? i - i % 2 : i;
  return {std::move(panel), homes};
}

Population Population::of_two_ancestries(Index n_samples, Index n_variants) {
  Random random(1);
  const Vector ancestry = Vector::NullaryExpr(n_samples, [&](Index i) { return 3 * i < n_samples ? 1.0 : 0.0; });
  stats::Panel panel(n_samples);
  for (Index v = 0; v < n_variants; ++v) {
    const double f = 0.05 + 0.45 * random.uniform();
    const auto drifted = [&] { return std::clamp(f + std::sqrt(0.05 * f * (1 - f)) * random.normal(), 0.0, 1.0); };
    const double first = drifted();
    const double second = drifted();
    add_variant(panel, static_cast<int>(1 + 22 * v / n_variants),
                draw_genotypes(first + (second - first) * ancestry.array(), random));
  }
  std::vector<Index> homes(n_samples);
  std::iota(homes.begin(), homes.end(), 0);
  return {std::move(panel), homes, ancestry};
}

Population Population::from_plink(const std::filesystem::path& prefix) {
  const io::GenotypeSource source{io::GenotypeFormat::bed, prefix};
  const std::vector<io::SampleId> all = io::open_genotypes(source)->samples();
  std::map<io::SampleId, Index> home_of;
  std::map<std::string, Index> numbers;
  std::ifstream fam(prefix.string() + ".fam");
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::string line, family, individual, father, mother;
    std::getline(fam, line);
    std::istringstream(line) >> family >> individual >> father >> mother;
    if (i % 3 == 0) home_of[all[i]] = numbers.emplace(father.append(" ").append(mother), numbers.size()).first->second;
  }
  std::vector<io::SampleId> samples;
  for (const auto& [id, home] : home_of) samples.push_back(id);
  std::ranges::sort(samples, {}, &io::SampleId::individual);
  std::vector<Index> homes(samples.size());
  std::ranges::transform(samples, homes.begin(), [&](const io::SampleId& id) { return home_of[id]; });
  return {engine::read_panel({source}, samples, stats::kDenseModelPanel), homes};
}

Vector Population::dosages(Index variant) const {
  const std::span<const std::uint8_t> codes = kinship_.panel().bytes(variant);
  return Vector::NullaryExpr(std::ssize(codes), [&](Index i) {
    return codes[i] == stats::Panel::kMissing ? std::nan("")
                                              : static_cast<double>(codes[i]) / stats::Panel::kStepsPerAllele;
  });
}

Index Population::draw_common_variant(Random& random) const {
  const std::vector<Index> variants = kinship_.panel().variants_of("2");
  for (;;) {
    const Index variant = variants[random.below(variants.size())];
    if (std::abs(std::abs(dosages(variant).mean() / 2 - 0.5) - 0.2) < 0.05) return variant;
  }
}

// Half of the variation is inherited, and 15% comes from the home.
Matrix Population::compositions(bool heritable, const Vector& cause, double factor, Random& random) const {
  constexpr Index kCauses = 500;
  const stats::Panel& panel = kinship_.panel();
  const Index n = panel.n_samples();
  stats::TissueEffects effects(n);
  effects.shift(cause, 0, factor);
  if (ancestry_.size() > 0) effects.shift(ancestry_, 0, 1.5);
  Matrix noise = stats::tissue_noise(n, random);
  if (!heritable) return stats::simulate_tissue(effects, noise);
  std::vector<Index> causes;
  while (std::ssize(causes) < kCauses) {
    const auto variant = static_cast<Index>(random.below(panel.size()));
    if (!is_even(panel.chromosome(variant))) causes.push_back(variant);
  }
  const Matrix inherited =
      panel.standardised(causes, 0, n).cast<double>() * stats::tissue_noise(kCauses, random) / std::sqrt(kCauses);
  return stats::simulate_tissue(effects, std::sqrt(0.5) * inherited +
                                             std::sqrt(0.15) * stats::tissue_noise(n, random)(homes_, Eigen::all) +
                                             std::sqrt(0.35) * noise);
}

bool Population::needs_model(const stats::Traits& traits) const {
  return stats::seen_inflation(traits, check_panel_) || stats::predicted_inflation(traits, pairs_);
}

double Population::alpha_for(const stats::Traits& traits) const {
  const auto space_at = [&, phi = kinship_.without("")](double alpha) {
    return stats::dense_covariance(phi.cast<double>(), alpha, traits.basis());
  };
  return stats::fit_kinship(space_at, stats::kAlphas, traits.profile().columns(), Matrix()).alpha;
}

stats::SharedCovariance Population::space(const std::string& chromosome, double alpha, const Matrix& basis) const {
  const std::scoped_lock lock(mutex_);
  auto& space = spaces_[{chromosome, alpha}];
  if (!space) space = stats::dense_covariance(kinship_.without(chromosome).cast<double>(), alpha, basis);
  return space;
}

Rates Population::rejection_rates(int n_studies, const std::vector<double>& levels) const {
  const stats::Panel& panel = kinship_.panel();
  std::vector<std::string> tests = default_tests();
  tests.insert(tests.end(), {"interaction", "effects", "cell-types"});
  std::vector<Rates> counts(n_studies);
  parallel_for(n_studies, [&](std::ptrdiff_t study) {
    Random random(5, study);
    stats::Phenotypes phenotypes = phenotypes_of(compositions(true, covariates_[0].values, 1, random));
    phenotypes.interaction = covariates_[0].values;
    const stats::Traits traits(phenotypes, covariates_, panel.n_samples());
    const bool mixed = needs_model(traits);
    const double alpha = mixed ? alpha_for(traits) : 0;
    SimulatedScan unadjusted(traits, default_tests());
    for (const auto& [contigs, variants] : panel.groups()) {
      const std::string& chromosome = contigs[0];
      if (!is_even(chromosome)) continue;
      SimulatedScan scan(traits, tests,
                         mixed ? space(chromosome, alpha, traits.basis()) : stats::independent_samples());
      for (const Index variant : variants) {
        scan.add(dosages(variant));
        if (variant % 4 == 0) unadjusted.add(dosages(variant));
      }
      tally("", scan.finish(), levels, counts[study]);
    }
    tally("unadjusted ", unadjusted.finish(), levels, counts[study]);
  });
  return pooled_rates(counts);
}

double Population::share_mixed(int n_studies, double factor) const {
  return share_of(n_studies, kinship_.panel().size(), [&](Random random) {
    const Vector cause = dosages(draw_common_variant(random));
    const stats::Phenotypes phenotypes = phenotypes_of(compositions(false, cause, factor, random));
    return needs_model(stats::Traits(phenotypes, covariates_, cause.size()));
  });
}

std::pair<double, double> Population::power(int n_studies, double factor) const {
  const auto finds = [&](bool everybody, Random random) {
    const Index variant = draw_common_variant(random);
    const Vector cause = dosages(variant);
    std::vector<Index> kept;
    std::set<Index> homes;
    for (Index i = 0; i < cause.size(); ++i) {
      if (homes.insert(homes_[i]).second || everybody) kept.push_back(i);
    }
    const stats::Phenotypes phenotypes = phenotypes_of(compositions(true, cause, factor, random)(kept, Eigen::all));
    const stats::Traits traits(phenotypes, {{"sex", covariates_[0].values(kept), {}}}, std::ssize(kept));
    SimulatedScan scan(traits, default_tests(),
                       everybody ? space("2", alpha_for(traits), traits.basis()) : stats::independent_samples());
    scan.add(cause(kept));
    return scan.finish().at("p_value")[0] < std::log(5e-8);
  };
  return {share_of(n_studies, kinship_.panel().size(), std::bind_front(finds, true)),
          share_of(n_studies, kinship_.panel().size(), std::bind_front(finds, false))};
}

}  // namespace composcan::test
