#include "io/tables/name_words.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "io/tables/table.h"
#include "io/text.h"

namespace composcan::io {

bool is_among(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (take_field(list, ' ') == word) return true;
  }
  return false;
}

bool is_named(std::string_view name, std::string_view list) { return is_among(loose_name(name), list); }

NameWords::NameWords(std::string_view name) {
  const auto is_letter = [](unsigned char c) { return c >= 128 || std::isalpha(c) != 0; };
  unsigned char previous = ' ';
  for (const unsigned char c : name) {
    const bool goes_on = std::isdigit(c) != 0 ? std::isdigit(previous) != 0
                                              : is_letter(c) && is_letter(previous) &&
                                                    (std::isupper(c) == 0 || std::islower(previous) == 0);
    previous = c;
    if (!is_letter(c) && std::isdigit(c) == 0 && c != '%' && c != '#') continue;
    (goes_on ? back() : emplace_back()) += static_cast<char>(std::tolower(c));
  }
}

bool NameWords::has(std::string_view list) const {
  return std::ranges::any_of(*this, [list](const std::string& word) { return is_among(word, list); });
}

bool names_samples(const std::string& name) {
  return names_sample_ids(name) ||
         is_named(name, "origident donor donorid subject subjectid participant participantid individualid");
}

bool names_a_tally(std::string_view name) {
  const NameWords words(name);
  constexpr std::string_view kTallies =
      "n # count counts ncells number num reads abundance value freq frequency prop proportion frac fraction % pct "
      "perc percent percentage share cells";
  return words.has(kTallies) && std::ranges::all_of(words, [&](const std::string& word) {
           return is_among(word, kTallies) || is_among(word, "cell of rel relative");
         });
}

bool looks_like_cell_type(const std::string& name) {
  // Amplicons are named by their sequence, or by its MD5.
  if (name.size() >= 32 && name.find_first_not_of(name.size() == 32 ? "0123456789abcdef" : "ACGT") == std::string::npos)
    return true;
  constexpr std::array<std::string_view, 13> kParts{"cell",       "cyte",  "phage", "phil", "cd4",    "cd8", "treg",
                                                    "fibroblast", "score", "otu",   "asv",  "bacter", "__"};
  return std::ranges::any_of(
      kParts, [lower = lower_case(name)](std::string_view part) { return lower.find(part) != std::string::npos; });
}

bool names_cell_quality(std::string_view name) {
  const std::string loose = loose_name(name);
  return loose.starts_with("ncount") || loose.starts_with("nfeature") || loose.starts_with("pctcounts") ||
         is_among(
             loose,
             "ngenes ngene numi ngenesbycounts percentmt percentmito percentribo percentrb percenthb totalcountsmt "
             "doubletscore");
}

}  // namespace composcan::io
