#pragma once

#include "engine/composition/distance_input.h"
#include "stats/association/codak.h"
#include "stats/design.h"

namespace composcan::engine {

struct AssociationOptions {
  DistanceOptions distances;
  std::filesystem::path samples;
  IdOptions ids;
  std::vector<std::string> predictors;
  std::vector<std::string> covariate_names;
  std::vector<std::string> categorical;
  std::string strata;
  std::string subject;
  std::string method = "codak";
  std::string kernel = "gower";
  std::string adjust = "freedman-lane";
  stats::PermutationOptions permutations;
  std::string follow_up;
  std::filesystem::path out = "-";
  std::filesystem::path ranks;
  std::filesystem::path plot;
  std::filesystem::path ordination;

  [[nodiscard]] stats::Codak codak(const Matrix& matrix, const stats::TestDesign& design) const;
};

// Tests each predictor against each distance.
void test_association(const AssociationOptions& options, Log& log);

}  // namespace composcan::engine
