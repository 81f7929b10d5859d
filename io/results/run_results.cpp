// Puts the shards' rows in genome order, a window of the genome at a time. Rows at one position keep the order of
// their genotype file, so the table is the same however the work was split.

#include <algorithm>
#include <atomic>
#include <map>
#include <unordered_map>
#include <utility>

#include "io/results/finished_run.h"
#include "io/results/shard_writer.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

// A chromosome's rank, then a position.
using Key = std::uint64_t;

struct Window {
  Key begin = 0;
  Key end = 0;
  std::vector<std::size_t> shards;
};

struct PlacedLine {
  Key key;
  std::string_view line;  // with its line end
  const ShardRecord* shard;
};

class RunResults final : public Results {
 public:
  explicit RunResults(FinishedRun run)
      : Results(run.directory.path(), run.shards.front().columns, run.jobs.front().source.karyotype),
        run_(std::move(run)) {
    for (const std::string& chromosome : run_.chromosomes) first_key_.emplace(chromosome, Key{first_key_.size()} << 32);
    windows_ = plan();
  }

  [[nodiscard]] std::vector<double> correlations() const override { return run_.shards.front().correlations; }

  [[nodiscard]] LineageMembers lineage_members() const override { return run_.run.lineage_members; }

  [[nodiscard]] std::function<std::string()> next_block() override {
    if (next_window_ == 0) n_dropped_ = n_kept_twice_ = 0;
    if (next_window_ < windows_.size()) return [this, &window = windows_[next_window_++]] { return text_of(window); };
    next_window_ = 0;
    return {};
  }

  void note_repeats(Log& log) const override {
    if (n_dropped_ > 0) log.note("{} rows repeat another, and are left out", n_dropped_.load());
    if (n_kept_twice_ > 0)
      log.note("{} rows have the position and alleles of another, but their own ID or genotypes", n_kept_twice_.load());
  }

 private:
  // Windows start where pieces do, so that in a sorted run each shard is read once.
  [[nodiscard]] std::vector<Window> plan() const {
    constexpr double kWindowBytes = 8 << 20;
    struct Extent {
      Key first, last;
      double bytes;
      std::size_t shard;
    };
    std::vector<Extent> extents;
    for (std::size_t shard = 0; shard < run_.shards.size(); ++shard) {
      for (const Piece& piece : run_.shards[shard].pieces) {
        const Key base = first_key_.at(piece.chromosome);
        extents.push_back({base + piece.first, base + piece.last, static_cast<double>(piece.text_bytes), shard});
      }
    }
    std::ranges::stable_sort(extents, {}, &Extent::first);

    std::vector<Window> windows;
    std::vector<Extent> open;
    Key begin = 0;
    const auto close_window = [&](Key end) {
      Window& window = windows.emplace_back(Window{std::exchange(begin, end), end, {}});
      for (const Extent& extent : open) window.shards.push_back(extent.shard);
      std::ranges::sort(window.shards);
      window.shards.erase(std::unique(window.shards.begin(), window.shards.end()), window.shards.end());
      std::erase_if(open, [end](const Extent& extent) { return extent.last < end; });
    };
    const auto bytes_before = [&](Key end) {
      double bytes = 0;
      for (const Extent& e : open) {
        bytes += e.bytes * static_cast<double>(std::min(e.last + 1, end) - std::max(e.first, begin)) /
                 static_cast<double>(e.last + 1 - e.first);
      }
      return bytes;
    };
    for (const Extent& extent : extents) {
      if (!open.empty() && open.back().shard != extent.shard && bytes_before(extent.first) >= kWindowBytes)
        close_window(extent.first);
      open.push_back(extent);
    }
    close_window(std::numeric_limits<Key>::max());
    return windows;
  }

  [[nodiscard]] std::string text_of(const Window& window) {
    std::vector<std::string> texts(window.shards.size());
    std::vector<PlacedLine> rows;
    for (std::size_t i = 0; i < texts.size(); ++i) collect(run_.shards[window.shards[i]], window, texts[i], rows);
    const bool sorted = std::ranges::is_sorted(rows, {}, &PlacedLine::key);
    if (!sorted) std::ranges::stable_sort(rows, {}, &PlacedLine::key);
    const bool all_kept = drop_repeats(rows) == 0;
    if (sorted && all_kept && texts.size() == 1) return std::move(texts[0]);
    std::size_t size = 0;
    for (const std::string& text : texts) size += text.size();
    std::string merged;
    merged.reserve(size);
    for (const PlacedLine& row : rows) merged += row.line;
    return merged;
  }

  // Leaves in `kept` just the shard's rows that lie in the window.
  void collect(const ShardRecord& shard, const Window& window, std::string& kept, std::vector<PlacedLine>& rows) const {
    if (shard.columns != run_.shards.front().columns) {
      throw Error("{}: the shards of job {} have other columns than the rest. Rerun it with {} --overwrite.", name(),
                  shard.job.name, shard.job.flags());
    }
    kept = run_.directory.read_shard(shard);
    rows.reserve(rows.size() + std::min<std::size_t>(shard.variants.tested, kept.size()));
    std::string_view rest = kept;
    take_field(rest, '\n');
    if (!kept.ends_with('\n')) fail_on_row(rest);
    const std::size_t first_row = rows.size();
    std::size_t size = 0;
    auto chromosome = first_key_.end();
    while (!rest.empty()) {
      const std::string_view line = take_field(rest, '\n');
      const auto [others, name, position] = RowStart(line);
      if (chromosome == first_key_.end() || chromosome->first != name) chromosome = first_key_.find(std::string(name));

      if (chromosome == first_key_.end() || !position) fail_on_row(line);
      const Key key = chromosome->second + *position;
      if (key < window.begin || key >= window.end) continue;
      std::char_traits<char>::move(&kept[size], line.data(), line.size() + 1);
      rows.push_back({key, {&kept[size], line.size() + 1}, &shard});
      size += line.size() + 1;
    }
    kept.resize(size);
    if (kept.capacity() < 2 * size) return;
    kept.shrink_to_fit();  // an unsorted run has a little of every shard in each window
    std::size_t offset = 0;
    for (PlacedLine& row : std::span(rows).subspan(first_row)) {
      row.line = {&kept[offset], row.line.size()};
      offset += row.line.size();
    }
  }

  std::size_t drop_repeats(std::vector<PlacedLine>& rows) {
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const PlacedLine*>> at_position;  // by alleles
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool starts_position = i == 0 || rows[i - 1].key != rows[i].key;
      if (starts_position && (i + 1 == rows.size() || rows[i + 1].key != rows[i].key)) continue;
      if (starts_position) at_position.clear();
      const RowStart::Alleles alleles = RowStart(rows[i].line).alleles();
      std::vector<const PlacedLine*>& earlier = at_position[std::minmax(alleles.effect, alleles.other)];
      // Unplaced variants all have position 0, so only the latest few are compared.
      const auto latest = std::span(earlier).last(std::min<std::size_t>(earlier.size(), 16));
      if (std::ranges::any_of(latest, [&](const PlacedLine* other) { return repeats(rows[i], *other); })) {
        rows[i].line = {};
        continue;
      }
      n_kept_twice_ += earlier.empty() ? 0 : 1;
      earlier.push_back(&rows[i]);
    }
    const std::size_t count = std::erase_if(rows, [](const PlacedLine& row) { return row.line.empty(); });
    n_dropped_ += count;
    return count;
  }

  // Of two rows with one position and the same alleles. Chunks of a chromosome often share the variant where they meet.
  [[nodiscard]] bool repeats(const PlacedLine& row, const PlacedLine& earlier) const {
    const JobRecord& a = earlier.shard->job;
    const JobRecord& b = row.shard->job;
    if (a.name == b.name || are_parts_of_one_split(a, b)) return row.line == earlier.line;
    const auto [a_first, a_last] = extent_of(a, row.key);
    const auto [b_first, b_last] = extent_of(b, row.key);
    if (a_last == b_first || b_last == a_first) return true;
    const RowStart start(row.line);
    throw Error(
        "{}: two jobs overlap at {}:{}, one with {} and one with {}. Delete the files named {}.* or {}.* in "
        "its folders, and rerun what is then missing.",
        name(), start.chromosome, *start.position, a.flags(), b.flags(), a.name, b.name);
  }

  // The job's first and last position on the key's chromosome.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> extent_of(const JobRecord& job, Key key) const {
    std::vector<Piece> pieces;
    for (const ShardRecord& shard : run_.shards) {
      for (const Piece& piece : shard.pieces) {
        if (shard.job.name == job.name && piece.chromosome == run_.chromosomes[key >> 32]) add_piece(pieces, piece);
      }
    }
    return pieces.empty() ? std::pair(0U, 0U) : std::pair(pieces[0].first, pieces[0].last);
  }

  FinishedRun run_;
  std::unordered_map<std::string, Key> first_key_;
  std::vector<Window> windows_;
  std::size_t next_window_ = 0;
  std::atomic<std::size_t> n_dropped_ = 0;
  std::atomic<std::size_t> n_kept_twice_ = 0;
};

}  // namespace

std::unique_ptr<Results> results_of(FinishedRun run) { return std::make_unique<RunResults>(std::move(run)); }

std::unique_ptr<Results> open_results(const ResultsSource& source, Log& log) {
  return std::filesystem::is_directory(source.path) ? results_of(check_run(source, log))
                                                    : open_merged_results(source, log);
}

}  // namespace composcan::io
