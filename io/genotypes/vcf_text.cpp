#include "io/genotypes/vcf_text.h"

#include <cmath>

#include <htslib/bgzf.h>
#include <htslib/hfile.h>

#include "io/compression.h"
#include "io/limits.h"
#include "support/error.h"

namespace composcan::io {
namespace {

// Cursors are BGZF's virtual offsets: a block's address, and a place in its text.
constexpr Cursor cursor_at(std::uint64_t address, std::size_t within = 0) { return address << 16 | within; }
constexpr std::uint64_t address_of(Cursor cursor) { return cursor >> 16; }
constexpr std::size_t within_of(Cursor cursor) { return cursor & 0xffff; }

class BgzfText final : public TextSource {
 public:
  BgzfText(HtsInput& input, const Selection& selection, std::size_t text_size)
      : input_(input), stream_(input.file->fp.bgzf->fp), text_size_(text_size), address_(htell(stream_)) {
    // htslib has inflated the block in which the header ends.
    const BGZF& header = *input.file->fp.bgzf;
    position_ = cursor_at(address_);
    if (header.block_offset < header.block_length) {
      position_ = cursor_at(header.block_address, header.block_offset);
      carried_.assign(static_cast<const char*>(header.uncompressed_block) + header.block_offset,
                      header.block_length - header.block_offset);
    }
    const Span whole{position_, input.size ? cursor_at(*input.size) : std::numeric_limits<Cursor>::max()};
    Span part = whole;
    if (selection.n_parts > 1) {
      part = {boundary(selection, selection.part - 1, whole), boundary(selection, selection.part, whole)};
      position_ = std::numeric_limits<Cursor>::max();  // the search has moved the stream
    }
    spans_ = Spans(input.spans_of(selection.regions, nullptr, whole), part);
    next_ = selection.resume_from;
  }

  bool fetch(TextBlock& block) override {
    const Span span = spans_.from(next_);
    if (span.begin == span.end) return false;
    if (span.begin != position_) seek(span.begin);
    block.head.swap(carried_);
    block.compressed.clear();
    block.tail.clear();
    carried_.clear();

    if (address_ > address_of(span.end)) {  // the span ends in the block that it starts in
      block.head.resize(std::min(block.head.size(), within_of(span.end) - within_of(span.begin)));
      next_ = span.end;
    } else {
      next_ = fill(block, span.end);
    }
    position_ = next_ == span.end ? std::numeric_limits<Cursor>::max() : next_;
    block.end = next_;
    block.progress = input_.size ? spans_.share_before(next_) : std::nan("");
    return true;
  }

 private:
  // Adds blocks until there is enough text, then inflates just far enough to end on a whole line. Returns that end.
  Cursor fill(TextBlock& block, Cursor limit) {
    for (std::size_t size = 0; cursor_at(address_) < limit;) {
      const std::uint64_t address = address_;
      const bool last = address == address_of(limit);
      if (!last && size < text_size_ && block.compressed.size() < kLargestBlock) {
        const std::size_t start = block.compressed.size();
        if (!read_block(block.compressed)) break;
        size += bgzf_text_size(std::string_view(block.compressed).substr(start));
        continue;
      }
      const auto text = read_text();
      if (!text) break;
      const std::size_t line_end = last ? within_of(limit) - 1 : text->rfind('\n');
      if (line_end >= text->size()) {
        block.tail += *text;
        check_line_length(input_, block.tail.size());
        continue;
      }
      block.tail += text->substr(0, line_end + 1);
      carried_ = text->substr(line_end + 1);
      return last ? limit : carried_.empty() ? cursor_at(address_) : cursor_at(address, line_end + 1);
    }
    return limit;
  }

  // Appends the next block; false at the end of the file.
  bool read_block(std::string& out) {
    const std::size_t start = out.size();
    const auto read = [&](std::size_t count) {
      out.resize(out.size() + count);
      return hread(stream_, &out[out.size() - count], count);
    };
    const ssize_t got = read(kBgzfHeaderSize);
    if (got == 0) {
      out.resize(start);
      if (!after_empty_block_) input_.fail_without_end_marker();
      return false;
    }
    const auto size = bgzf_block_size(std::string_view(out).substr(start, std::max<ssize_t>(got, 0)));
    if (!size || read(*size - kBgzfHeaderSize) != static_cast<ssize_t>(*size - kBgzfHeaderSize)) fail_at(address_);
    address_ += *size;
    after_empty_block_ = bgzf_text_size(out) == 0;
    return true;
  }

  std::optional<std::string_view> read_text() {
    const std::uint64_t address = address_;
    one_block_.clear();
    if (!read_block(one_block_)) return std::nullopt;
    if (!inflate_bgzf_block(one_block_, text_.data())) fail_at(address);
    return std::string_view(text_).substr(0, bgzf_text_size(one_block_));
  }

  void seek(Cursor cursor) {
    address_ = address_of(cursor);
    if (hseek(stream_, static_cast<off_t>(address_), SEEK_SET) < 0) fail_at(address_);
    carried_.clear();
    if (within_of(cursor) == 0) return;
    const std::string_view text = read_text().value_or("");
    if (within_of(cursor) > text.size()) fail_at(address_of(cursor));
    carried_ = text.substr(within_of(cursor));
  }

  // Where part `index` ends: after the first line end in the first block past its share of the bytes.
  Cursor boundary(const Selection& selection, std::uint32_t index, Span whole) {
    if (index == 0) return whole.begin;
    const std::uint64_t first = address_of(whole.begin);
    seek(cursor_at(block_from(first + selection.part_start(index, *input_.size - first))));
    while (address_ < *input_.size) {
      const std::uint64_t address = address_;
      const std::string_view text = read_text().value_or("");
      if (const std::size_t line_end = text.find('\n'); line_end != std::string_view::npos) {
        return std::max(whole.begin,
                        line_end + 1 == text.size() ? cursor_at(address_) : cursor_at(address, line_end + 1));
      }
    }
    return whole.end;
  }

  // Compressed data can look like a header by chance, but will not also pass the checksum.
  std::uint64_t block_from(std::uint64_t byte) {
    const InputFile file(input_.path);
    const std::string window = file.read(byte, std::min(2 * kBgzfLargestBlock, file.size() - byte));
    for (std::size_t offset = 0; offset < window.size(); ++offset) {
      const std::string_view rest = std::string_view(window).substr(offset);
      const auto size = bgzf_block_size(rest);
      if (size && *size <= rest.size() && inflate_bgzf_block(rest.substr(0, *size), text_.data())) return byte + offset;
    }
    if (byte + window.size() < file.size()) fail_at(byte);
    return file.size();
  }

  [[noreturn]] void fail_at(std::uint64_t byte) const {
    input_.fail(fmt::format("byte {}", byte), "there is no whole, sound BGZF block here");
  }

  HtsInput& input_;
  hFILE* stream_;
  std::size_t text_size_;
  std::uint64_t address_;  // of the stream's next block
  std::string carried_;    // the text between position_ and that block
  Cursor position_ = 0;
  Cursor next_ = 0;
  Spans spans_;
  bool after_empty_block_ = false;
  std::string one_block_;
  std::string text_ = std::string(kBgzfLargestBlock, '\0');
};

constexpr std::size_t kStep = std::size_t{1} << 16;

// Plain text from a pipe, or ordinary gzip. Neither can seek, so the parts take the blocks in turn. Cursors count bytes
// of text.
class StreamText final : public TextSource {
 public:
  StreamText(HtsInput& input, const Selection& selection, std::size_t text_size)
      : input_(input), selection_(selection), text_size_(text_size) {}

  bool fetch(TextBlock& block) override {
    do {
      if (!read_lines(block.head)) return false;
    } while (n_blocks_++ % selection_.n_parts != selection_.part - 1 || position_ <= selection_.resume_from);
    block.end = position_;
    block.progress = input_.size
                         ? static_cast<double>(htell(input_.file->fp.bgzf->fp)) / static_cast<double>(*input_.size)
                         : std::nan("");
    return true;
  }

 private:
  bool read_lines(std::string& text) {
    text = carried_;
    std::size_t line_end = std::string::npos;
    for (std::size_t count = text_size_; line_end == std::string::npos; count = kStep) {
      const std::size_t start = text.size();
      check_line_length(input_, start);
      text.resize(start + count);
      htsFile& file = *input_.file;
      const ssize_t got =
          file.is_bgzf != 0 ? bgzf_read(file.fp.bgzf, &text[start], count) : hread(file.fp.hfile, &text[start], count);
      if (got < 0) input_.fail(fmt::format("{} bytes after the header", position_ + start), "it cannot be read");
      text.resize(start + got);
      if (text.empty()) return false;
      if (got == 0) fail_on_unended_line(input_);
      if (const std::size_t found = std::string_view(text).substr(start).rfind('\n'); found != std::string::npos) {
        line_end = start + found;
      }
    }
    carried_.assign(text, line_end + 1);
    text.resize(line_end + 1);
    position_ += text.size();
    return true;
  }

  HtsInput& input_;
  const Selection& selection_;
  std::size_t text_size_;
  std::string carried_;
  Cursor position_ = 0;
  std::uint64_t n_blocks_ = 0;
};

// A plain file: only the line ends between blocks are looked up here, and each worker reads its own block.
class SeekableText final : public TextSource {
 public:
  SeekableText(HtsInput& input, const Selection& selection, std::size_t text_size)
      : input_(input), file_(input.path), text_size_(text_size), next_(selection.resume_from) {
    const Span whole{static_cast<Cursor>(htell(input.file->fp.hfile)), file_.size()};
    if (file_.read(whole.end - 1, 1) != "\n") fail_on_unended_line(input);
    const auto boundary = [&](std::uint32_t index) {
      return line_from(whole.begin + selection.part_start(index, whole.end - whole.begin));
    };
    spans_ = Spans({whole}, {boundary(selection.part - 1), boundary(selection.part)});
  }

  bool fetch(TextBlock& block) override {
    const Span span = spans_.from(next_);
    if (span.begin == span.end) return false;
    next_ = line_from(std::min(span.begin + text_size_, span.end));
    block.file = &file_;
    block.unread = {span.begin, next_};
    block.end = next_;
    block.progress = spans_.share_before(next_);
    return true;
  }

 private:
  // The start of the first line at or after a byte.
  [[nodiscard]] Cursor line_from(std::uint64_t byte) const {
    for (std::uint64_t at = byte - 1; at < file_.size(); at += kStep) {
      check_line_length(input_, at + 1 - byte);
      const std::size_t line_end = file_.read(at, std::min(kStep, file_.size() - at)).find('\n');
      if (line_end != std::string::npos) return at + line_end + 1;
    }
    return file_.size();
  }

  HtsInput& input_;
  InputFile file_;
  std::size_t text_size_;
  Cursor next_;
  Spans spans_;
};

}  // namespace

std::unique_ptr<TextSource> open_text(HtsInput& input, const Selection& selection, std::size_t text_size) {
  if (input.is_bgzf()) return std::make_unique<BgzfText>(input, selection, text_size);
  if (input.size && input.file->is_bgzf == 0) return std::make_unique<SeekableText>(input, selection, text_size);
  return std::make_unique<StreamText>(input, selection, std::min(text_size, kLargestBlock));
}

void check_line_length(const HtsInput& input, std::size_t length) {
  if (length > kLongestRecord) {
    throw Error(
        "{}: a line is longer than the limit of {} MB. Check the file's line ends, or take a subset of its samples.",
        input.name, kLongestRecord >> 20);
  }
}

void fail_on_unended_line(const HtsInput& input) {
  throw Error("{}, last line: it has no line end, so the file may be truncated. If it is whole, add the line end.",
              input.name);
}

}  // namespace composcan::io
