#include "tests/calibration/power.h"

#include <numeric>

#include <boost/math/special_functions/beta.hpp>

#include "engine/composition/composition.h"
#include "io/text.h"
#include "stats/centring.h"
#include "stats/distributions/kernel_spectrum.h"
#include "stats/normal_scores.h"
#include "stats/simulation/tissue.h"
#include "stats/tails.h"
#include "support/parallel.h"
#include "tests/calibration/simulated_scan.h"

namespace composcan::test {
namespace {

constexpr Index kSamples = 318;

Matrix draw_compositions(const Matrix& real, Index n, Random& random) {
  if (real.rows() < n) return stats::simulate_tissue(stats::TissueEffects(n), stats::tissue_noise(n, random));
  std::vector<Index> rows(real.rows());
  std::iota(rows.begin(), rows.end(), 0);
  random.shuffle(std::span(rows));
  rows.resize(n);
  return real(rows, Eigen::all);
}

void plant(const Signal& signal, const Vector& doses, Matrix& p, Random& random) {
  const engine::CellTree tree("lm22");
  const Matrix below =
      stats::node_proportions(tree.topology(), Matrix::Identity(p.cols(), p.cols()), tree.nodes_of(lm22_types(), ""));
  Vector log_factors = Vector::NullaryExpr(p.cols(), [&] { return signal.random_sd * random.normal(); });
  for (const auto& [node, factor] : signal.factors)
    log_factors += std::log(factor) * below.col(tree.find(node).value());
  for (Index type = 0; type < p.cols(); ++type) {
    const Eigen::ArrayXd logs = (p.col(type).array() > 0).select(p.col(type).array().log(), 0);
    const double mean = logs.sum() / static_cast<double>(std::max<Index>((p.col(type).array() > 0).count(), 1));
    const Eigen::ArrayXd widened = (logs - mean) * ((std::log(signal.spread) * doses.array()).exp() - 1);
    p.col(type).array() *= (widened + log_factors[type] * doses.array()).exp();
  }
  p.array().colwise() /= p.rowwise().sum().eval().array();
}

// What people do without composcan, on the normal scores of the types that are in a fifth of the samples.
void add_alternatives(const Matrix& p, const Vector& g, LogPs& log_ps) {
  std::vector<Index> common;
  for (Index type = 0; type < p.cols(); ++type) {
    if (5 * (p.col(type).array() > 0).count() >= kSamples) common.push_back(type);
  }
  const Matrix scores = stats::normal_scores(p(Eigen::all, common));
  const Vector r = (g.array() - g.mean()).matrix().normalized();
  const auto k = static_cast<double>(scores.cols());
  const auto log_beta_tail = [](double r2, double count) {
    return std::log(boost::math::ibetac(count / 2, (kSamples - 1 - count) / 2, r2));
  };
  const Matrix unit = (scores.rowwise() - scores.colwise().mean()).colwise().normalized();
  log_ps["each type"] = {log_beta_tail((unit.transpose() * r).cwiseAbs2().maxCoeff(), 1) + std::log(k)};
  log_ps["MANOVA"] = {log_beta_tail((stats::orthonormal_basis(scores).transpose() * r).squaredNorm(), k)};
}

// The kernel test of W K W, with W the centred covariate. It is no valid test of interaction, but a yardstick of power.
double weighted_kernel_log_p(const stats::Traits& traits, const Vector& e, const Vector& g) {
  const Vector w = e.array() - e.mean();
  Matrix kernel = w.asDiagonal() * traits.kernel(0) * w.asDiagonal();
  stats::project_out(kernel, traits.basis());
  const Vector r = stats::residuals_of(g, traits.basis()).normalized();
  return stats::log_ratio_tail(stats::residual_spectrum(kernel, traits.basis().cols()), r.dot(kernel * r));
}

LogPs one_study(const Signal& signal, const Matrix& real, Random random) {
  Matrix p = draw_compositions(real, kSamples, random);
  const Vector g = draw_genotypes(Vector::Constant(kSamples, signal.frequency), random);
  const Vector group = Vector::NullaryExpr(kSamples, [](Index i) { return static_cast<double>(i % 2); });
  const Vector doses = signal.recessive ? (g.array() == 2).cast<double>() : g;
  plant(signal, signal.in_one_group ? doses.cwiseProduct(group) : doses, p, random);
  stats::Phenotypes phenotypes = phenotypes_of(p);
  const auto scan = [&](const stats::Traits& traits, const std::vector<std::string>& tests) {
    SimulatedScan simulated(traits, tests);
    simulated.add(g);
    return simulated.finish();
  };
  if (signal.in_one_group) {
    phenotypes.interaction = group;
    const stats::Traits traits(phenotypes, {{"group", group, {}}}, kSamples);
    LogPs log_ps = scan(traits, {"interaction"});
    log_ps["weighted kernel"] = {weighted_kernel_log_p(traits, group, g)};
    return log_ps;
  }
  LogPs log_ps = scan(stats::Traits(phenotypes, {}, kSamples), default_tests());
  stats::CauchyCombination two_tests;
  for (const char* column : {"distance_p", "kernel_p"}) two_tests.add(log_ps.at(column)[0]);
  log_ps["distance and kernel"] = {two_tests.log_p()};
  phenotypes.lineages = {};
  log_ps["matrix only"] =
      scan(stats::Traits(phenotypes, {}, kSamples), {"distance", "kernel", "spread", "profile"}).at("p_value");
  add_alternatives(p, g, log_ps);
  return log_ps;
}

}  // namespace

std::vector<Signal> design_signals() {
  return {{"myeloid × 1.45", {{"Myeloid", 1.45}}},
          {"T cells × 1.4", {{"T", 1.4}}},
          {"M2 macrophages × 1.8", {{"Macrophages_M2", 1.8}}},
          {"CD8 × 1.9", {{"CD8_T", 1.9}}},
          {"NK × 1.6", {{"NK", 1.6}}},
          {"M1 macrophages × 2", {{"Macrophages_M1", 2}}},
          {"B cells × 1.7", {{"B", 1.7}}},
          {.name = "every type × exp(N(0, 0.2²))", .random_sd = 0.2},
          {.name = "spread of the log shares × 1.4", .spread = 1.4}};
}

std::vector<Signal> further_signals() {
  return {{"M1 × 1.5 and M2 ÷ 1.5", {{"Macrophages_M1", 1.5}, {"Macrophages_M2", 1 / 1.5}}},
          {"mast cells × 1.8", {{"Mast", 1.8}}},
          {"CD4 T cells ÷ 1.5", {{"CD4_T", 1 / 1.5}}},
          {"Tregs × 2.5", {{"Tregs", 2.5}}},
          {"plasma cells and Tfh × 1.7", {{"Plasma", 1.7}, {"Tfh", 1.7}}},
          {.name = "macrophages × 2, at MAF 0.08", .factors = {{"Macrophages", 2}}, .frequency = 0.08},
          {.name = "T cells × 2.2 in homozygotes, at MAF 0.4",
           .factors = {{"T", 2.2}},
           .recessive = true,
           .frequency = 0.4},
          {.name = "spread ÷ 1.4", .spread = 1 / 1.4},
          {.name = "myeloid × 1.25 and spread × 1.25", .factors = {{"Myeloid", 1.25}}, .spread = 1.25}};
}

std::vector<Signal> interaction_signals() {
  std::vector<Signal> signals{{"myeloid × 2.2", {{"Myeloid", 2.2}}},
                              {"myeloid × 2.6", {{"Myeloid", 2.6}}},
                              {"T cells × 2.2", {{"T", 2.2}}},
                              {"NK × 4", {{"NK", 4}}}};
  for (Signal& signal : signals) signal.in_one_group = true;
  return signals;
}

// Each study has all the signals at once, each scaled to the evidence that it has among 318 samples.
std::array<LogPs, 2> dense_and_large(const std::vector<Signal>& signals, const Matrix& real, int n_nulls,
                                     Random random) {
  constexpr Index kLarge = 3000;
  Matrix p = draw_compositions(real, kLarge, random);
  std::vector<Vector> variants;
  for (const Signal& signal : signals) {
    const Vector& g = variants.emplace_back(draw_genotypes(Vector::Constant(kLarge, signal.frequency), random));
    const Eigen::ArrayXd doses = signal.recessive ? (g.array() == 2).cast<double>() : g;
    plant(signal, (doses - doses.mean()) * std::sqrt(double{kSamples} / kLarge), p, random);
  }
  for (int v = 0; v < n_nulls; ++v)
    variants.push_back(draw_genotypes(Vector::Constant(kLarge, 0.05 + 0.45 * random.uniform()), random));
  const std::vector<stats::Covariate> covariates{
      {"age", Vector::NullaryExpr(kLarge, [&] { return random.normal(); }), {}}};
  const auto scan = [&](const stats::Phenotypes& phenotypes) {
    const stats::Traits traits(phenotypes, covariates, kLarge);
    SimulatedScan simulated(traits, default_tests());
    for (const Vector& g : variants) simulated.add(g);
    return simulated.finish();
  };
  const stats::Phenotypes dense = phenotypes_of(p);
  return {scan(dense), scan(as_large(dense))};
}

Matrix read_lm22_table(const std::filesystem::path& path) {
  Log quiet;
  const engine::CompositionInput input({.path = path, .table = {lm22_types()}}, {}, quiet);
  engine::Rows rows(input.ids().size());
  std::iota(rows.begin(), rows.end(), 0);
  const engine::Composition composition = input.of_rows(rows, quiet);
  std::vector<std::size_t> order;
  for (const std::string& type : lm22_types()) order.push_back(io::find_name(composition.cell_types, type).value());
  return composition.proportions(Eigen::all, order);
}

std::map<std::string, double> power(const Signal& signal, const Matrix& real, int n_studies, double level) {
  std::vector<LogPs> studies(n_studies);
  parallel_for(n_studies, [&](std::ptrdiff_t index) { studies[index] = one_study(signal, real, Random(11, index)); });
  std::map<std::string, double> shares;
  for (const LogPs& study : studies) {
    for (const auto& [column, log_p] : study) shares[column] += log_p[0] <= std::log(level) ? 1.0 / n_studies : 0;
  }
  return shares;
}

}  // namespace composcan::test
