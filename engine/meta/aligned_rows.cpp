#include "engine/meta/aligned_rows.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "io/text.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

struct Block {
  std::function<std::string()> load;
  std::string text;
  std::vector<StudyLine> lines;
};

// What is held of one study.
class StudyBuffer {
 public:
  explicit StudyBuffer(io::Results& results) : results_(results) {}

  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] std::span<const StudyLine> lines() const { return lines_; }

  // Asks for blocks until it would hold that many bytes, and for at least one if its rows all have one position.
  void request(std::size_t bytes) {
    const bool stuck = lines_.empty() || !comes_before(lines_.front(), lines_.back());
    std::size_t held = stuck ? 0 : lines_.size() * lines_[0].text.size();
    for (; held < bytes && !ended_; held += block_bytes_) {
      std::function<std::string()> load = results_.next_block();
      ended_ = !load;
      if (load) requested.push_back(&blocks_.emplace_back(Block{std::move(load), {}, {}}));
    }
  }

  // Any thread may do this for a requested block.
  void load(Block& block) const {
    block.text = block.load();
    for (std::string_view rest = block.text; !rest.empty();) {
      const std::string_view line = io::take_field(rest, '\n');
      std::string_view fields = line;
      const std::string_view chromosome = io::take_field(fields, '\t');
      const auto position = io::parse_exactly<std::uint32_t>(io::take_field(fields, '\t'));
      if (!position) results_.fail_on_row(line);
      if (*position > 0) block.lines.push_back({line, chromosome, *position});
    }
  }

  void append_requested() {
    if (!requested.empty()) block_bytes_ = std::max(requested.front()->text.size(), kSmallestBlock);
    for (const Block* block : std::exchange(requested, {}))
      lines_.insert(lines_.end(), block->lines.begin(), block->lines.end());
  }

  void drop(std::size_t count) {
    lines_.erase(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(count));
    for (n_dropped_ += count; !blocks_.empty() && n_dropped_ >= blocks_.front().lines.size(); blocks_.pop_front())
      n_dropped_ -= blocks_.front().lines.size();
  }

  std::vector<Block*> requested;

 private:
  static constexpr std::size_t kSmallestBlock = 1 << 20;

  io::Results& results_;
  std::deque<Block> blocks_;
  std::vector<StudyLine> lines_;
  std::size_t n_dropped_ = 0;  // of the first block's lines
  std::size_t block_bytes_ = 16 * kSmallestBlock;
  bool ended_ = false;
};

void fill(std::deque<StudyBuffer>& buffers) {
  constexpr std::size_t kBytesPerThread = 32 << 20;
  const std::size_t bytes = std::max(kBytesPerThread / 4, kBytesPerThread * thread_count() / buffers.size());
  const auto is_empty = [](const StudyBuffer& buffer) { return buffer.lines().empty() && !buffer.ended(); };
  do {
    parallel_for(std::ssize(buffers), [&](std::ptrdiff_t s) { buffers[s].request(bytes); });
    std::vector<std::pair<const StudyBuffer*, Block*>> blocks;
    for (const StudyBuffer& buffer : buffers) {
      for (Block* block : buffer.requested) blocks.emplace_back(&buffer, block);
    }
    parallel_for(std::ssize(blocks), [&](std::ptrdiff_t b) { blocks[b].first->load(*blocks[b].second); });
    for (StudyBuffer& buffer : buffers) buffer.append_requested();
  } while (std::ranges::any_of(buffers, is_empty));
}

// Takes the rows before `end` off the front of every study's, or all rows if that is null.
Stretch take_before(Stretch& rest, const StudyLine* end) {
  Stretch taken;
  for (std::span<const StudyLine>& lines : rest) {
    taken.push_back(end == nullptr ? lines
                                   : std::span(lines.begin(), std::ranges::lower_bound(lines, *end, comes_before)));
    lines = lines.subspan(taken.back().size());
  }
  return taken;
}

// A few hundred rows of each study, or nothing at the end.
Stretch take_some(Stretch& rest) {
  constexpr std::size_t kRows = 512;
  if (std::ranges::all_of(rest, &std::span<const StudyLine>::empty)) return {};
  const StudyLine* end = nullptr;
  for (const std::span<const StudyLine> lines : rest) {
    if (lines.size() <= kRows) continue;
    const auto next = std::ranges::upper_bound(lines, lines[kRows], comes_before);
    if (next != lines.end() && (end == nullptr || comes_before(*next, *end))) end = &*next;
  }
  return take_before(rest, end);
}

}  // namespace

void read_aligned(const std::vector<std::unique_ptr<io::Results>>& studies,
                  const std::function<void(const Stretch&)>& start,
                  const std::function<InOrder(const Stretch&)>& task) {
  std::deque<StudyBuffer> buffers;
  for (const auto& study : studies) buffers.emplace_back(*study);
  for (bool first = true, last = false; !last; first = false) {
    fill(buffers);
    // More rows may yet come at the last position that a study has shown.
    Stretch held;
    const StudyLine* frontier = nullptr;
    for (const StudyBuffer& buffer : buffers) {
      held.push_back(buffer.lines());
      if (!buffer.ended() && (frontier == nullptr || comes_before(buffer.lines().back(), *frontier)))
        frontier = &buffer.lines().back();
    }
    if (first) start(held);
    last = frontier == nullptr;
    Stretch ready = take_before(held, frontier);
    run_pipeline([&] {
      const auto own = std::make_shared<Stretch>();
      return PipelineWorker{[&ready, own] { return !(*own = take_some(ready)).empty(); },
                            [&task, own] { return task(*own); }};
    });
    for (std::size_t s = 0; s < buffers.size(); ++s) buffers[s].drop(buffers[s].lines().size() - held[s].size());
  }
}

}  // namespace composcan::engine
