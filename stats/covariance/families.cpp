#include "stats/covariance/families.h"

namespace composcan::stats {

std::optional<Families> families_of(Index n_samples, const std::vector<RelatedPair>& pairs) {
  constexpr Index kMostProductsPerSample = 200;  // in a variant's rotation
  // Union-find: each family is a tree of its members, and a search halves the path that it takes to the root.
  std::vector<Index> parents = index_range(n_samples);
  const auto root_of = [&](Index i) {
    for (; parents[i] != i; i = parents[i]) parents[i] = parents[parents[i]];
    return i;
  };
  for (const RelatedPair& pair : pairs) parents[root_of(pair.first)] = root_of(pair.second);
  std::vector<Index> sizes(n_samples);
  for (Index i = 0; i < n_samples; ++i) ++sizes[root_of(i)];
  Index products = 0;
  for (const Index size : sizes) products += size * size;
  if (products > kMostProductsPerSample * n_samples) return std::nullopt;

  Families families{n_samples, {}};
  std::vector<Index> family_of_root(n_samples, -1);
  std::vector<Index> places(n_samples);  // within the family
  for (Index i = 0; i < n_samples; ++i) {
    const Index root = root_of(i);
    if (sizes[root] == 1) continue;
    if (family_of_root[root] < 0) {
      family_of_root[root] = std::ssize(families.list);
      families.list.push_back({{}, Matrix::Identity(sizes[root], sizes[root])});
    }
    std::vector<Index>& members = families.list[family_of_root[root]].members;
    places[i] = std::ssize(members);
    members.push_back(i);
  }
  for (const auto& [first, second, relatedness] : pairs) {
    Matrix& own = families.list[family_of_root[root_of(first)]].relatedness;
    own(places[first], places[second]) = own(places[second], places[first]) = relatedness;
  }
  return families;
}

}  // namespace composcan::stats
