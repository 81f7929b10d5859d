#include <fmt/format.h>

#include "engine/report/sections.h"
#include "stats/traits/anchors.h"
#include "support/version.h"

namespace composcan::engine {
namespace {

std::string tests_sentences(const ScanSettings& settings, const io::RunRecord& run) {
  const stats::TestPlan plan = settings.plan();
  std::string text;
  std::vector<std::string_view> names;
  std::vector<std::string_view> combined;
  for (const stats::TestKind* kind : plan.kinds) {
    text += fmt::format(
        "{} ", run.method.on_traits && !kind->method_on_traits.empty() ? kind->method_on_traits : kind->method);
    names.push_back(kind->name);
    if (plan.combines(*kind)) combined.push_back(kind->name);
  }
  // Those sentences describe this release's statistics.
  const bool current = run.numerics == stats::kNumericsRevision;
  if (!current)
    text = fmt::format("The tests ({}) were those of composcan {}. ", fmt::join(names, ", "), run.program_version);
  if (!settings.interaction.empty()) text += fmt::format("The interacting covariate was {}. ", settings.interaction);
  if (plan.takes_hard_calls() || settings.cohort.of_survival()) return text;
  if (current && std::ranges::any_of(plan.kinds, &stats::TestKind::guarded)) {
    text +=
        "P-values below 0.01 were raised, where needed, to those from exact permutation moments and from a model in "
        "which the genotype's variance follows the covariates and any ancestry that was modelled. ";
  }
  return text +
         fmt::format("A variant's p-values ({}) were combined by the Cauchy method. ", fmt::join(combined, ", "));
}

std::string inputs_sentences(const ScanCohort& cohort) {
  std::vector<std::string> covariates;
  std::ranges::transform(cohort.covariates, std::back_inserter(covariates), &stats::Covariate::name);
  std::string text = covariates.empty() ? "No covariates were used. "
                                        : fmt::format("The covariates were {}. ", fmt::join(covariates, ", "));
  if (cohort.composition)
    text += fmt::format("Compositions had {} cell types. ", cohort.composition->cell_types.size());
  if (!cohort.phenotypes.distances.names().empty())
    text += fmt::format("Distances between samples: {}. ", fmt::join(cohort.phenotypes.distances.names(), ", "));
  if (cohort.phenotypes.large && !cohort.phenotypes.distances.names().empty()) {
    text += fmt::format(
        "As the cohort is large, the tests took each sample's principal coordinates and mean distance from its "
        "distances to {} anchor samples. ",
        stats::kAnchors);
  }
  return text;
}

const char* subject_of(const Findings& findings) {
  return findings.is_of_survival() ? "survival" : "cell-type composition";
}

std::string scan_sentences(const Findings& findings) {
  const io::RunRecord& run = findings.run->run;
  const FilterSettings& filters = findings.settings.filters;
  std::string text = fmt::format(
      "We tested {} variants for association with {} in {} samples with composcan {}. Variants "
      "needed a "
      "minor allele frequency of at least {}, a minor allele count of at least {}{} and at most {:g}% missing calls. ",
      grouped(findings.track.n_variants()), subject_of(findings), grouped(run.n_samples), run.program_version,
      filters.maf, filters.mac,
      filters.min_info ? fmt::format(", an imputation quality of at least {}", *filters.min_info) : "",
      100 * filters.max_missing);
  if (findings.inputs) text += inputs_sentences(findings.inputs->scan().cohort());
  if (findings.settings.pcs > 0)
    text +=
        fmt::format("The first {} principal components of the genotypes were covariates too. ", findings.settings.pcs);
  return text + run.kinship.summary + ' ' + tests_sentences(findings.settings, run);
}

std::string file_sentences(const Findings& findings) {
  const std::string n_variants = grouped(findings.track.n_variants());
  if (!findings.is_meta_analysis())
    return fmt::format("We tested {} variants for association with {} with composcan. ", n_variants,
                       subject_of(findings));
  return fmt::format(
      "We combined the cohorts' scans of cell-type composition at {} variants with composcan. After aligning alleles, "
      "the "
      "effects on each cell type and lineage, and on the spread, were pooled by inverse variance with fixed effects, "
      "and "
      "heterogeneity was tested with Cochran's Q. Tests without a sign were combined by normal scores, weighted by the "
      "square root of the sample size. A variant's p-values were combined by the Cauchy method. ",
      n_variants);
}

std::string loci_sentences(const Findings& findings) {
  const HitsOptions& options = findings.options.hits;
  std::string text = fmt::format(
      "Variants with p ≤ {:g} were clumped (r² ≥ {:g} within {:g} kb). At each locus, independent signals were "
      "selected forwards "
      "on the genotypes, at a conditional p of {}. Each signal's 95% credible set was computed given the others, "
      "assuming one causal variant for each. ",
      options.p, options.clumps.r2, options.clumps.kb,
      options.p < 1e-5 ? fmt::format("{:g}", options.p)
                       : "0.01 over the locus's number of variants (between 1e-5 and 1e-4)");
  if (findings.run->run.numerics != stats::kNumericsRevision)
    text += fmt::format("Conditional tests and effects were computed with composcan {}. ", program_version());
  if (findings.inputs->scan().cohort().composition)
    text += "Fold changes are those of a lineage's abundance relative to all other cells, for each effect allele. ";
  if (std::ranges::any_of(findings.hits, [](const Hit& hit) { return !std::isnan(hit.permutation_p); }))
    text += "Permutation p-values of lead variants were estimated by adaptive multilevel splitting. ";
  if (findings.hazards)
    text +=
        fmt::format("Hazard ratios of lead variants came from Cox regression, adjusted for the scan's covariates{}{}. ",
                    findings.options.clinical.covariate_names.empty() ? "" : " and for ",
                    fmt::join(findings.options.clinical.covariate_names, ", "));
  return text;
}

std::string risk_set_sentences(const ClinicalOptions& clinical) {
  std::string text =
      clinical.entry.empty() ? "" : fmt::format("People entered the risk sets at '{}'. ", clinical.entry);
  return clinical.strata.empty()
             ? text
             : text + fmt::format("Cox models were stratified by {}. ", fmt::join(clinical.strata, ", "));
}

std::string enrichment_sentences(const Enrichments& enrichments, double alpha) {
  std::string text = fmt::format(
      "The top {} variants were thinned to leads 500 kb apart, and the number with p < {:g} in {} was compared with "
      "circular shifts of that study along the genome. ",
      grouped(enrichments.columns.front().top), alpha, enrichments.study);
  if (enrichments.overlap.kind == Overlap::Kind::adjusted)
    return text + fmt::format(
                      "For the {} people in both scans, the composition's traits were first regressed out of the "
                      "martingale residuals. ",
                      grouped(enrichments.overlap.n_shared));
  if (enrichments.overlap.kind != Overlap::Kind::unknown) return text;
  return text +
         "To allow for shared people, that number was adjusted for the trend of the second study's significance with "
         "the scan's rank. ";
}

}  // namespace

std::string methods_text(const Findings& findings) {
  std::string text = findings.run ? scan_sentences(findings) : file_sentences(findings);
  text += fmt::format("The genomic inflation factor was {:.2f}. ", findings.lambdas.front().second);
  if (findings.inputs && !findings.hits.empty()) text += loci_sentences(findings);
  if (!findings.options.hits.genes.empty())
    text += fmt::format("Genes were taken from {}. ", findings.options.hits.genes.filename().string());
  if (findings.survival_scan)
    text += tests_sentences(findings.survival_scan->settings, findings.survival_scan->run->run);
  for (const auto& [kind, enrichments] : findings.enrichments)
    text += enrichment_sentences(enrichments, findings.options.enrichment.alpha);
  if (findings.survival)
    text +=
        "Each cell type's log-ratio was related to survival by Cox regression with Efron's method for ties, with "
        "Holm's adjustment. ";
  text += risk_set_sentences(findings.is_of_survival() ? findings.settings.cohort.clinical : findings.options.clinical);
  text.pop_back();
  return text;
}

}  // namespace composcan::engine
