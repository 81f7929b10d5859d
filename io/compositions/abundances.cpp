#include "io/compositions/abundances.h"

#include <algorithm>
#include <map>
#include <set>

#include "io/compositions/column_relations.h"
#include "io/compositions/gates.h"
#include "io/tables/name_words.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

using Names = std::vector<std::string>;
using Columns = ColumnRelations::Columns;

constexpr std::string_view kShareWords =
    "% pct perc percent percentage frac fraction prop proportion freq frequency share rel relative";
constexpr std::string_view kCountWords = "# count counts num number abs absolute";

Names names_of(const Names& names, const Columns& columns) {
  Names chosen;
  for (const std::size_t k : columns) chosen.push_back(names[k]);
  return chosen;
}

[[noreturn]] void refuse(const std::string& file, const Names& names, const std::string& cause) {
  throw Error(
      "{}, column {}: {}. Leave out what is no cell type with --drop-columns, or list the cell types with "
      "--cell-types.",
      file, listed(names), cause);
}

// Logs the columns, and empties their names.
void note_left_out(Names& names, const Columns& columns, const std::string& reason, const std::string& file, Log& log) {
  if (!columns.empty()) log.note("{}: not cell types ({}): {}", file, reason, listed(names_of(names, columns), 30));
  for (const std::size_t k : columns) names[k].clear();
}

class ColumnFilter {
 public:
  ColumnFilter(CompositionFile& composition, Log& log) : table_(composition), log_(log), rows_(composition) {
    for (const std::string& name : table_.cell_types) words_.push_back(cell_type_words(name));
  }

  void run() {
    leave_out_row_numbers();
    leave_out_components();
    leave_out_rest_of_blood_count();
    leave_out_shares_beside_counts();
    leave_out_totals();
    leave_out_ratios();
    leave_out_surplus();
    // Columns that sum to 1 or 100 are parts of one whole, whatever else speaks against them.
    if (rows_.is_closed()) return;
    refuse_mixed_series();
    refuse_unlike_names();
    refuse_unlike_numbers();
  }

 private:
  void leave_out_row_numbers() {
    const std::size_t n = table_.ids.size();
    leave_out("row numbers", where([&](std::size_t k) {
                const std::span<const double> values = table_.of_type(k);
                return n >= ColumnRelations::kFewestRows && (values[0] == 0 || values[0] == 1) &&
                       std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) ==
                           values.end();
              }));
  }

  // Clusters of plasma cells may be named PC1 and PC2 too.
  void leave_out_components() {
    const Columns components = where([&](std::size_t k) {
      return words_[k].size() == 2 && is_among(words_[k][0], "pc umap tsne mds") && parse_exactly<int>(words_[k][1]);
    });
    if (std::ranges::any_of(components, [&](std::size_t k) {
          return std::ranges::any_of(table_.of_type(k), [](double value) { return value < 0; });
        }))
      leave_out("principal components", components);
  }

  // In a blood count, red cells and platelets have other units than white cells. In single cells and deconvolution
  // they are cell types like any other.
  void leave_out_rest_of_blood_count() {
    constexpr std::string_view kLymphocytes = "ly lym lymph lymphs lympho lymphocyte lymphocytes";
    constexpr std::string_view kMyeloid =
        "ne neu neut neuts neutro neutrophil neutrophils gran granulocytes mo mono monocyte monocytes";
    if (rows_.is_closed() || with_word(kLymphocytes).empty() || with_word(kMyeloid).empty()) return;
    leave_out("the total of white cells", where([&](std::size_t k) {
                return words_[k].has("wbc wcc white leukocyte leukocytes leucocyte leucocytes") &&
                       !words_[k].has("other");
              }));
    constexpr std::string_view kIndices =
        "hb hgb haemoglobin hemoglobin hct haematocrit hematocrit mcv mch mchc corpuscular rdw mpv pdw lcr "
        "plateletcrit crp esr";
    const Columns others = where([&](std::size_t k) {
      return words_[k].has(kIndices) || is_named(table_.cell_types[k], "pct") ||
             words_[k].has(
                 "rbc nrbc red erythrocyte erythrocytes plt platelet platelets thrombocytes ret retic reticulocyte "
                 "reticulocytes");
    });
    if (!others.empty() && with_word(kIndices).empty() && std::ranges::all_of(table_.values, is_whole))
      refuse(others, "in a blood count, it is on another scale than the white cells");
    leave_out("measures of a blood count beside the white cells", others);
    const Columns white = with_word(fmt::format("{} {}", kLymphocytes, kMyeloid));
    if (rows_.is_closed() || with_word("eo eos eosinophil eosinophils").empty()) return;
    const Columns larger = where([&](std::size_t k) {
      return !std::ranges::binary_search(white, k) && rows_.mostly([&](std::size_t row) {
        double sum = 0;
        for (const std::size_t type : white) sum += rows_.column(type)[row];
        return rows_.column(k)[row] > 2 * sum;
      });
    });
    if (!larger.empty() && with_word(kShareWords).empty())
      refuse(larger, "in a blood count, it is far larger than the white cells");
  }

  void leave_out_shares_beside_counts() {
    std::set<Names> counted;
    for (std::size_t k = 0; k < words_.size(); ++k) {
      if (!names_a_share(k)) counted.insert(stem(k));
    }
    const std::string reason = "shares of types whose counts are given";
    leave_out(reason, where([&](std::size_t k) { return names_a_share(k) && counted.contains(stem(k)); }));
    // Counts and shares that have unlike names still stand in two blocks, or alternate.
    const std::size_t q = words_.size();
    for (const std::size_t run : {q / 2, std::size_t{1}}) {
      if (q < 4 || q % 2 != 0) return;
      const Columns first = where([run](std::size_t k) { return k / run % 2 == 0; });
      const Columns second = where([run](std::size_t k) { return k / run % 2 == 1; });
      if (rows_.are_shares_of(second, first)) return leave_out(reason, second);
      if (rows_.are_shares_of(first, second)) return leave_out(reason, first);
    }
  }

  void leave_out_totals() {
    // "Leukocytes" and the like may also be one part of a tissue, so the column must be half of its row too.
    if (words_.size() > 2 && !rows_.is_closed()) {
      leave_out(
          "totals", where([&](std::size_t k) {
            const Names words = stem(k);
            std::string name;
            for (const std::string& word : words) name += is_among(word, "total all cell cells pos") ? "" : word;
            return (name.empty() ||
                    is_among(name, "live viable singlets single cd45 wbc leukocytes leucocytes pbmc pbmcs")) &&
                   rows_.mostly([&](std::size_t row) { return 2.03 * rows_.column(k)[row] >= rows_.sums()[row]; });
          }));
    }
    Columns exact;
    for (const ColumnRelations::Total& total : rows_.totals()) {
      const std::string parts = listed(names_of(table_.cell_types, {total.parts.rbegin(), total.parts.rend()}), 5);
      if (!total.exact) refuse({total.column}, "it seems to include " + parts);
      if (rows_.n_rows() < ColumnRelations::kFewestRows) refuse({total.column}, "it is the sum of the others");
      exact.push_back(total.column);
    }
    leave_out("sums of other columns", exact);
  }

  void leave_out_surplus() {
    const auto surplus = rows_.surplus();
    if (!surplus) return;
    const Columns& columns = surplus->columns;
    const std::string cause =
        fmt::format("without {} the rows sum to {}", columns.size() > 1 ? "them" : "it", surplus->total);
    // A few columns that sum to 100 may instead be the subsets of one gate.
    if (4 * columns.size() > words_.size() || rows_.n_rows() < ColumnRelations::kFewestRows ||
        std::ranges::any_of(names_of(table_.cell_types, columns), looks_like_cell_type))
      refuse(columns, cause);
    leave_out(cause, columns);
  }

  void leave_out_ratios() {
    while (const auto ratio = rows_.is_closed() ? std::nullopt : rows_.ratio()) {
      const std::string cause = fmt::format("{} divided by {}", in_quotes(table_.cell_types[ratio->numerator]),
                                            in_quotes(table_.cell_types[ratio->denominator]));
      if (table_.cell_types[ratio->column].find_first_of("/:") == std::string::npos)
        refuse({ratio->column}, "it is " + cause);
      leave_out(cause, {ratio->column});
    }
  }

  [[nodiscard]] Columns where(const std::function<bool(std::size_t)>& holds) const {
    Columns columns;
    for (std::size_t k = 0; k < words_.size(); ++k) {
      if (holds(k)) columns.push_back(k);
    }
    return columns;
  }

  [[nodiscard]] Columns with_word(std::string_view list) const {
    return where([&](std::size_t k) { return words_[k].has(list); });
  }

  // A p marks a share only at the end, as in lymph_p.
  [[nodiscard]] bool names_a_share(std::size_t k) const {
    return words_[k].size() > 1 && (words_[k].has(kShareWords) || words_[k].back() == "p");
  }

  // The words of a name without its unit: "Lymphocytes (10^9/L)" and "% lymphocytes of WBC" have one stem.
  [[nodiscard]] Names stem(std::size_t k) const {
    Names stem;
    for (const std::string& word : words_[k]) {
      if (!stem.empty() && is_among(word, "of per 10 ul")) break;
      if (!is_among(word, kShareWords) && !is_among(word, kCountWords) && !is_among(word, "n p")) stem.push_back(word);
    }
    return stem;
  }

  // The first column for each ending that follows the word `marker`.
  [[nodiscard]] Columns one_of_each_after(std::string_view marker, const Columns& columns) const {
    std::map<Names, std::size_t> first_of;
    for (const std::size_t k : columns) {
      const auto word = std::ranges::find(words_[k], marker);
      if (word != words_[k].end()) first_of.emplace(Names(word + 1, words_[k].end()), k);
    }
    Columns firsts;
    for (const auto& [words, k] : first_of) firsts.push_back(k);
    return firsts;
  }

  void refuse_mixed_series() const {
    if (const Columns visits = one_of_each_after("visit", with_word("visit")); visits.size() > 1)
      refuse(visits, "they are of different visits");
    const Columns shares = where([&](std::size_t k) { return names_a_share(k); });
    if (!shares.empty() && shares.size() < words_.size() && words_.size() <= ColumnRelations::kMostColumns &&
        !with_word(kCountWords).empty())
      refuse(shares, "by its name it is a share, among counts");
    if (const Columns bases = one_of_each_after("of", shares);
        bases.size() > 1 && std::ranges::none_of(table_.cell_types, names_a_gate))
      refuse(bases, "they are shares of different parents");
    if (!shares.empty() && shares.size() == words_.size() && std::ranges::none_of(table_.cell_types, names_a_gate) &&
        !rows_.mostly([&](std::size_t row) { return rows_.sums()[row] < 105; }))
      refuse(shares, "these percentages sum to over 100, so they overlap or have different parents");
  }

  void refuse_unlike_names() const {
    const Columns named = where([&](std::size_t k) {
      return is_named(table_.cell_types[k], "purity tumorpurity tumourpurity viability pc1 rin");
    });
    if (!named.empty()) refuse(named, "by its name, this describes the samples");
    // One slash may join two types, as in Mono/Macro.
    std::set<std::string_view> parents;
    for (const std::string_view name : table_.cell_types) {
      if (std::ranges::count(name, '/') > 1) parents.insert(name.substr(0, name.rfind('/')));
    }
    const Columns nested = where([&](std::size_t k) { return parents.contains(table_.cell_types[k]); });
    if (!nested.empty()) refuse(nested, "other columns are gates below it");
    // QIIME 2's bar plots export the samples' metadata after the taxa.
    const auto is_lineage = [&](std::size_t k) { return table_.cell_types[k].find("__") != std::string::npos; };
    const Columns plain = where([&](std::size_t k) {
      return !is_lineage(k) && !words_[k].has("other others unknown unassigned unclassified unmapped");
    });
    if (!plain.empty() && plain.front() + plain.size() == words_.size() && where(is_lineage).size() >= plain.size())
      refuse(plain, "it follows the taxa, and names none");
  }

  void refuse_unlike_numbers() const {
    const auto highest = [&](std::size_t k) { return std::ranges::max(rows_.column(k)); };
    if (rows_.n_rows() == 0) return;
    const Columns fractional = where([&](std::size_t k) { return !std::ranges::all_of(table_.of_type(k), is_whole); });
    const Columns counts =
        where([&](std::size_t k) { return highest(k) > 1 && !std::ranges::binary_search(fractional, k); });
    if (!fractional.empty() && counts.size() >= 3 * fractional.size())
      refuse(fractional, "it has fractions, among columns of counts");
    if (rows_.n_rows() < ColumnRelations::kFewestRows || words_.size() > ColumnRelations::kMostColumns) return;
    if (!counts.empty() && !fractional.empty() &&
        std::ranges::all_of(fractional, [&](std::size_t k) { return highest(k) <= 1; }))
      refuse(counts.size() < fractional.size() ? counts : fractional, "counts stand beside proportions");
    // Counts of a rare type are also few and small, but they include 0, or 1 if that was added to all.
    const Columns codes = where([&](std::size_t k) {
      const std::set<double> distinct(rows_.column(k).begin(), rows_.column(k).end());
      return highest(k) > 0 && distinct.size() <= 4 && 5 * distinct.size() <= rows_.n_rows() &&
             !std::ranges::binary_search(fractional, k) &&
             (*distinct.begin() > 0 || 2 * fractional.size() > words_.size());
    });
    const Columns with_ones = where([&](std::size_t k) { return std::ranges::min(rows_.column(k)) == 1; });
    if (!codes.empty() && 2 * codes.size() < words_.size() &&
        (!fractional.empty() || std::ranges::includes(codes, with_ones)))
      refuse(codes, "it has a few whole numbers, as the codes of categories do");
  }

  [[noreturn]] void refuse(const Columns& columns, const std::string& cause) const {
    io::refuse(table_.file, names_of(table_.cell_types, columns), cause);
  }

  void leave_out(const std::string& reason, const Columns& columns) {
    if (columns.empty()) return;
    if (columns.size() + 2 > words_.size())
      refuse(columns, "it would leave fewer than two cell types (" + reason + ")");
    Names kept = table_.cell_types;
    note_left_out(kept, columns, reason, table_.file, log_);
    table_.regroup(kept);
    words_.clear();
    for (const std::string& name : table_.cell_types) words_.push_back(cell_type_words(name));
    rows_ = ColumnRelations(table_);
  }

  CompositionFile& table_;
  Log& log_;
  ColumnRelations rows_;
  std::vector<NameWords> words_;
};

}  // namespace

void leave_out_by_name(Names& names, const std::string& file, Log& log) {
  const auto where = [&](const std::function<bool(const std::string&)>& holds) {
    Columns columns;
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (!names[k].empty() && holds(names[k])) columns.push_back(k);
    }
    return columns;
  };
  note_left_out(names, where(names_no_abundance), "statistics, totals or facts about the samples", file, log);
  note_left_out(names, unused_gate_columns(names), "parent gates, or other statistics of a gate", file, log);
  // Where all columns have such a word, it is their author's name for an abundance.
  const Columns measures = where([](const std::string& name) {
    return !names_a_gate(name) && NameWords(name).has("ratio mfi gmfi median mean geomean intensity score");
  });
  if (measures.size() + 2 <= where([](const std::string&) { return true; }).size())
    note_left_out(names, measures, "ratios, scores or intensities", file, log);
  std::map<std::string, std::string> of_method;
  for (const std::string& name : names) {
    if (const std::size_t end = without_method(name).size(); end < name.size())
      of_method.emplace(name.substr(end), name);
  }
  if (of_method.size() > 1)
    refuse(file, {of_method.begin()->second, of_method.rbegin()->second},
           fmt::format("the table has the estimates of {} methods, which count each cell again", of_method.size()));
}

void leave_out_by_numbers(CompositionFile& composition, Log& log) { ColumnFilter(composition, log).run(); }

}  // namespace composcan::io
