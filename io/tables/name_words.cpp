#include "io/tables/name_words.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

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

bool names_sample_ids(const std::string& name) {
  return is_named(
      name,
      "id iid fid sample samples sampleid samplename mixture inputsample eid patient patientid individual barcode");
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

std::string_view without_method(std::string_view name) {
  const std::size_t end = name.rfind('_');
  const bool has_method =
      end != std::string_view::npos &&
      is_named(name.substr(end + 1),
               "timer cibersort cibersortabs quantiseq xcell epic mcpcounter mmcpcounter abis consensustme estimate");
  return has_method ? name.substr(0, end) : name;
}

bool names_a_fit_statistic(std::string_view name) {
  return loose_name(name).starts_with("absolutescore") ||
         is_named(name,
                  "pvalue pval correlation pearsoncorrelation rmse immunescore stromascore microenvironmentscore "
                  "cytotoxicityscore sigscore");
}

bool names_no_abundance(std::string_view name) {
  constexpr std::string_view kStatistics =
      "stromalscore estimatescore rsquared rsquaredfull mse mad rmseweighted convergecode spearmanr spearmanp pearsonr "
      "pearsonp shannon simpson invsimpson chao1 richness evenness diversity nlr plr mlr lmr dnlr sii siri";
  constexpr std::string_view kTotals =
      "total totals sum rowsum rowsums grandtotal totalcells totalcellcount cellstotal ntotal ncells numcells "
      "totalcount totalcounts totalreads nreads depth readdepth seqdepth librarysize libsize events totalevents";
  constexpr std::string_view kFacts =
      "sex gender batch bmi height weight pool chemistry plate lane run site centre center visit timepoint replicate "
      "day month year date smoking smoker phenotype pheno status group condition treatment cohort index level0 "
      "rownumber cluster clusterid leiden louvain seuratclusters";
  const NameWords words(name);
  const std::string_view own = without_method(name);
  return names_a_fit_statistic(own) || is_named(own, kStatistics) || is_named(own, kTotals) || is_named(own, kFacts) ||
         loose_name(name).starts_with("unnamed") || name.empty() || names_cell_quality(name) ||
         names_samples(std::string(name)) || (!words.empty() && words[0] == "age" && !words.has("associated"));
}

NameWords cell_type_words(const std::string& name) {
  NameWords words(name);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const int field = parse_exactly<int>(words[i]).value_or(0);
    const std::string& visit = words[i + (words[i + 1] == "i" && i + 2 < words.size() ? 2 : 1)];
    if (field < 30000 || field > 30300 || field % 10 != 0 || !is_among(visit, "0 1 2 3")) continue;
    constexpr std::array<std::string_view, 5> kTypes{"lymphocyte", "monocyte", "neutrophil", "eosinophil", "basophil"};
    const int place = (field - 30120) / 10;  // five counts, nucleated red cells, and the five percentages
    if (place < 0 || place > 10 || place == 5) return NameWords(field == 30000 ? "wbc" : "rbc");
    return NameWords(fmt::format("{} {} visit {}", kTypes[place % 6], place < 5 ? "count" : "percent", visit));
  }
  return words;
}

}  // namespace composcan::io
