#include "engine/genotypes/sex_chromosome.h"

#include <algorithm>
#include <atomic>

#include "engine/genotypes/variant_lookup.h"
#include "engine/samples/sample_join.h"
#include "io/chromosome.h"

namespace composcan::engine {
namespace {

using io::Sex;

bool mostly_known(const std::vector<Sex>& sexes) {
  return 2 * std::ranges::count(sexes, Sex::unknown) < std::ssize(sexes);
}

std::vector<Sex> sexes_beside(const io::GenotypeSource& source, const std::vector<io::SampleId>& samples) {
  const auto file = io::open_genotypes(source);
  const std::vector<Sex> all = file->sexes();
  if (all.empty()) return {};
  std::vector<Sex> sexes;
  for (const std::uint32_t column : genotype_columns(samples, file->samples(), source.path.string()))
    sexes.push_back(all[column]);
  return sexes;
}

// A vote over the file's first records that have haploid calls, so that every job of a run finds the same.
std::vector<Sex> sexes_from_ploidy(const io::GenotypeSource& source, const std::vector<io::SampleId>& samples) {
  constexpr int kVoters = 100;
  std::atomic<int> n_voters = 0;
  std::vector<int> haploid_lead(samples.size());
  const auto vote = [&](const io::Variant&, const io::Calls& calls) -> InOrder {
    if (std::ranges::count(calls.ploidy, 1) == 0) return {};
    return [&, ploidy = std::vector(calls.ploidy.begin(), calls.ploidy.end())] {
      if (n_voters++ >= kVoters) return;
      for (std::size_t i = 0; i < ploidy.size(); ++i) haploid_lead[i] += ploidy[i] == 1 ? 1 : ploidy[i] == 2 ? -1 : 0;
    };
  };
  visit_variants(source, samples, {{std::string(source.karyotype.x())}},
                 {[](const io::Variant&) { return true; }, vote, [&] { return n_voters >= kVoters; }});
  std::vector<Sex> sexes(samples.size());
  std::ranges::transform(haploid_lead, sexes.begin(), [](int lead) {
    return lead > 0 ? Sex::male : lead < 0 ? Sex::female : Sex::unknown;
  });
  return sexes;
}

}  // namespace

std::vector<Sex> find_sexes(std::vector<Sex> from_table, const io::GenotypeSource& source,
                            const std::vector<io::SampleId>& samples, Log& log) {
  std::vector<Sex> sexes = std::move(from_table);
  const char* origin = "the covariate table";
  if (!mostly_known(sexes) && source.format != io::GenotypeFormat::vcf) {
    sexes = sexes_beside(source, samples);
    origin = "the genotypes' sample file";
  }
  if (!mostly_known(sexes) && !source.is_plink() && !io::files_of(source).empty()) {
    sexes = sexes_from_ploidy(source, samples);
    origin = "the ploidy of the calls";
  }
  if (!mostly_known(sexes)) {
    log.note(
        "chromosome X is skipped, as sex is unknown: add a column 'sex' (male and female, or 1 and 2) to the --covar "
        "table, or name one with --sex");
    return {};
  }
  log.note("chromosome X: sex from {}: {} male, {} female, {} unknown", origin, std::ranges::count(sexes, Sex::male),
           std::ranges::count(sexes, Sex::female), std::ranges::count(sexes, Sex::unknown));
  return sexes;
}

stats::Covariate sex_covariate(const std::vector<Sex>& sexes) {
  const auto level = [&](Index i) { return static_cast<double>(sexes[i]); };
  return {"sex", Vector::NullaryExpr(std::ssize(sexes), level), {"unknown", "male", "female"}};
}

bool is_haploid_in_males(const io::Variant& variant, const io::Calls& calls, const io::Karyotype& karyotype,
                         const std::string& genome_build) {
  if (std::ranges::find(calls.ploidy, 1) != calls.ploidy.end()) return true;
  if (!karyotype.is_human()) return !variant.pseudo_autosomal;
  const std::uint32_t first_ends = genome_build == "GRCh38" ? 2'781'479 : 2'699'520;
  const std::uint32_t second_starts = genome_build == "GRCh37" ? 154'931'044 : 155'701'383;
  return !variant.pseudo_autosomal && variant.position > first_ends && variant.position < second_starts;
}

void double_hidden_haploid_dosages(const io::Calls& calls, const std::vector<Sex>& sexes) {
  if (!calls.ploidy_hidden) return;
  io::double_haploid_dosages(calls.dosages, [&](std::size_t i) {
    return sexes[i] == Sex::male && (calls.ploidy.empty() || calls.ploidy[i] == 0);
  });
}

}  // namespace composcan::engine
