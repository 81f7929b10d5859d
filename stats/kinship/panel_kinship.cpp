#include "stats/kinship/panel_kinship.h"

#include <algorithm>

namespace composcan::stats {

PanelKinship::PanelKinship(Panel panel)
    : panel_(std::move(panel)), groups_(panel_.groups()), sums_(panel_.sum_of_products(panel_.variants_of())) {
  std::erase_if(groups_,
                [this](const Panel::Group& group) { return 5 * std::ssize(group.variants) > 4 * panel_.size(); });
}

Eigen::MatrixXf PanelKinship::without(const std::string& contig) const {
  for (const auto& [contigs, variants] : groups_) {
    if (std::ranges::count(contigs, contig) > 0)
      return (sums_ - panel_.sum_of_products(variants)) / (panel_.size() - std::ssize(variants));
  }
  return sums_ / panel_.size();
}

}  // namespace composcan::stats
