// Prints the tables of docs/calibration.md.

#include <algorithm>

#include <fmt/format.h>

#include "stats/blas_setup.h"
#include "support/parallel.h"
#include "tests/calibration/codak_scenarios.h"
#include "tests/calibration/nulls.h"
#include "tests/calibration/power.h"
#include "tests/calibration/relatives.h"

namespace composcan::test {
namespace {

// Headings and the columns of p-values below them.
using Columns = std::vector<std::pair<std::string, std::string>>;

void print_header(const std::string& first, const Columns& columns) {
  fmt::print("\n| {} |", first);
  for (const auto& [heading, column] : columns) fmt::print(" {} |", heading);
  fmt::print("\n|{}\n", fmt::join(std::vector<std::string>(columns.size() + 1, "---|"), ""));
}

const std::vector<double> kLevels{1e-3, 1e-4};

// A column that ends in a dot stands for the worst of the cell types or lineages.
void print_rates(const std::string& name, const Rates& rates, const Columns& columns) {
  fmt::print("| {} |", name);
  for (const auto& [heading, wanted] : columns) {
    std::array<double, 2> worst{};
    for (const auto& [column, row] : rates) {
      if (wanted.ends_with('.') ? !column.starts_with(wanted) : column != wanted) continue;
      for (std::size_t level = 0; level < worst.size(); ++level)
        worst[level] = std::max(worst[level], row[level] / kLevels[level]);
    }
    fmt::print(" {:.2f} / {:.2f} |", worst[0], worst[1]);
  }
  fmt::print("\n");
  std::fflush(stdout);
}

void print_false_positives(const std::vector<Null>& nulls, int n_studies, int variants_each, const Columns& columns) {
  print_header("null", columns);
  for (const Null& null : nulls)
    print_rates(null.name, rejection_rates(null, n_studies, variants_each, kLevels), columns);
}

Columns all_tests_and(const std::string& heading, const std::string& column) {
  return {{"`p_value`", "p_value"},         {"distance", "distance_p"},
          {"kernel", "kernel_p"},           {"spread", "spread_p"},
          {"lineages", "lineage_p"},        {"profile", "profile_p"},
          {"interaction", "interaction_p"}, {"worst effect", "effect_p."},
          {"worst cell type", "p."},        {heading, column}};
}

void print_power(const std::vector<Signal>& signals, const Matrix& real, const Columns& columns) {
  constexpr int kStudies = 200;
  print_header("signal", columns);
  std::map<std::string, double> means;
  for (const Signal& signal : signals) {
    const std::map<std::string, double> shares = power(signal, real, kStudies, 5e-8);
    fmt::print("| {} |", signal.name);
    for (const auto& [heading, column] : columns) {
      fmt::print(" {:.0f}% |", 100 * shares.at(column));
      means[column] += shares.at(column) / static_cast<double>(signals.size());
    }
    fmt::print("\n");
  }
  fmt::print("| **mean** |");
  for (const auto& [heading, column] : columns) fmt::print(" **{:.1f}%** |", 100 * means[column]);
  fmt::print("\n");
  std::fflush(stdout);
}

void print_nulls() {
  print_false_positives(scan_nulls(), 20, 100'000, all_tests_and("published method", "published distance_p"));
}

void print_relatives(const char* mice) {
  const Columns columns = all_tests_and("`p_value` without the model", "unadjusted p_value");
  print_header("samples", columns);
  const Population pairs = Population::with_pairs(700, 250, 40'000);
  print_rates("twins and siblings", pairs.rejection_rates(40, kLevels), columns);
  if (mice != nullptr) print_rates("mice", Population::from_plink(mice).rejection_rates(100, kLevels), columns);
  print_rates("two populations", Population::of_two_ancestries(400, 40'000).rejection_rates(30, kLevels), columns);

  fmt::print("\n| myeloid share for each allele | mixed model | one person a family |\n|---|---|---|\n");
  for (const double factor : {1.12, 1.16}) {
    const auto [everybody, one_each] = pairs.power(60, factor);
    fmt::print("| × {} | {:.0f}% | {:.0f}% |\n", factor, 100 * everybody, 100 * one_each);
  }
  fmt::print("\n| unrelated samples | the check keeps the plain model |\n|---|---|\n");
  for (const auto& [name, factor] : {std::pair("no signal", 1.0), {"one locus, myeloid × 3", 3.0}}) {
    double mixed = 0;
    for (std::uint64_t genome = 1; genome <= 4; ++genome)
      mixed += Population::with_pairs(318, 0, 30'000, genome).share_mixed(100, factor) / 4;
    fmt::print("| {} | {:.1f}% |\n", name, 100 * (1 - mixed));
  }
}

void print_scan_power(const Matrix& real) {
  const Columns columns{{"`p_value`", "p_value"},
                        {"from the matrix alone", "matrix only"},
                        {"distance and kernel", "distance and kernel"},
                        {"each type", "each type"},
                        {"MANOVA", "MANOVA"}};
  print_power(design_signals(), real, columns);
  print_power(further_signals(), real, columns);
}

void print_interaction(const Matrix& real) {
  print_false_positives(interaction_nulls(), 400, 5000, {{"interaction", "interaction_p"}});
  print_power(interaction_signals(), real, {{"interaction", "interaction_p"}, {"weighted kernel", "weighted kernel"}});
}

void print_large(const Matrix& real) {
  constexpr int kStudies = 30;
  constexpr int kNulls = 500;
  std::vector<Signal> signals = design_signals();
  std::ranges::copy(further_signals(), std::back_inserter(signals));
  std::vector<std::array<LogPs, 2>> studies(kStudies);
  parallel_for(kStudies, [&](std::ptrdiff_t study) {
    studies[study] = dense_and_large(signals, real, kNulls, Random(9, study));
  });
  fmt::print(
      "\n| column | correlation of nulls | of signals | power on all pairs | by traits |\n|---|---|---|---|---|\n");
  for (const char* column : {"p_value", "kernel_p", "distance_p", "spread_p"}) {
    const auto pooled = [&](std::size_t form, std::size_t first, Index count) {
      return Vector::NullaryExpr(kStudies * count,
                                 [&](Index k) { return studies[k / count][form].at(column)[first + k % count]; })
          .eval();
    };
    const auto correlation = [&](std::size_t first, Index count) {
      const auto unit = [](const Vector& x) { return (x.array() - x.mean()).matrix().normalized(); };
      return unit(pooled(0, first, count)).dot(unit(pooled(1, first, count)));
    };
    const auto found = [&](std::size_t form) {
      return 100 * (pooled(form, 0, std::ssize(signals)).array() < std::log(5e-8)).cast<double>().mean();
    };
    fmt::print("| `{}` | {:.4f} | {:.4f} | {:.1f}% | {:.1f}% |\n", column, correlation(signals.size(), kNulls),
               correlation(0, std::ssize(signals)), found(0), found(1));
  }
  std::vector<Null> nulls = scan_nulls();
  std::erase_if(nulls, [](const Null& null) { return null.n_samples != Null().n_samples; });
  for (Null& null : nulls) null.n_samples = 3000;
  Columns columns = all_tests_and("", "");
  columns.pop_back();
  print_false_positives(nulls, 6, 70'000, columns);
}

void print_codak() {
  fmt::print("\n| design | subject sd | case | test | rejected at 0.05 |\n|---|---|---|---|---|\n");
  for (const CodakScenario& s : codak_scenarios()) {
    fmt::print("| {} | {} | {} | {} | {:.3f} |\n", s.design, s.subject_sd, s.shift_case, s.test,
               codak_rejection_rate(s, 4000));
  }
}

}  // namespace
}  // namespace composcan::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  composcan::Log quiet;
  composcan::stats::set_up_blas(0, quiet);
  const std::vector<std::string> tables(argv + 1, argv + argc);
  const auto wanted = [&](const char* name) { return tables.empty() || std::ranges::count(tables, name) > 0; };
  const char* table = std::getenv("REAL_COMPOSITION");
  const composcan::Matrix real = table == nullptr ? composcan::Matrix() : composcan::test::read_lm22_table(table);
  if (wanted("nulls")) composcan::test::print_nulls();
  if (wanted("power")) composcan::test::print_scan_power(real);
  if (wanted("interaction")) composcan::test::print_interaction(real);
  if (wanted("relatives")) composcan::test::print_relatives(std::getenv("MICE"));
  if (wanted("large")) composcan::test::print_large(real);
  if (wanted("codak")) composcan::test::print_codak();
}
