#include "tools/gwas.h"

#include "engine/genotypes/variant_lookup.h"
#include "io/chromosome.h"
#include "io/text.h"
#include "support/error.h"
#include "tools/commands.h"
#include "tools/survival.h"

namespace composcan::tools {
namespace {

io::Selection selection_of(const GwasFlags& flags) {
  io::Selection selection;
  for (const std::string& chromosome : flags.genotypes.karyotype().expand(flags.chromosomes))
    selection.regions.push_back({chromosome});
  for (const std::string& range : flags.ranges) {
    const auto region = engine::parse_region(range, flags.genotypes.karyotype());
    if (!region) throw Error("--range {} is no range. Write it as 7:1-5000000.", io::in_quotes(range));
    selection.regions.push_back(*region);
  }
  if (flags.shard.empty()) return selection;
  std::string_view shard = flags.shard;
  selection.part = io::parse_exactly<std::uint32_t>(io::take_field(shard, '/')).value_or(0);
  selection.n_parts = io::parse_exactly<std::uint32_t>(shard).value_or(0);
  if (selection.part < 1 || selection.part > selection.n_parts) {
    throw Error("--shard {} is no part of a whole. Write K/N with K from 1 to N, such as 3/20.",
                io::in_quotes(flags.shard));
  }
  return selection;
}

void add_kinship_flags(Flags& flags, GwasFlags& gwas) {
  flags.section("Relatives and structure");
  flags
      .add("--kinship", gwas.kinship,
           "auto: a mixed model if a check finds the need; always; none; or a matrix from GCTA or plink2")
      .input();
  flags.add("--kinship-from", gwas.kinship_from, "Genotype files of the whole genome, for a job that scans a part")
      .input();
  flags.add("--pcs", gwas.settings.pcs, "Add this many principal components of the genotypes to the covariates")
      .within(0, 200);
}

void add_sample_flags(Flags& flags, engine::CohortOptions& cohort) {
  flags.section("Samples");
  engine::CovariateOptions& covariates = cohort.covariates;
  flags.add("--covar", covariates.files, "Tables of covariates").input();
  flags.add("--covar-name", covariates.names, "Covariate columns to use (default: all)").comma_separated();
  flags.add("--categorical", covariates.categorical, "Numeric columns to treat as categories").comma_separated();
  flags.add("--sex", covariates.sex_column, "Covariate column of sex, for chromosome X (default: one named sex)");
  add_list_flags(flags, cohort.lists);
  add_id_flags(flags, cohort.ids, "the genotypes'");
}

void add_variant_flags(Flags& flags, GwasFlags& gwas) {
  engine::FilterSettings& filters = gwas.settings.filters;
  flags.section("Variants");
  flags.add("--maf", filters.maf, "Lowest minor allele frequency").within(0, 0.5);
  flags.add("--mac", filters.mac, "Lowest minor allele count").within(0, 1e9);
  flags.add("--max-missing", filters.max_missing, "Highest share of missing calls").within(0, 1);
  flags.add("--min-info", filters.min_info, "Lowest imputation quality").within(0, 1);
  flags
      .add("--hwe", filters.hwe,
           "Lowest hwe_p, which tests for too many heterozygotes (default: 1e-10, given a whole genome)")
      .within(0, 1);
  flags.add("--extract", filters.extract, "List of variant IDs to test").input();
  flags.add("--exclude", filters.exclude, "List of variant IDs to leave out").input();
  flags.add("--chr", gwas.chromosomes, "Chromosomes, such as 7,8 or 1-22").comma_separated();
  flags.add("--range", gwas.ranges, "Positions, such as 7:1-5000000").excludes("--chr");
  flags.add("--shard", gwas.shard, "K/N: the K-th of N near-equal parts of the input");
}

void add_test_flags(Flags& flags, engine::ScanSettings& settings) {
  flags.section("Tests");
  std::vector<std::string> tests;
  for (const stats::TestKind* kind : stats::test_kinds()) {
    if (kind->use != stats::TestKind::Use::by_own_flag) tests.emplace_back(kind->name);
  }
  flags.add("--tests", settings.tests, "Tests to run (default: all that the inputs allow, except cell-types)")
      .comma_separated()
      .one_of(tests);
  flags.add_switch("--effects", settings.effects,
                   "Add each cell type's and lineage's slope, standard error and p-value; meta needs them");
  flags.add("--method", settings.method, "microbiomegwas reproduces the results of MicrobiomeGWAS")
      .one_of({"exact", "microbiomegwas"});
  flags.add("--reference-type", settings.reference_type, "Denominator of the cell types' log-ratios");
  flags.add("--interaction", settings.interaction, "Also test the interaction with this covariate");
  flags.add_switch("--no-screen", settings.no_screen,
                   "From 1,000 samples on, keep the slower tests on all pairs of samples");
}

// The last sections of both kinds of scan.
void add_run_flags(Flags& flags, GwasFlags& gwas) {
  flags.add("--condition", gwas.settings.condition, "Variants to adjust for, by ID or chrom:pos").comma_separated();
  add_kinship_flags(flags, gwas);
  flags.section("Output");
  flags.add("--out", gwas.out, "The run's directory; jobs of one run share it").output().required();
  flags.add_switch("--overwrite", gwas.overwrite, "Replace a run that has other settings, or else redo this job");
  flags.add("--cache", gwas.settings.cache, "A private folder in which jobs share their costly set-up").output();
}

void add_genotype_flags(Flags& flags, GwasFlags& gwas) {
  gwas.genotypes.declare(flags);
  flags.add("--genome-build", gwas.settings.genome_build, "GRCh37 or GRCh38, for X's pseudo-autosomal regions");
}

}  // namespace

void GwasFlags::declare(Flags& flags) {
  add_genotype_flags(flags, *this);
  distances.declare(flags);
  add_sample_flags(flags, settings.cohort);
  add_variant_flags(flags, *this);
  add_test_flags(flags, settings);
  add_run_flags(flags, *this);
}

void GwasFlags::declare_for_survival(Flags& flags) {
  add_genotype_flags(flags, *this);
  add_clinical_flags(flags, settings.cohort.clinical).required();
  add_risk_set_flags(flags, settings.cohort.clinical);
  add_sample_flags(flags, settings.cohort);
  add_variant_flags(flags, *this);
  flags.section("Test");
  flags.add("--fit-p", settings.fit_p, "Below this p-value, a variant's Cox model is fitted in full").within(0, 1);
  flags
      .add("--beyond", settings.beyond,
           "A run of gwas on some of the same people: add the p-value that enrich needs for it")
      .input();
  add_run_flags(flags, *this);
}

engine::ScanOptions GwasFlags::options() const {
  engine::ScanOptions options{settings, genotypes.sources(), selection_of(*this), out, overwrite};
  options.settings.cohort.distances = distances.options();
  options.settings.karyotype = genotypes.karyotype();
  options.settings.set_kinship(kinship);
  options.kinship_sources = genotypes.sources_by_name(kinship_from);
  return options;
}

void add_gwas(Flags& root) {
  const auto gwas = std::make_shared<GwasFlags>();
  Flags flags = root.command("gwas", "Test every variant against the samples' composition or distances",
                             "composcan gwas --vcf chr*.dose.vcf.gz --composition cibersort.csv --tree lm22 --covar "
                             "covariates.tsv --out scan");
  gwas->declare(flags);
  flags.on_run([gwas](Log& log) { engine::run_scan(gwas->options(), log); });
}

}  // namespace composcan::tools
