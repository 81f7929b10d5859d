#include "engine/setup/setting_lists.h"

#include <initializer_list>

#include "io/compositions/taxonomy.h"

namespace composcan::engine {
namespace {

Setting::Rules within(double lowest, double highest) { return {.within = {{lowest, highest}}}; }

SettingList concatenated(std::initializer_list<SettingList> lists) {
  SettingList all;
  for (const SettingList& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

SettingList of_composition_alone(ScanSettings& settings) {
  return concatenated({distance_settings(settings.cohort.distances), test_settings(settings)});
}

}  // namespace

SettingList composition_settings(CompositionOptions& options) {
  io::CompositionChoices& table = options.table;
  SettingList list{{"composition", &options.path, "Table of cell types: proportions, percentages or counts"},
                   {"cell-types", &table.cell_types, "Columns to use as cell types (default: all that look like one)"},
                   {"drop-columns", &table.drop_columns, "Columns of the composition to leave out"},
                   {"type-col", &table.type_column, "For a table with a row for each cell: the column of cell types"},
                   {"sample-col", &table.sample_column, "The composition's column of sample names"},
                   {"samples-in",
                    &table.samples_in,
                    "Whether samples are rows or columns (default: detected)",
                    {.one_of = {"rows", "columns"}}},
                   {"pool", &options.pool, "Join the samples of one donor: add counts, or average shares"},
                   {"rank",
                    &table.rank,
                    "Taxonomic rank to analyse (default: the lowest)",
                    {.one_of = {io::kRanks.begin(), io::kRanks.end()}}},
                   {"min-prevalence", &options.min_prevalence,
                    "Leave out types found in less than this share of the samples", within(0, 1)},
                   {"min-cells", &options.min_cells, "Leave out samples with fewer counted cells", within(0, 1e15)},
                   {"pseudocount", &options.pseudocount,
                    "For log-ratios: added to proportions (1e-4), or put for a count of 0 (1)", within(0, 1e6)},
                   {"cell-map", &options.cell_map, "Two columns: a cell type, and the group or node that it joins"},
                   {"tree", &options.tree, "Lineage in Newick, or lm22 for CIBERSORT's 22 types"}};
  for (Setting& setting : std::span(list).subspan(1)) setting.rules.needs = list[0].name;
  return list;
}

SettingList distance_settings(DistanceOptions& options) {
  return concatenated({composition_settings(options.composition),
                       {{"metric", &options.metrics, kMetricHelp, {.needs = "composition"}},
                        {"distance",
                         &options.files,
                         "Distance matrices in place of a composition, each FILE or NAME=FILE",
                         {.excludes = "composition"}},
                        {"distance-ids", &options.ids, "The samples of an unlabelled matrix", {.needs = "distance"}}}});
}

SettingList list_settings(SampleLists& lists) {
  return {{"keep", &lists.keep, "List of samples to keep"}, {"remove", &lists.remove, "List of samples to leave out"}};
}

SettingList id_settings(IdOptions& options, const std::string& whose_names) {
  return {{"id-map", &options.map, "Two columns: the composition's names and " + whose_names},
          {"id-pattern", &options.pattern, "Regular expression for the part of every name that is the donor's"}};
}

SettingList outcome_settings(ClinicalOptions& options, bool fits_cox) {
  const SettingList risk_sets{
      {"entry", &options.entry, "Column of the times at which people came under observation, on the scale of --time"},
      {"strata", &options.strata, "Columns whose categories each get their own baseline hazard"}};
  return concatenated({{{"clinical", &options.path, "Table of outcomes"},
                        {"time", &options.time, "Column of follow-up times"},
                        {"event", &options.event, "Column of events: 0/1, false/true or alive/dead"},
                        {"censored",
                         &options.censored,
                         "In place of --event, a column that is 1 for the censored",
                         {.excludes = "event"}}},
                       fits_cox ? risk_sets : SettingList()});
}

SettingList sample_settings(CohortOptions& cohort) {
  CovariateOptions& covariates = cohort.covariates;
  return concatenated(
      {{{"covar", &covariates.files, "Tables of covariates"},
        {"covar-name", &covariates.names, "Covariate columns to use (default: all)"},
        {"categorical", &covariates.categorical, "Numeric columns to treat as categories"},
        {"sex", &covariates.sex_column, "Covariate column of sex, for chromosome X (default: one named sex)"}},
       list_settings(cohort.lists),
       id_settings(cohort.ids, "the genotypes'")});
}

SettingList filter_settings(FilterSettings& filters) {
  return {{"maf", &filters.maf, "Lowest minor allele frequency", within(0, 0.5)},
          {"mac", &filters.mac, "Lowest minor allele count", within(0, 1e9)},
          {"max-missing", &filters.max_missing, "Highest share of missing calls", within(0, 1)},
          {"min-info", &filters.min_info, "Lowest imputation quality", within(0, 1)},
          {"hwe", &filters.hwe,
           "Lowest hwe_p, which tests for too many heterozygotes (default: 1e-10, given a whole genome)", within(0, 1)},
          {"extract", &filters.extract, "List of variant IDs to test"},
          {"exclude", &filters.exclude, "List of variant IDs to leave out"}};
}

SettingList test_settings(ScanSettings& settings) {
  std::vector<std::string> tests;
  for (const stats::TestKind* kind : stats::test_kinds()) {
    if (kind->use != stats::TestKind::Use::by_own_flag) tests.emplace_back(kind->name);
  }
  return {
      {"tests",
       &settings.tests,
       "Tests to run (default: all that the inputs allow, except cell-types)",
       {.one_of = tests}},
      {"effects", &settings.effects,
       "Add each cell type's and lineage's slope, standard error and p-value; meta needs them"},
      {"method",
       &settings.method,
       "microbiomegwas reproduces the results of MicrobiomeGWAS",
       {.one_of = {"exact", "microbiomegwas"}}},
      {"reference-type", &settings.reference_type, "Denominator of the cell types' log-ratios"},
      {"interaction", &settings.interaction, "Also test the interaction with this covariate"},
      {"no-screen", &settings.on_all_pairs, "From 1,000 samples on, keep the slower tests on all pairs of samples"}};
}

SettingList survival_test_settings(ScanSettings& settings) {
  return {{"fit-p", &settings.fit_p, "Below this p-value, a variant's Cox model is fitted in full", within(0, 1)},
          {"beyond", &settings.beyond,
           "A run of gwas on some of the same people: add the p-value that enrich needs for it"},
          {"beyond-id", &settings.beyond_id},
          {"clinical-covar-name", &settings.cohort.clinical.covariate_names}};
}

SettingList adjustment_settings(ScanSettings& settings) {
  return {
      {"condition", &settings.condition, "Variants to adjust for, by ID or chrom:pos"},
      {"kinship",
       &settings.kinship,
       "auto: a mixed model if a check finds the need; always; none; or a matrix from GCTA or plink2",
       {.may_name_file = true}},
      {"kinship", &settings.kinship_file},
      {"pcs", &settings.pcs, "Add this many principal components of the genotypes to the covariates", within(0, 200)}};
}

SettingList genome_settings(ScanSettings& settings) {
  return {{"genome-build", &settings.genome_build, "GRCh37 or GRCh38, for X's pseudo-autosomal regions"},
          {"autosomes", &settings.karyotype.autosomes}};
}

SettingList all_settings(ScanSettings& settings, bool of_survival) {
  const SettingList survival =
      concatenated({outcome_settings(settings.cohort.clinical), survival_test_settings(settings)});
  return concatenated({of_composition_alone(settings), sample_settings(settings.cohort),
                       filter_settings(settings.filters), adjustment_settings(settings), genome_settings(settings),
                       of_survival ? survival : SettingList()});
}

ScanSettings without_composition(ScanSettings settings) {
  ScanSettings defaults;
  const SettingList usual = of_composition_alone(defaults);
  for (std::size_t k = 0; const Setting& setting : of_composition_alone(settings))
    std::visit([&]<class Value>(Value* own) { *own = *std::get<Value*>(usual[k++].target); }, setting.target);
  return settings;
}

}  // namespace composcan::engine
