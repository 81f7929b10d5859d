#include "engine/meta/aligned_rows.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "io/text.h"
#include "support/parallel.h"

namespace composcan::engine {
namespace {

// A stretch has about this many rows of its densest study, and the last one up to twice as many.
constexpr std::size_t kRows = 512;

// Stretches start at multiples of 16 kb, so that they hardly ever part two spellings of one indel.
bool in_earlier_bin(const StudyLine& a, const StudyLine& b) {
  return a.chromosome == b.chromosome ? a.key.position >> 14 < b.key.position >> 14 : comes_before(a, b);
}

// The row before which a study would end the next stretch. Null if these rows are too few to tell.
const StudyLine* end_of_stretch(std::span<const StudyLine> lines) {
  if (lines.size() <= 2 * kRows) return nullptr;
  const auto next = std::ranges::upper_bound(lines, lines[kRows], in_earlier_bin);
  return next == lines.end() ? nullptr : &*next;
}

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

  [[nodiscard]] bool is_short(std::span<const StudyLine> rest) const {
    return !ended_ && end_of_stretch(rest) == nullptr;
  }

  // Asks for blocks until it would hold that many bytes to spare.
  void request(std::size_t bytes) {
    std::size_t held = end_of_stretch(lines_) == nullptr ? 0 : (lines_.size() - 2 * kRows) * lines_[0].text.size();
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
      const io::RowStart start(line);
      if (!start.position) results_.fail_on_row(line);
      const auto [effect, other, frequency] = start.alleles();
      if (start.position > 0U)
        block.lines.push_back({line, start.chromosome, {*start.position, {other, effect}, frequency}});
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
  const auto is_short = [](const StudyBuffer& buffer) { return buffer.is_short(buffer.lines()); };
  do {
    parallel_for(std::ssize(buffers), [&](std::ptrdiff_t s) { buffers[s].request(bytes); });
    std::vector<std::pair<const StudyBuffer*, Block*>> blocks;
    for (const StudyBuffer& buffer : buffers) {
      for (Block* block : buffer.requested) blocks.emplace_back(&buffer, block);
    }
    parallel_for(std::ssize(blocks), [&](std::ptrdiff_t b) { blocks[b].first->load(*blocks[b].second); });
    for (StudyBuffer& buffer : buffers) buffer.append_requested();
  } while (std::ranges::any_of(buffers, is_short));
}

// Takes the next stretch off the front of every study's rows. Nothing at the end, or if a study must first read more.
Stretch take_stretch(Stretch& rest, const std::deque<StudyBuffer>& buffers) {
  if (std::ranges::all_of(rest, &std::span<const StudyLine>::empty)) return {};
  const StudyLine* end = nullptr;
  for (std::size_t s = 0; s < rest.size(); ++s) {
    if (buffers[s].is_short(rest[s])) return {};
    const StudyLine* own = end_of_stretch(rest[s]);
    if (own != nullptr && (end == nullptr || in_earlier_bin(*own, *end))) end = own;
  }
  Stretch taken;
  for (std::span<const StudyLine>& lines : rest) {
    taken.emplace_back(lines.begin(),
                       end == nullptr ? lines.end() : std::ranges::lower_bound(lines, *end, in_earlier_bin));
    lines = lines.subspan(taken.back().size());
  }
  return taken;
}

}  // namespace

void read_aligned(const std::vector<std::unique_ptr<io::Results>>& studies,
                  const std::function<void(const Stretch&)>& start,
                  const std::function<InOrder(const Stretch&)>& task) {
  std::deque<StudyBuffer> buffers;
  for (const auto& study : studies) buffers.emplace_back(*study);
  for (bool first = true, last = false; !last; first = false) {
    fill(buffers);
    Stretch held;
    for (const StudyBuffer& buffer : buffers) held.push_back(buffer.lines());
    if (first) start(held);
    last = std::ranges::all_of(buffers, &StudyBuffer::ended);
    run_pipeline([&] {
      const auto own = std::make_shared<Stretch>();
      return PipelineWorker{[&, own] { return !(*own = take_stretch(held, buffers)).empty(); },
                            [&task, own] { return task(*own); }};
    });
    for (std::size_t s = 0; s < buffers.size(); ++s) buffers[s].drop(buffers[s].lines().size() - held[s].size());
  }
}

}  // namespace composcan::engine
