#include "tests/conformance/colon_cohort.h"

#include <regex>

namespace composcan::test {

std::string ColonConformance::metric_of(std::string name) {
  for (const auto& [pattern, replacement] :
       {std::pair("^dist_|^kernel_|_12types|_exp|_n449|_unweighted|_gower|_psd|_laplace|_gaussian", ""),
        {"_knn(\\d+)_", "+knn:$1:"},
        {"gunifrac_", "gunifrac:"},
        {"braycurtis", "bray-curtis"}}) {
    name = std::regex_replace(name, std::regex(pattern), replacement);
  }
  return name;
}

engine::CompositionOptions ColonConformance::composition_options(const std::string& name) const {
  if (name.find("12types") == std::string::npos)
    return {.path = path("data/tcga_coad/composition.txt"), .tree = "lm22"};
  succeed("cut -f 1,5 data/tcga_coad/cell_types.tsv >groups.tsv");
  return {.path = path("data/tcga_coad/composition.txt"),
          .cell_map = path("groups.tsv"),
          .tree = path("data/tcga_coad/lineage12.nwk")};
}

std::string ColonConformance::metric_flags(const std::string& name) const {
  const engine::CompositionOptions options = composition_options(name);
  return fmt::format(" --metric {} --tree {} {} ", metric_of(name), options.tree.string(),
                     options.cell_map.empty() ? "" : "--cell-map groups.tsv");
}

engine::ClinicalCohort ColonConformance::cohort() {
  return {composition_options(), {path("data/tcga_coad/clinical.tsv")}, log};
}

void ColonConformance::expect_same_permutation_p(double actual, double expected, double count) {
  EXPECT_NEAR(actual, expected, 3 * std::sqrt(2 * std::max(expected * (1 - expected), 1 / count) / count));
}

}  // namespace composcan::test
