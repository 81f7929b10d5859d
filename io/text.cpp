#include "io/text.h"

#include <algorithm>
#include <cctype>

namespace composcan::io {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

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

std::string loose_name(std::string_view text) {
  std::string name = lower_case(text);
  for (std::size_t at = 0; (at = name.find(kNoBreakSpace)) != std::string::npos;) name.erase(at, kNoBreakSpace.size());
  std::erase_if(name, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
  return name;
}

std::optional<std::size_t> find_name(const std::vector<std::string>& names, std::string_view name) {
  if (const auto exact = std::ranges::find(names, name); exact != names.end()) return exact - names.begin();
  const std::string wanted = loose_name(name);
  if (wanted.empty() || std::ranges::count(names, wanted, loose_name) != 1) return std::nullopt;
  return std::ranges::find(names, wanted, loose_name) - names.begin();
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
  for (const char& c : text) {
    if (c != separator) continue;
    fields.emplace_back(start, &c);
    start = &c + 1;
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
