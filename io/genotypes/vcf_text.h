#pragma once

// Cuts the body of a VCF into blocks of whole lines, and leaves the inflating to the workers where BGZF allows.

#include "io/genotypes/hts_input.h"
#include "io/input_file.h"

namespace composcan::io {

// Whole lines: the head, the unread bytes of a plain file, what the BGZF blocks hold, and the tail.
struct TextBlock {
  std::string head;
  const InputFile* file = nullptr;
  Span unread;
  std::string compressed;
  std::string tail;
  Cursor end = 0;
  double progress = 0;
};

class TextSource {
 public:
  virtual ~TextSource() = default;
  [[nodiscard]] virtual bool fetch(TextBlock& block) = 0;
};

// The input stands at its first record. A block holds about `text_size` bytes of text.
[[nodiscard]] std::unique_ptr<TextSource> open_text(HtsInput& input, const Selection& selection, std::size_t text_size);

// Throws once an unfinished line has grown past the limit.
void check_line_length(const HtsInput& input, std::size_t length);

[[noreturn]] void fail_on_unended_line(const HtsInput& input);

}  // namespace composcan::io
