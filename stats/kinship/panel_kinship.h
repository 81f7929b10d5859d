#pragma once

#include "stats/kinship/panel.h"

namespace composcan::stats {

// The values of alpha in with_shared_environment() among which a panel's kinship chooses.
inline const std::vector<double> kAlphas{0, 0.3, 0.6, 0.8};

// Phi, the mean of z z' over a panel's standardised variants.
class PanelKinship {
 public:
  explicit PanelKinship(Panel panel);

  [[nodiscard]] const Panel& panel() const { return panel_; }

  // Those that can be left out. One with nearly all variants cannot, as the rest would tell too little.
  [[nodiscard]] const std::vector<Panel::Group>& groups() const { return groups_; }

  // Without the group that has this contig, if one does. A variant's own neighbours in Phi would absorb its effect.
  [[nodiscard]] Eigen::MatrixXf without(const std::string& contig) const;

 private:
  Panel panel_;
  std::vector<Panel::Group> groups_;
  Eigen::MatrixXf sums_;
};

}  // namespace composcan::stats
