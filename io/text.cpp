#include "io/text.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <utility>

#include <utf8proc.h>

#include "io/handle.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace composcan::io {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::string normalised(std::string_view text, int options) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 128; })) return std::string(text);
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                             &mapped, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | options));
  const Handle<utf8proc_uint8_t, std::free> owner(mapped);
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string composed(std::string_view text) { return normalised(text, UTF8PROC_COMPOSE); }

std::string case_folded(std::string_view text) {
  return normalised(lower_case(text), UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}

std::string with_bytes_escaped(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  if (utf8proc_decompose(bytes, std::ssize(text), nullptr, 0, UTF8PROC_STABLE) >= 0 &&
      with_bytes_restored(text) == text)
    return std::string(text);
  std::string escaped;
  for (const unsigned char byte : text) {
    if (byte >= 128) escaped += {'\xEF', static_cast<char>(0x9C | byte >> 6)};
    escaped += static_cast<char>(byte < 128 ? byte : 0x80 | (byte & 0x3F));
  }
  return escaped;
}

std::string with_bytes_restored(std::string_view text) {
  std::string restored;
  while (!text.empty()) {
    const bool escaped = text.size() > 2 && (text.starts_with("\xEF\x9E") || text.starts_with("\xEF\x9F"));
    restored += escaped ? static_cast<char>((text[1] & 3) << 6 | (text[2] & 0x3F)) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return restored;
}

std::string loose_name(std::string_view text) {
  std::string name = case_folded(text);
  for (std::size_t at = 0; (at = name.find(kNoBreakSpace)) != std::string::npos;) name.erase(at, kNoBreakSpace.size());
  std::erase_if(name, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
  return name;
}

NameIndex::NameIndex(const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    exact_.emplace(names[i], i);
    if (const auto [entry, added] = loose_.emplace(loose_name(names[i]), i); !added) entry->second.reset();
  }
  loose_.erase("");
}

std::optional<std::size_t> NameIndex::find(std::string_view name) const {
  if (const auto exact = exact_.find(std::string(name)); exact != exact_.end()) return exact->second;
  const auto loose = loose_.find(loose_name(name));
  return loose == loose_.end() ? std::nullopt : loose->second;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

std::string listed(const std::vector<std::string>& names, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) text += (i == 0 ? "" : ", ") + in_quotes(names[i]);
  return names.size() > most ? text + ", ..." : text;
}

void split(std::string_view text, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  const char* start = text.data();
  const auto cut_at = [&](const char* end) { fields.emplace_back(std::exchange(start, end + 1), end); };
  std::size_t i = 0;
#if defined(__SSE2__)
  // A branch on each byte would be mispredicted at the end of every field.
  for (; i + 64 <= text.size(); i += 64) {
    std::uint64_t found = 0;
    for (std::size_t part = 0; part < 64; part += 16) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&text[i + part]));
      found |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(separator)))) << part;
    }
    for (; found != 0; found &= found - 1) cut_at(&text[i + std::countr_zero(found)]);
  }
#endif
  for (; i < text.size(); ++i) {
    if (text[i] == separator) cut_at(&text[i]);
  }
  fields.emplace_back(start, text.data() + text.size());
}

void split_words(std::string_view text, std::vector<std::string_view>& fields) {
  fields.clear();
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    const char* start = std::find_if_not(at, end, [](char c) { return is_blank(c); });
    at = std::find_if(start, end, [](char c) { return is_blank(c); });
    if (at != start) fields.emplace_back(start, at);
  }
}

}  // namespace composcan::io
