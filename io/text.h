#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace composcan::io {

// Without outer spaces, tabs and no-break spaces.
[[nodiscard]] std::string_view trimmed(std::string_view text);

[[nodiscard]] std::string lower_case(std::string_view text);

// With accents composed (Unicode's NFC), so that macOS and others spell a name alike. case_folded() also folds the case
// of every letter. Both leave bytes that are no UTF-8 as they are.
[[nodiscard]] std::string composed(std::string_view text);
[[nodiscard]] std::string case_folded(std::string_view text);

// For formats that hold UTF-8 alone. In other text, such as a folder's name in Latin-1, each byte above 127 becomes
// the private-use character U+F700 plus its value.
[[nodiscard]] std::string with_bytes_escaped(std::string_view text);
[[nodiscard]] std::string with_bytes_restored(std::string_view text);

// Lower case, without ASCII spaces and punctuation: "P-value", "P.value" and "p_value" are one name.
[[nodiscard]] std::string loose_name(std::string_view text);

// Finds a name's place among many: exactly, or else as the only one that is loosely the same.
class NameIndex {
 public:
  explicit NameIndex(const std::vector<std::string>& names = {});
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;

 private:
  std::unordered_map<std::string, std::size_t> exact_;
  std::unordered_map<std::string, std::optional<std::size_t>> loose_;  // nothing where several share the name
};

[[nodiscard]] inline std::optional<std::size_t> find_name(const std::vector<std::string>& names,
                                                          std::string_view name) {
  return NameIndex(names).find(name);
}

// Users' text for a message: quoted, shortened, and without control characters.
[[nodiscard]] std::string in_quotes(std::string_view text);

// The first few, each in quotes.
[[nodiscard]] std::string listed(const std::vector<std::string>& names, std::size_t most = 12);

// Takes the text up to the next separator, or all of it, off the front of `rest`.
inline std::string_view take_field(std::string_view& rest, char separator) {
  const std::size_t end = rest.find(separator);
  const std::string_view field = rest.substr(0, end);
  rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
  return field;
}

// Both replace the contents of `fields`. Words are separated by runs of spaces and tabs.
void split(std::string_view text, char separator, std::vector<std::string_view>& fields);
void split_words(std::string_view text, std::vector<std::string_view>& fields);

// The value, if all of the text is one number of this type.
template <class T>
[[nodiscard, gnu::always_inline]] inline std::optional<T> parse_exactly(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace composcan::io
