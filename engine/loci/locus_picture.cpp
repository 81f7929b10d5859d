#include "engine/loci/locus_picture.h"

#include <algorithm>

namespace composcan::engine {
namespace {

// Each lineage that is shown hangs from the nearest one above it that is shown too.
std::vector<draw::TreeRow> tree_rows(const std::vector<LineageEffect>& effects, std::span<const std::size_t> chosen) {
  std::vector<bool> shown(effects.size());
  for (const std::size_t k : chosen) shown[k] = true;
  std::vector<std::vector<Index>> children(effects.size() + 1);  // the root's come first
  for (Index k = 0; k < std::ssize(effects); ++k) children[effects[k].parent + 1].push_back(k);
  std::vector<draw::TreeRow> rows;
  std::vector<std::pair<Index, std::ptrdiff_t>> open{{-1, -1}};  // a lineage, and the row that it hangs from
  while (!open.empty()) {
    auto [k, parent] = open.back();
    open.pop_back();
    if (k >= 0 && shown[k]) {
      const LineageEffect& e = effects[k];
      rows.push_back(
          {e.name, parent, e.fold.log_ratio, stats::kZ95 * e.fold.se, std::isnan(e.effect) ? 0 : e.effect / e.se});
      parent = std::ssize(rows) - 1;
    }
    for (auto child = children[k + 1].rbegin(); child != children[k + 1].rend(); ++child)
      open.emplace_back(*child, parent);
  }
  return rows;
}

draw::SharesByGenotype shares_of(const LineageEffect& effect, const TopVariant& lead) {
  const std::string& own = lead.key.effect_allele;
  const std::string& other = lead.key.other_allele;
  const bool letters = own.size() == 1 && other.size() == 1;
  const std::array<std::string, 3> names{letters ? other + other : "0", letters ? other + own : "1",
                                         letters ? own + own : "2"};
  draw::SharesByGenotype shares{effect.name, {}};
  for (std::size_t g = 0; g < names.size(); ++g) {
    const LineageEffect::Genotype& genotype = effect.genotypes[g];
    if (genotype.n == 0) continue;
    std::string name = names[g];
    if (g == 1 && effect.genotypes[2].n == 0) name += letters ? ", " + names[2] : "+";
    if (g == 1 && effect.genotypes[0].n == 0) name.insert(0, names[0] + ", ");
    shares.genotypes.push_back({name, genotype.n, genotype.mean_share, stats::kZ95 * genotype.se});
  }
  return shares;
}

}  // namespace

draw::Figure locus_picture(draw::Region region, const TopVariant& lead, const std::vector<LineageEffect>& effects) {
  constexpr std::size_t kMostShares = 3;
  const std::vector<std::size_t> order = strongest_first(effects);
  draw::LocusPicture picture{std::move(region),
                             lead.key.effect_allele,
                             tree_rows(effects, std::span(order).first(std::min(order.size(), draw::kMostTreeRows))),
                             effects.size(),
                             {}};
  for (const std::size_t k : std::span(order).first(std::min(order.size(), kMostShares))) {
    if (draw::SharesByGenotype shares = shares_of(effects[k], lead); !shares.genotypes.empty())
      picture.shares.push_back(std::move(shares));
  }
  return draw::locus_figure(std::move(picture));
}

}  // namespace composcan::engine
