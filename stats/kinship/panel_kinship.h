#pragma once

#include "stats/kinship/panel.h"

namespace composcan::stats {

// The values of alpha in with_shared_environment() among which a panel's kinship chooses.
inline const std::vector<double> kAlphas{0, 0.3, 0.6, 0.8};

// Phi, the mean of z z' over a panel's standardised variants.
class PanelKinship {
 public:
  explicit PanelKinship(Panel panel) : panel_(std::move(panel)), sums_(panel_.sum_of_products(panel_.variants_of())) {}

  [[nodiscard]] const Panel& panel() const { return panel_; }

  // Without one chromosome, unless that is empty. A variant's own neighbours in Phi would absorb its effect.
  [[nodiscard]] Eigen::MatrixXf without(const std::string& chromosome) const {
    if (chromosome.empty()) return sums_ / panel_.size();
    const std::vector<Index> left_out = panel_.variants_of(chromosome);
    return (sums_ - panel_.sum_of_products(left_out)) / (panel_.size() - std::ssize(left_out));
  }

 private:
  Panel panel_;
  Eigen::MatrixXf sums_;
};

}  // namespace composcan::stats
