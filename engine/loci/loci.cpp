#include "engine/loci/loci.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_set>

#include "io/tables/text_output.h"
#include "io/text.h"
#include "support/error.h"
#include "support/resources.h"

namespace composcan::engine {
namespace {

constexpr std::size_t kMostHeldDosages = std::size_t{1} << 28;

using Points = std::span<const ScanPoint>;

Points points_within(Points points, std::uint32_t first, std::uint32_t last) {
  return {std::ranges::lower_bound(points, first, {}, &ScanPoint::position),
          std::ranges::upper_bound(points, last, {}, &ScanPoint::position)};
}

// Where variants are sparse, it grows to hold ten on either side.
io::Region window_of(const TopVariant& lead, Points points, const ClumpOptions& options) {
  constexpr std::int64_t kNarrowest = 500'000;
  constexpr std::int64_t kWidest = 2'000'000;
  constexpr std::ptrdiff_t kNeighbours = 10;
  const std::ptrdiff_t place = points_within(points, lead.key.position, lead.key.position).data() - points.data();
  const auto reach = [&](std::ptrdiff_t offset) {
    const std::int64_t neighbour =
        points[std::clamp<std::ptrdiff_t>(place + offset, 0, std::ssize(points) - 1)].position;
    return std::max<std::int64_t>(options.radius(),
                                  std::clamp(std::abs(neighbour - lead.key.position), kNarrowest, kWidest));
  };
  return {
      lead.key.chromosome,
      static_cast<std::uint32_t>(std::max<std::int64_t>(lead.key.position - reach(-kNeighbours), 0)),
      static_cast<std::uint32_t>(std::min<std::int64_t>(lead.key.position + reach(kNeighbours), io::Region().last))};
}

// Whether their LD is real, and large enough to pass on a z-score of 2 from the stronger to the weaker.
bool are_linked(const TopVariant& stronger, const TopVariant& weaker) {
  constexpr std::int64_t kFurthest = 10'000'000;
  if (std::abs(std::int64_t{stronger.key.position} - weaker.key.position) > kFurthest) return false;
  const double r2 = squared_correlation(stronger.dosages, weaker.dosages);
  return r2 * static_cast<double>(weaker.dosages.size()) > 10 && -2 * stronger.log_p * r2 > 4;
}

void add_loci(const std::vector<const TopVariant*>& leads, const ChromosomePoints& chromosome,
              const ClumpOptions& options, std::vector<Locus>& loci) {
  std::vector<Locus> windows;
  for (const TopVariant* lead : leads) {
    io::Region region = window_of(*lead, chromosome.points, options);
    for (const TopVariant* stronger : std::span(leads).first(windows.size())) {
      if ((stronger->key.position >= region.first && stronger->key.position <= region.last) ||
          !are_linked(*stronger, *lead))
        continue;
      region.first = std::min(region.first, stronger->key.position);
      region.last = std::max(region.last, stronger->key.position);
    }
    windows.push_back({region, chromosome.name, {}, {lead}});
  }
  std::ranges::stable_sort(windows, {}, [](const Locus& window) { return window.region.first; });
  for (const Locus& window : windows) {
    if (&window == windows.data() || window.region.first > loci.back().region.last) {
      loci.push_back(window);
    } else {
      loci.back().region.last = std::max(loci.back().region.last, window.region.last);
      loci.back().leads.insert(std::ranges::upper_bound(loci.back().leads, window.leads[0]), window.leads[0]);
    }
    loci.back().points = points_within(chromosome.points, loci.back().region.first, loci.back().region.last);
  }
}

// Fills a HeldLocus from the scan's rows, and then from the variants of a file.
class LocusReader {
 public:
  LocusReader(const Locus& locus, std::size_t most, HeldLocus& held) : locus_(locus), held_(held) {
    std::vector<ScanPoint> points(locus.points.begin(), locus.points.end());
    std::ranges::stable_sort(points, std::greater(), &ScanPoint::significance);
    for (const TopVariant* lead : locus.leads) positions_.insert(lead->key.position);
    for (const ScanPoint& point : points) {
      if (positions_.size() < most) positions_.insert(point.position);
      if (!positions_.contains(point.position)) held.not_held.push_back(point);
    }
    held.leads.assign(locus.leads.size(), -1);
  }

  [[nodiscard]] const io::Region& region() const { return locus_.region; }
  [[nodiscard]] bool wants(std::uint32_t position) const {
    return position >= region().first && position <= region().last && positions_.contains(position);
  }

  void add_row(const io::Row& row) { rows_.emplace(row.position(), Waiting{row.key(), row}); }

  [[nodiscard]] InOrder take(const io::Variant& variant, const FilteredVariant& prepared,
                             std::span<const float> dosages) {
    const auto [first, end] = rows_.equal_range(variant.position);
    const auto row =
        std::find_if(first, end, [&](const auto& own) { return is_record_of(own.second.key, variant, prepared); });
    if (row == end) return {};
    std::vector<std::size_t> leads;
    for (std::size_t k = 0; k < locus_.leads.size(); ++k) {
      if (is_record_of(locus_.leads[k]->key, variant, prepared)) leads.push_back(k);
    }
    return [this, row, leads, own = stats::HeldDosages{{dosages.begin(), dosages.end()}, prepared.summary}]() mutable {
      if (row->second.row.empty()) return;  // chunks of a chromosome often share the variant where they meet
      for (const std::size_t k : leads) held_.leads[k] = std::ssize(held_.rows);
      held_.rows.push_back(std::exchange(row->second.row, {}));
      held_.dosages.push_back(std::move(own));
    };
  }

 private:
  struct Waiting {
    io::RowKey key;
    io::Row row;  // until its genotypes come
  };

  const Locus& locus_;
  HeldLocus& held_;
  std::unordered_set<std::uint32_t> positions_;
  std::multimap<std::uint32_t, Waiting> rows_;  // by position
};

void read_rows(io::Results& results, std::vector<LocusReader>& readers) {
  std::multimap<std::string, LocusReader*, std::less<>> by_chromosome;
  for (LocusReader& reader : readers) by_chromosome.emplace(io::as_cell(reader.region().chromosome), &reader);
  // Loci do not overlap.
  const auto reader_at = [&](std::string_view chromosome, std::uint32_t position) -> LocusReader* {
    for (auto [at, end] = by_chromosome.equal_range(chromosome); at != end; ++at) {
      if (at->second->wants(position)) return at->second;
    }
    return nullptr;
  };
  results.pick(reader_at,
               [&](const io::Row& row) { reader_at(row.variant().chromosome, row.position())->add_row(row); });
}

// The batch is in the order of the genome.
std::vector<HeldLocus> hold(const std::vector<Locus>& loci, const std::vector<std::size_t>& batch, std::size_t most,
                            const ReopenedRun& run, io::Results& results) {
  std::vector<HeldLocus> held(batch.size());
  std::vector<LocusReader> readers;
  std::vector<io::Region> regions;
  for (const std::size_t place : batch) {
    readers.emplace_back(loci[place], most, held[readers.size()]);
    regions.push_back(loci[place].region);
  }
  read_rows(results, readers);
  const auto reader_of = [&](const io::Variant& variant) {
    return std::ranges::find_if(readers, [&](const LocusReader& reader) {
      return reader.wants(variant.position) && reader.region().chromosome == variant.chromosome;
    });
  };
  run.visit(
      regions, [&](const io::Variant& variant) { return reader_of(variant) != readers.end(); },
      [&](const io::Variant& variant, const FilteredVariant& prepared, std::span<const float> dosages) {
        return reader_of(variant)->take(variant, prepared, dosages);
      });
  if (std::ranges::any_of(held, [](const HeldLocus& locus) { return std::ranges::count(locus.leads, -1) > 0; }))
    throw Error("A lead variant is no longer in the genotypes as it was. Scan again with --overwrite.");
  return held;
}

}  // namespace

std::vector<Locus> loci_of(const std::vector<TopVariant>& leads, const PValueTrack& scan, const ClumpOptions& options) {
  std::map<std::string, std::vector<const TopVariant*>> by_chromosome;
  for (const TopVariant& lead : leads) by_chromosome[lead.key.chromosome].push_back(&lead);
  std::vector<Locus> loci;
  for (const auto& [name, own] : by_chromosome) add_loci(own, scan.of_chromosome(name), options, loci);
  std::ranges::sort(loci, {}, [](const Locus& locus) { return locus.leads[0]; });
  return loci;
}

void for_each_batch_of_loci(
    const std::vector<Locus>& loci, const ReopenedRun& run, io::Results& results,
    const std::function<void(const std::vector<std::size_t>&, const std::vector<HeldLocus>&)>& use) {
  // In dosages: a cell of a row has about ten characters, and two pointers.
  const std::size_t size_of_variant = run.scan().cohort().samples.size() + 7 * results.columns().size();
  const std::size_t most = kMostHeldDosages / size_of_variant;
  std::vector<std::size_t> order(loci.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t k) { return std::tie(loci[k].region.chromosome, loci[k].region.first); });
  for (auto next = order.begin(); next != order.end();) {
    std::vector<std::size_t> batch;
    std::size_t n_variants = 0;
    for (; next != order.end() && (batch.empty() || n_variants + loci[*next].points.size() <= most); ++next) {
      n_variants += std::min(loci[*next].points.size(), most);
      batch.push_back(*next);
    }
    require_memory(static_cast<double>(sizeof(float) * n_variants * size_of_variant),
                   fmt::format("The genotypes of {} variants at the loci", n_variants));
    use(batch, hold(loci, batch, most, run, results));
  }
}

}  // namespace composcan::engine
