#include "io/chromosome.h"

#include <algorithm>
#include <array>
#include <optional>

#include <strings.h>

#include "io/text.h"
#include "support/error.h"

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

bool is_pseudo_autosomal(std::string_view bare) {
  return same_letters(bare, "XY") || same_letters(bare, "PAR1") || same_letters(bare, "PAR2");
}

std::string_view without_plink_code(std::string_view name, const Karyotype& karyotype) {
  constexpr std::array<std::string_view, 4> kAfterAutosomes{"X", "Y", "XY", "MT"};
  const unsigned place = as_number(without_prefix(name)).value_or(0) - karyotype.n_autosomes() - 1;
  return karyotype.plink_codes && place < kAfterAutosomes.size() ? kAfterAutosomes[place] : name;
}

// RefSeq's and GenBank's names for the chromosomes of people and mice, such as NC_000001.11. Empty for any other name.
std::string_view from_accession(std::string_view name) {
  struct Series {
    std::string_view prefix;
    unsigned first, n_autosomes;
  };
  // In a series, X and Y follow the autosomes. The third is that of T2T-CHM13.
  constexpr std::array<Series, 5> kSeries{
      {{"NC_", 1, 22}, {"CM", 663, 22}, {"NC_", 60925, 22}, {"NC_", 67, 19}, {"CM", 994, 19}}};
  constexpr std::array<std::string_view, 5> kMitochondria{"NC_012920", "NC_001807", "J01415", "NC_005089", "AY172335"};
  constexpr std::array<std::string_view, 22> kNumbers{"1",  "2",  "3",  "4",  "5",  "6",  "7",  "8",  "9",  "10", "11",
                                                      "12", "13", "14", "15", "16", "17", "18", "19", "20", "21", "22"};
  if (name.size() < 6) return {};
  name = name.substr(0, name.find('.'));
  for (const auto& [prefix, first, n_autosomes] : kSeries) {
    if (!name.starts_with(prefix) || name.size() != prefix.size() + 6) continue;
    const unsigned place = as_number(name.substr(prefix.size())).value_or(0) - first;
    if (place < n_autosomes + 2) return place < n_autosomes ? kNumbers[place] : place == n_autosomes ? "X" : "Y";
  }
  return std::ranges::count(kMitochondria, name) > 0 ? "MT" : "";
}

}  // namespace

std::string_view Karyotype::standard(std::string_view name) const {
  std::string_view bare = from_accession(name);
  if (bare.empty()) bare = without_prefix(is_human() ? name : without_plink_code(name, *this));
  if (as_number(bare)) return bare;
  if (same_letters(bare, "X") || is_pseudo_autosomal(bare)) return x();
  if (same_letters(bare, "Y")) return is_human() ? "24" : "Y";
  if (same_letters(bare, "MT") || same_letters(bare, "M")) return is_human() ? "25" : "MT";
  return name;
}

std::string_view Karyotype::of_genotypes(std::string_view name) const {
  if (!accessions && !from_accession(name).empty()) return name;
  return name.empty() ? "0" : standard(without_plink_code(name, *this));
}

bool Karyotype::names_pseudo_autosomal_part(std::string_view name_in_genotypes) const {
  return is_pseudo_autosomal(without_prefix(without_plink_code(name_in_genotypes, *this)));
}

bool Karyotype::is_autosome(std::string_view name) const {
  return name != "0" && name != x() && name != standard("Y") && name != standard("MT");
}

std::string_view Karyotype::for_figures(std::string_view name) const {
  for (const std::string_view letters : {"X", "Y", "MT"}) {
    if (name == standard(letters)) return letters;
  }
  return name;
}

void Karyotype::refuse_other_species(const std::vector<std::string>& names, const std::string& file) const {
  if (autosomes != 0) return;
  std::string sign;
  std::string_view letters;
  std::array<bool, 4> has_code{};
  for (const std::string& name : names) {
    const auto number = as_number(without_prefix(name));
    if (number > 26U) sign = "chromosome " + name;
    if (number >= 23U && number <= 26U) has_code[*number - 23] = true;
    if (!number && standard(name) != name && from_accession(name).empty()) letters = name;
  }
  if (sign.empty() && has_code[0] && has_code[1] && !letters.empty())
    sign = fmt::format("chromosome {}, beside 23 and 24,", letters);
  if (sign.empty() || std::ranges::count(has_code, true) == 0) return;
  throw Error(
      "{}: {} suggests that this is no human genome, but 23 to 26 would be read as X, Y, XY and MT. Give the number of "
      "autosomes with --autosomes: 29 for cattle, or 22 if it is human after all.",
      file, sign);
}

void sort_chromosomes(std::vector<std::string>& names) {
  std::ranges::sort(names, chromosome_before);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

bool chromosome_before(std::string_view a, std::string_view b) {
  const auto number_a = as_number(a);
  const auto number_b = as_number(b);
  if (number_a && number_b) return *number_a < *number_b;
  return number_a || number_b ? number_a.has_value() : a < b;
}

std::vector<std::string> Karyotype::expand(const std::vector<std::string>& items) const {
  constexpr unsigned kLongestRun = 1000;
  const auto number_of = [this](std::string_view name) {
    const std::string_view own = standard(name);
    const unsigned x_code = n_autosomes() + 1;
    return own == "X" ? x_code : own == "Y" ? x_code + 1 : as_number(own);
  };
  std::vector<std::string> names;
  for (const std::string_view item : items) {
    const std::size_t dash = item.find('-');
    const auto first = number_of(item.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : number_of(item.substr(dash + 1));
    if (first && last && *first < *last && *last <= kLongestRun) {
      for (unsigned number = *first; number <= *last; ++number) names.emplace_back(standard(std::to_string(number)));
    } else {
      names.emplace_back(standard(first && first == last ? item.substr(0, dash) : item));
    }
  }
  sort_chromosomes(names);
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
