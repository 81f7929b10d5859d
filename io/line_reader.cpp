#include "io/line_reader.h"

#include <cstring>

#include "io/limits.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {

LineReader::LineReader(ByteStream bytes) : bytes_(std::move(bytes)) {
  refill();
  refuse_binary();
  if (unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
  const std::string_view start = unread_.substr(0, unread_.size() - 1);
  if (start.find('\n') == std::string_view::npos &&
      start.substr(0, start.size() - 1).find('\r') != std::string_view::npos) {
    line_end_ = '\r';
  }
}

bool LineReader::next(std::string_view& line) {
  std::size_t end = unread_.find(line_end_);
  for (std::size_t searched = unread_.size(); end == std::string_view::npos && refill(); searched = unread_.size()) {
    end = unread_.find(line_end_, searched);
  }
  if (unread_.empty()) return false;
  line_was_ended_ = end != std::string_view::npos;
  line = unread_.substr(0, end);
  unread_.remove_prefix(line.size() + (line_was_ended_ ? 1 : 0));
  while (line.ends_with('\r') || line.ends_with('\n')) line.remove_suffix(1);
  ++line_number_;
  return true;
}

bool LineReader::refill() {
  constexpr std::size_t kReadSize = std::size_t{1} << 18;
  const std::size_t kept = unread_.size();
  if (kept > kLongestRecord) {
    throw Error("{}, line {}: the line is longer than the limit of {} MB. Check that this is the right file.", name(),
                line_number_ + 1, kLongestRecord >> 20);
  }
  if (kept > 0 && unread_.data() != buffer_.data()) std::memmove(buffer_.data(), unread_.data(), kept);
  if (buffer_.size() < kept + kReadSize) buffer_.resize(kept + kReadSize);
  const std::size_t got = bytes_.read({&buffer_[kept], kReadSize}, line_number_);
  unread_ = std::string_view(buffer_).substr(0, kept + got);
  return got > 0;
}

void LineReader::refuse_binary() const {
  if (unread_.starts_with("PK\x03\x04") || unread_.starts_with("\xD0\xCF\x11\xE0")) {
    throw Error("{}: this is a spreadsheet workbook or a zip archive. Save the sheet as CSV.", name());
  }
  if (unread_.find('\0') != std::string_view::npos) {
    throw Error("{}: this is not UTF-8 text; it may be UTF-16 or a binary file. Save it as CSV UTF-8, gzipped or not.",
                name());
  }
}

bool LineReader::next_words(std::vector<std::string_view>& words) {
  for (std::string_view line; next(line);) {
    split_words(line, words);
    if (!words.empty()) return true;
  }
  return false;
}

}  // namespace composcan::io
