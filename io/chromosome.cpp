#include "io/chromosome.h"

#include <algorithm>
#include <optional>

#include <strings.h>

#include "io/text.h"

namespace composcan::io {
namespace {

bool same_letters(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

std::string_view without_prefix(std::string_view name) {
  if (same_letters(name.substr(0, 3), "chr")) name.remove_prefix(3);
  while (name.size() > 1 && name.front() == '0') name.remove_prefix(1);
  return name;
}

std::optional<unsigned> as_number(std::string_view name) { return parse_exactly<unsigned>(name); }

}  // namespace

std::string_view standard_chromosome(std::string_view name) {
  const std::string_view bare = without_prefix(name);
  if (as_number(bare)) return bare;
  if (same_letters(bare, "X") || names_pseudo_autosomal_part(name)) return kChromosomeX;
  if (same_letters(bare, "Y")) return "24";
  if (same_letters(bare, "MT") || same_letters(bare, "M")) return "25";
  return name;
}

std::string_view from_plink_code(std::string_view name) {
  const std::string_view bare = without_prefix(name);
  return bare == "25" ? "XY" : bare == "26" ? "MT" : name;
}

bool names_pseudo_autosomal_part(std::string_view name) {
  const std::string_view bare = without_prefix(name);
  return same_letters(bare, "XY") || same_letters(bare, "PAR1") || same_letters(bare, "PAR2");
}

bool is_autosome(std::string_view name) {
  return !name.empty() && name != "0" && !(name.size() == 2 && name >= "23" && name <= "26");
}

bool chromosome_before(std::string_view a, std::string_view b) {
  const auto number_a = as_number(a);
  const auto number_b = as_number(b);
  if (number_a && number_b) return *number_a < *number_b;
  return number_a || number_b ? number_a.has_value() : a < b;
}

std::vector<std::string> expand_chromosomes(const std::vector<std::string>& items) {
  constexpr unsigned kLongestRun = 1000;
  std::vector<std::string> names;
  for (const std::string_view item : items) {
    const std::size_t dash = item.find('-');
    const auto first = as_number(standard_chromosome(item.substr(0, dash)));
    const auto last = dash == std::string_view::npos ? first : as_number(standard_chromosome(item.substr(dash + 1)));
    if (first && last && *first < *last && *last <= kLongestRun) {
      for (unsigned number = *first; number <= *last; ++number) names.push_back(std::to_string(number));
    } else {
      names.emplace_back(standard_chromosome(first && first == last ? item.substr(0, dash) : item));
    }
  }
  std::ranges::sort(names, chromosome_before);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::string abbreviate_chromosomes(const std::vector<std::string>& ordered_names) {
  const auto follows = [&](std::size_t i) {
    const auto previous = as_number(ordered_names[i - 1]);
    return previous && as_number(ordered_names[i]) == *previous + 1;
  };
  std::string text;
  for (std::size_t first = 0, end = 0; first < ordered_names.size(); first = end) {
    for (end = first + 1; end < ordered_names.size() && follows(end);) ++end;
    text += (first == 0 ? "" : ", ") + ordered_names[first];
    if (end > first + 1) text += "-" + ordered_names[end - 1];
  }
  return text;
}

}  // namespace composcan::io
