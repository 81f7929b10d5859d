#include "stats/loops/packed.h"

#include <algorithm>
#include <bit>

#include "support/parallel.h"
#include "support/resources.h"

namespace composcan::stats {
namespace {

// Rows from n on would hold infinity, so comparators that reach them are left out.
class NetworkBuilder {
 public:
  explicit NetworkBuilder(std::size_t n) : n_(n) { sort(0, std::bit_ceil(n)); }

  std::vector<Comparator> network;

 private:
  void sort(std::size_t first, std::size_t length) {
    if (length < 2 || first >= n_) return;
    sort(first, length / 2);
    sort(first + length / 2, length / 2);
    if (first + length / 2 < n_) merge(first, length, 1);
  }

  void merge(std::size_t first, std::size_t length, std::size_t step) {
    if (2 * step >= length) return compare(first, first + step);
    merge(first, length, 2 * step);
    merge(first + step, length, 2 * step);
    for (std::size_t i = first + step; i + step < first + length; i += 2 * step) compare(i, i + step);
  }

  void compare(std::size_t low, std::size_t high) {
    if (high < n_) network.push_back({static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high)});
  }

  std::size_t n_;
};

}  // namespace

std::vector<float> pack_triangle(const Matrix& symmetric) {
  struct PanelPlace {
    std::size_t top, left, n_columns, offset;
  };
  const auto n = static_cast<std::size_t>(symmetric.rows());
  std::vector<PanelPlace> panels;
  std::size_t size = 0;
  for (std::size_t left = 0; left < padded(n); left += kTile) {
    for (std::size_t top = left; top < padded(n); top += kPanel) {
      panels.push_back({top, left, std::min(kTile, top + kPanel - left), size});
      size += panels.back().n_columns * kPanel;
    }
  }
  std::vector<float> packed;
  packed.reserve(size);
  prefer_huge_pages(packed.data(), size * sizeof(float));
  packed.resize(size);
  parallel_for(std::ssize(panels), [&](Index index) {
    const PanelPlace& panel = panels[index];
    for (std::size_t i = panel.top; i < std::min(panel.top + kPanel, n); ++i) {
      for (std::size_t j = panel.left; j < std::min(panel.left + panel.n_columns, i + 1); ++j) {
        packed[panel.offset + (j - panel.left) * kPanel + i - panel.top] =
            static_cast<float>(symmetric(j, i) * (i == j ? 0.5 : 1));
      }
    }
  });
  return packed;
}

PackedColumns::PackedColumns(const Matrix& columns)
    : n_padded_(padded(columns.rows())),
      n_panels_(round_up(columns.cols(), kPanel) / kPanel),
      values_(n_panels_ * n_padded_ * kPanel) {
  for (Index k = 0; k < columns.cols(); ++k) {
    for (Index i = 0; i < columns.rows(); ++i) {
      const std::size_t first = i / kTile * kTile;
      const std::size_t panel = first * n_panels_ + k / kPanel * std::min(kTile, n_padded_ - first);
      values_[(panel + i - first) * kPanel + k % kPanel] = static_cast<float>(columns(i, k));
    }
  }
}

void PackedColumns::project(const LaneLoops& loops, const LaneRow* groups, std::size_t n_groups,
                            std::vector<LaneTotals>& out) const {
  out.resize(n_groups * width());
  loops.project(values_.data(), n_panels_, n_padded_, groups, n_groups, out.data());
}

// Within a run that fits the cache, comparators go layer by layer, so that none waits for the one just before it.
std::vector<Comparator> sorting_network(std::size_t n) {
  constexpr std::size_t kRun = 2048;
  const std::vector<Comparator> recursive = NetworkBuilder(n).network;
  std::vector<std::pair<std::size_t, Comparator>> layered;
  std::vector<std::size_t> depth(n);
  for (const Comparator pair : recursive) {
    const std::size_t run_start = layered.size() / kRun * kRun;
    depth[pair.low] = depth[pair.high] = std::max({depth[pair.low], depth[pair.high], run_start}) + 1;
    layered.emplace_back(depth[pair.low], pair);
  }
  std::ranges::stable_sort(layered, {}, &std::pair<std::size_t, Comparator>::first);
  std::vector<Comparator> network(layered.size());
  std::ranges::transform(layered, network.begin(), &std::pair<std::size_t, Comparator>::second);
  return network;
}

}  // namespace composcan::stats
