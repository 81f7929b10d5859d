#pragma once

#include "stats/kinship/panel.h"

namespace composcan::stats {

// The values of alpha in with_shared_environment() among which a panel's kinship chooses.
inline const std::vector<double> kAlphas{0, 0.3, 0.6, 0.8};

// Phi, the mean of z z' over a panel's standardised variants.
class PanelKinship {
 public:
  explicit PanelKinship(Panel panel)
      : panel_(std::move(panel)), groups_(panel_.groups()), sums_(panel_.sum_of_products(panel_.variants_of())) {
    std::erase_if(groups_,
                  [this](const Panel::Group& group) { return 5 * std::ssize(group.variants) > 4 * panel_.size(); });
  }

  [[nodiscard]] const Panel& panel() const { return panel_; }

  // Those that can be left out. One with nearly all variants cannot, as the rest would tell too little.
  [[nodiscard]] const std::vector<Panel::Group>& groups() const { return groups_; }

  // Without the group that has this contig, if one does. A variant's own neighbours in Phi would absorb its effect.
  [[nodiscard]] Eigen::MatrixXf without(const std::string& contig) const {
    for (const auto& [contigs, variants] : groups_) {
      if (std::ranges::count(contigs, contig) > 0)
        return (sums_ - panel_.sum_of_products(variants)) / (panel_.size() - std::ssize(variants));
    }
    return sums_ / panel_.size();
  }

 private:
  Panel panel_;
  std::vector<Panel::Group> groups_;
  Eigen::MatrixXf sums_;
};

}  // namespace composcan::stats
