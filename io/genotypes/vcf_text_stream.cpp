// Plain text and ordinary gzip. Cursors count bytes of text.

#include <cmath>

#include <htslib/bgzf.h>
#include <htslib/hfile.h>

#include "io/genotypes/vcf_text.h"
#include "io/input_file.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::size_t kStep = std::size_t{1} << 16;

// Reads in order, so that it serves a pipe too. Gzip cannot seek: its parts take the blocks in turn.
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

std::unique_ptr<TextSource> stream_text(HtsInput& input, const Selection& selection, std::size_t text_size) {
  if (input.size && input.file->is_bgzf == 0) return std::make_unique<SeekableText>(input, selection, text_size);

  return std::make_unique<StreamText>(input, selection, std::min(text_size, kLargestBlock));
}

}  // namespace composcan::io
