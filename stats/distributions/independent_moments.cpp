#include "stats/distributions/independent_moments.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "stats/linear_algebra.h"

namespace composcan::stats {
namespace {

using Partition = std::vector<int>;  // each item's block; blocks are numbered in order of appearance

void for_each_partition(int n_items, const std::function<void(const Partition&)>& use) {
  Partition blocks;
  const std::function<void(int)> extend = [&](int n_blocks) {
    if (std::ssize(blocks) == n_items) return use(blocks);
    for (int block = 0; block <= n_blocks; ++block) {
      blocks.push_back(block);
      extend(std::max(n_blocks, block + 1));
      blocks.pop_back();
    }
  };
  extend(0);
}

int n_vertices(const PairGraph& graph) {
  int count = 0;
  for (const auto& edge : graph) count = std::max(count, edge[1] + 1);
  return count;
}

// The graph with each block of vertices made one. Empty if an edge would join a vertex to itself.
PairGraph merged(const PairGraph& graph, const Partition& blocks) {
  PairGraph result;
  for (const auto& [u, v] : graph) {
    if (blocks[u] == blocks[v]) return {};
    result.push_back({std::min(blocks[u], blocks[v]), std::max(blocks[u], blocks[v])});
  }
  return result;
}

// Each edge's multiplicity and the degrees of its ends tell apart all graphs of up to four edges.
using Shape = std::vector<std::array<std::ptrdiff_t, 3>>;

Shape shape_of(const PairGraph& graph) {
  const auto degree = [&](int vertex) {
    return std::ranges::count_if(graph, [=](const auto& edge) { return edge[0] == vertex || edge[1] == vertex; });
  };
  Shape shape;
  for (const auto& edge : graph) {
    shape.push_back({std::ranges::count(graph, edge), std::min(degree(edge[0]), degree(edge[1])),
                     std::max(degree(edge[0]), degree(edge[1]))});
  }
  std::ranges::sort(shape);
  return shape;
}

// Sum over all assignments of indices to the vertices of prod weights[index] prod m[edge]. With four edges at most,
// some vertex always has two neighbours or fewer, and is summed out by a product.
double sum_over_assignments(const PairGraph& graph, const Matrix& m, const Vector& weights) {
  std::map<std::array<int, 2>, Matrix> edges;  // rows belong to the lower vertex
  const auto join = [&](const std::array<int, 2>& edge, const Matrix& factor) {
    if (const auto [place, added] = edges.try_emplace(edge, factor); !added) place->second.array() *= factor.array();
  };
  for (const auto& edge : graph) join(edge, m);
  std::map<int, Vector> vertices;
  for (int vertex = 0; vertex < n_vertices(graph); ++vertex) vertices[vertex] = weights;

  double total = 1;
  while (!vertices.empty()) {
    const auto degree = [&](const auto& vertex) {
      return std::ranges::count_if(edges,
                                   [&](const auto& edge) { return std::ranges::count(edge.first, vertex.first) > 0; });
    };
    const auto leaving = vertices.extract(std::ranges::min_element(vertices, {}, degree));
    std::map<int, Matrix> neighbours;  // rows belong to the neighbour
    for (const auto& vertex : vertices) {
      const int other = vertex.first;
      auto edge = edges.extract({std::min(other, leaving.key()), std::max(other, leaving.key())});
      if (edge && other > leaving.key()) edge.mapped().transposeInPlace();
      if (edge) neighbours[other] = std::move(edge.mapped());
    }
    if (neighbours.empty()) total *= leaving.mapped().sum();
    if (neighbours.size() == 1)
      vertices[neighbours.begin()->first].array() *= (neighbours.begin()->second * leaving.mapped()).array();
    if (neighbours.size() == 2) {
      const auto& [low, to_low] = *neighbours.begin();
      const auto& [high, to_high] = *neighbours.rbegin();
      join({low, high}, parallel_product(to_low, scaled_rows(to_high.transpose(), leaving.mapped())));
    }
  }
  return total;
}

double falling_factorial(double n, int count) {
  double product = 1;
  for (int taken = 0; taken < count; ++taken) product *= n - taken;
  return product;
}

// The mean over distinct indices, by Moebius inversion: a block of b merged vertices weighs (-1)^(b-1) (b-1)!.
double mean_over_distinct(const PairGraph& graph, const Matrix& m, std::map<Shape, double>& known_sums) {
  double total = 0;
  for_each_partition(n_vertices(graph), [&](const Partition& blocks) {
    const PairGraph quotient = merged(graph, blocks);
    if (quotient.empty()) return;
    const auto [known, added] = known_sums.try_emplace(shape_of(quotient));
    if (added) known->second = sum_over_assignments(quotient, m, Vector::Ones(m.rows()));
    double weight = 1;
    for (int block = 0; block < n_vertices(quotient); ++block) {
      weight *= falling_factorial(-1, static_cast<int>(std::ranges::count(blocks, block)) - 1);
    }
    total += weight * known->second;
  });
  return total / falling_factorial(static_cast<double>(m.rows()), n_vertices(graph));
}

// |x_a - x_b| less its mean, for states with the given values and chances.
Matrix centred_gaps(const Vector& values, const Vector& chances) {
  const Matrix gaps = pairwise_gaps(values);
  return gaps.array() - chances.dot(gaps * chances);
}

}  // namespace

IndependentMoments::IndependentMoments(const Matrix& centred_distances) {
  std::map<Shape, double> known_sums;
  for (int k = 2; k <= 4; ++k) {
    PairGraph separate;
    for (int pair = 0; pair < k; ++pair) separate.push_back({2 * pair, 2 * pair + 1});
    std::map<Shape, Term> terms;
    for_each_partition(2 * k, [&](const Partition& blocks) {
      const PairGraph graph = merged(separate, blocks);
      const Shape shape = shape_of(graph);
      // A pair that shares no sample with another has a centred G of mean 0.
      if (graph.empty() || shape.front() == Shape::value_type{1, 1, 1}) return;
      terms.try_emplace(shape, Term{graph, 0}).first->second.weight += std::ldexp(1, -k);
    });
    for (auto& [shape, term] : terms) {
      term.weight *= mean_over_distinct(term.graph, centred_distances, known_sums);
      terms_[k - 2].push_back(term);
    }
  }
}

FourMoments IndependentMoments::moments(const GenotypeLaw& law, double n_called) const {
  const Vector chances{{law[0], law[1], law[2]}};
  const Matrix gaps = centred_gaps(Vector{{0.0, 1, 2}}, chances);
  std::array<double, 3> sums{};
  for (std::size_t k = 0; k < sums.size(); ++k) {
    for (const Term& term : terms_[k]) {
      sums[k] += term.weight * falling_factorial(n_called, n_vertices(term.graph)) *
                 sum_over_assignments(term.graph, gaps, chances);
    }
  }
  return {std::sqrt(sums[0]), sums[1] / std::pow(sums[0], 1.5), sums[2] / (sums[0] * sums[0]) - 3};
}

double IndependentMoments::interaction_correlation(const GenotypeLaw& law, double exposed, double n_called) const {
  Vector chances(6);
  for (Index g = 0; g < 3; ++g) {
    chances[g] = (1 - exposed) * law[g];
    chances[3 + g] = exposed * law[g];
  }
  const Matrix main = centred_gaps(Vector{{0.0, 1, 2, 0, 1, 2}}, chances);
  const Matrix interaction = centred_gaps(Vector{{0.0, 0, 0, 0, 1, 2}}, chances);
  // Two pairs are the same pair, or share one sample.
  const auto covariance = [&](const Matrix& a, const Matrix& b) {
    double sum = 0;
    for (const Term& term : terms_[0]) {
      const int v = n_vertices(term.graph);
      const Vector given_one =
          v == 2 ? Vector(a.cwiseProduct(b) * chances) : Vector((a * chances).cwiseProduct(b * chances));
      sum += term.weight * falling_factorial(n_called, v) * chances.dot(given_one);
    }
    return sum;
  };
  return covariance(main, interaction) / std::sqrt(covariance(main, main) * covariance(interaction, interaction));
}

}  // namespace composcan::stats
