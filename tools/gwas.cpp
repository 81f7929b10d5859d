#include "tools/gwas.h"

#include "engine/genotypes/variant_lookup.h"
#include "engine/setup/setting_lists.h"
#include "io/chromosome.h"
#include "io/text.h"
#include "support/error.h"
#include "tools/commands.h"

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

}  // namespace

void GwasFlags::declare(Flags& flags, bool of_survival) {
  genotypes.declare(flags);
  flags.add(engine::genome_settings(settings));
  if (of_survival) {
    flags.add("Survival", engine::outcome_settings(settings.cohort.clinical)).required();
  } else {
    flags.add("Composition", engine::distance_settings(settings.cohort.distances));
  }
  flags.add("Samples", engine::sample_settings(settings.cohort));
  flags.add("Variants", engine::filter_settings(settings.filters));
  flags.add("--chr", chromosomes, "Chromosomes, such as 7,8 or 1-22").comma_separated();
  flags.add("--range", ranges, "Positions, such as 7:1-5000000").excludes("--chr");
  flags.add("--shard", shard, "K/N: the K-th of N near-equal parts of the input");
  flags.add("Tests", of_survival ? engine::survival_test_settings(settings) : engine::test_settings(settings));
  flags.add("Known variants, relatives and structure", engine::adjustment_settings(settings));
  flags.add("--kinship-from", kinship_from, "Genotype files of the whole genome, for a job that scans a part").input();
  flags.section("Output");
  flags.add("--out", out, "The run's directory; jobs of one run share it").output().required();
  flags.add("--overwrite", overwrite, "Replace a run that has other settings, or else redo this job");
  flags.add("--cache", settings.cache, "A private folder in which jobs share their costly set-up").output();
}

engine::ScanOptions GwasFlags::options() const {
  engine::ScanOptions options{settings, genotypes.sources(), selection_of(*this), out, overwrite};

  options.settings.karyotype = genotypes.karyotype();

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
