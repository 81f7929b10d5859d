#pragma once

#include "engine/model/setup_cache.h"
#include "stats/covariance/families.h"
#include "stats/kinship/panel.h"

namespace composcan::engine {

enum class Kinship : std::uint8_t { automatic, always, none, file };

// What the user asks for, and where kinship can come from. Nothing is read until it is needed.
struct KinshipSources {
  Kinship mode = Kinship::none;
  int pcs = 0;
  bool only_warn = false;  // the tests have no mixed model

  std::function<stats::Panel(stats::PanelSize)> panel;

  // Of a kinship file: its name, its whole matrix, and its pairs above 0.05 of the mean diagonal, on that scale.
  std::filesystem::path file;
  std::function<Eigen::MatrixXf()> matrix;
  std::function<std::vector<stats::RelatedPair>()> pairs;

  SetupCache cache;
};

}  // namespace composcan::engine
