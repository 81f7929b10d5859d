#include "tests/calibration/nulls.h"

#include "stats/simulation/tissue.h"
#include "support/parallel.h"
#include "tests/calibration/simulated_scan.h"

namespace composcan::test {
namespace {

class NullStudy {
 public:
  NullStudy(const Null& null, int index) : null_(null), random_(7, index), n_(null.n_samples) {
    population_ = Vector::NullaryExpr(n_, [&](Index i) {
      return null.cline ? random_.uniform() : static_cast<double>(static_cast<double>(i) < null.minority * n_);
    });
    stats::TissueEffects effects(n_);
    effects.shift(population_, 0, null.population_shift);
    effects.widen(population_, null.population_spread);
    Matrix noise = stats::tissue_noise(n_, random_);
    if (null.has_main_effect()) plant_main_effect(effects, noise);
    Matrix proportions = stats::simulate_tissue(effects, noise);
    if (null.sparse_type) make_sparse(proportions);
    phenotypes_ = phenotypes_of(proportions);
    if (!null.outlier) return;
    Matrix d = phenotypes_.distances.sources()[0].matrix;
    d.col(0).tail(n_ - 1).array() += 4;
    d.row(0) = d.col(0).transpose().eval();
    phenotypes_.distances = {};
    phenotypes_.distances.add("d", {std::move(d)});
  }

  // For each column: the number of variants at or below each level, and then of all that have a p-value.
  Rates count(int n_variants, const std::vector<double>& levels) {
    const std::vector<stats::Covariate> covariates{{"population", population_, {}}};
    if (n_ >= stats::kLargeCohort) phenotypes_ = as_large(std::move(phenotypes_));
    const stats::Phenotypes without_interaction = phenotypes_;
    phenotypes_.interaction = population_;
    std::vector<std::string> tests = default_tests();
    tests.insert(tests.end(), {"interaction", "effects", "cell-types"});
    if (null_.has_main_effect()) tests = {"interaction"};
    const stats::Traits traits(phenotypes_, covariates, n_);
    const stats::Traits published_traits(without_interaction, covariates, n_);
    SimulatedScan scan(traits, tests);
    std::optional<SimulatedScan> published;
    if (!null_.has_main_effect() && !phenotypes_.large)
      published.emplace(published_traits, std::vector<std::string>{"microbiomegwas"});
    Rates counts;
    for (int variant = 1; variant <= n_variants; ++variant) {
      const Vector g = null_.has_main_effect() ? draw_given_composition() : draw_variant();
      scan.add(g);
      if (published) published->add(null_.poorly_imputed ? g.array().round() : g);
      if (variant % 2048 != 0 && variant != n_variants) continue;
      tally("", scan.finish(), levels, counts);
      if (published) tally("published ", published->finish(), levels, counts);
    }
    return counts;
  }

 private:
  // A study has one composition, so only one variant could be its cause. But genotypes that are drawn anew from their
  // distribution given the abundances have, together with those, the same joint distribution as that cause.
  void plant_main_effect(const stats::TissueEffects& effects, Matrix& noise) {
    stats::TissueEffects one_allele(2);
    one_allele.shift(Vector{{-1.0, 1.0}}, 0, null_.shift_per_allele);
    const Vector shift = one_allele.log_shifts.row(1);
    const Vector frequencies = 0.3 + null_.frequency_gap * (population_.array() - 0.5);
    const Vector cause = draw_genotypes(frequencies, random_);
    const stats::LuFactors covariance(stats::tissue_noise_covariance());
    chances_.resize(n_, 3);
    for (Index i = 0; i < n_; ++i) {
      const auto spread_of = [&](double g) { return std::pow(null_.spread_per_allele, g - 0.6); };
      const auto shift_of = [&](double g) -> Vector { return (g - 0.6) * shift / effects.spread[i]; };
      noise.row(i) = spread_of(cause[i]) * noise.row(i) + shift_of(cause[i]).transpose();
      const double f = frequencies[i];
      chances_.row(i) << (1 - f) * (1 - f), 2 * f * (1 - f), f * f;
      for (int g = 0; g < 3; ++g) {
        const Vector own = (noise.row(i).transpose() - shift_of(g)) / spread_of(g);
        chances_(i, g) *= std::exp(-own.dot(covariance.solve(own).col(0)) / 2) / std::pow(spread_of(g), own.size());
      }
      chances_.row(i) /= chances_.row(i).sum();
    }
  }

  Vector draw_given_composition() {
    return Vector::NullaryExpr(n_, [&](Index i) {
      const double u = random_.uniform();
      return static_cast<double>(u > chances_(i, 0)) + static_cast<double>(u > 1 - chances_(i, 2));
    });
  }

  void make_sparse(Matrix& proportions) {
    constexpr Index kCd8 = 3;
    for (Index i = 0; i < n_; ++i) {
      if (i % 4 != 0) proportions(i, kCd8) = 0;
      proportions.row(i) /= proportions.row(i).sum();
    }
  }

  // Until one passes the default filters: a minor allele frequency of 0.05 and a count of 10.
  Vector draw_variant() {
    for (;;) {
      const double f = null_.sparse_type ? 0.05 : 0.05 + 0.45 * random_.uniform();
      const double sd = std::sqrt(null_.fst * f * (1 - f));
      const double first = std::clamp(f + sd * random_.normal(), 0.0, 1.0);
      const double second = std::clamp(f + sd * random_.normal(), 0.0, 1.0);
      const Vector frequencies = first + (second - first) * population_.array();
      Vector g = null_.poorly_imputed ? poorly_imputed(frequencies) : draw_genotypes(frequencies, random_);
      if (std::min(g.sum(), 2.0 * n_ - g.sum()) >= std::max(10.0, 0.1 * n_)) return g;
    }
  }

  // Each haplotype lies anywhere between its allele and the frequency, for an R2 of about a third.
  Vector poorly_imputed(const Vector& frequencies) {
    const auto haplotype = [&](double f) {
      const double allele = random_.uniform() < f ? 1 : 0;
      return f + random_.uniform() * (allele - f);
    };
    return frequencies.unaryExpr([&](double f) { return haplotype(f) + haplotype(f); });
  }

  const Null& null_;
  Random random_;
  int n_;
  Vector population_;
  Matrix chances_;  // of each sample's three genotypes
  stats::Phenotypes phenotypes_;
};

}  // namespace

std::vector<Null> scan_nulls() {
  return {
      {.name = "plain null"},
      {.name = "covariate shifts the composition", .population_shift = 2},
      {.name = "two populations differ in mean", .fst = 0.05, .population_shift = 2},
      {.name = "two populations differ in spread", .fst = 0.05, .population_spread = 1.5},
      {.name = "a cline in both", .cline = true, .fst = 0.05, .population_shift = 2, .population_spread = 1.5},
      {.name = "a 15% minority (Fst 0.15) differs in spread", .minority = 0.15, .fst = 0.15, .population_spread = 2},
      {.name = "spread differs with the covariate", .population_spread = 2},
      {.name = "poor imputation", .poorly_imputed = true},
      {.name = "one outlier", .outlier = true},
      {.name = "a type is 0 in 75% of samples; MAF 0.05", .sparse_type = true},
      {.name = "50 samples", .n_samples = 50}};
}

std::vector<Null> interaction_nulls() {
  return {
      {.name = "a main effect", .shift_per_allele = 1.3},
      {.name = "spread differs with the covariate", .population_spread = 2},
      {.name = "spread differs with the genotype", .spread_per_allele = 1.3},
      {.name = "a main effect, at frequencies of 0.1 and 0.5", .shift_per_allele = 1.3, .frequency_gap = 0.4},
      {.name = "the same along a cline, which changes the spread",
       .cline = true,
       .population_spread = 1.5,
       .shift_per_allele = 1.3,
       .frequency_gap = 0.4},
      {.name = "a main effect, and twice the spread in one group", .population_spread = 2, .shift_per_allele = 1.3}};
}

Rates rejection_rates(const Null& null, int n_studies, int variants_each, const std::vector<double>& levels) {
  std::vector<Rates> counts(n_studies);
  parallel_for(n_studies, [&](std::ptrdiff_t index) {
    counts[index] = NullStudy(null, static_cast<int>(index)).count(variants_each, levels);
  });
  return pooled_rates(counts);
}

}  // namespace composcan::test
