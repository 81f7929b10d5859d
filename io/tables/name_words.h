#pragma once

// What a column's name says.

#include <string>
#include <string_view>
#include <vector>

namespace composcan::io {

// Lists of words are in lower case and separated by spaces.
[[nodiscard]] bool is_among(std::string_view word, std::string_view list);

// Whether the whole name is in the list, regardless of case and punctuation.
[[nodiscard]] bool is_named(std::string_view name, std::string_view list);

// "isAlive_2y (%)" has the words is, alive, 2, y and %.
class NameWords : public std::vector<std::string> {
 public:
  explicit NameWords(std::string_view name);

  [[nodiscard]] bool has(std::string_view list) const;
};

// Whether a column with this name would hold sample IDs.
[[nodiscard]] bool names_sample_ids(const std::string& name);

// The same for the IDs of samples or of their donors.
[[nodiscard]] bool names_samples(const std::string& name);

// A count or a share that names no cell type: n, Freq, cell_count, proportion.
[[nodiscard]] bool names_a_tally(std::string_view name);

// As the names of cell types and taxa often do, and those of samples seldom.
[[nodiscard]] bool looks_like_cell_type(const std::string& name);

// Seurat's and Scanpy's measures of a cell's quality.
[[nodiscard]] bool names_cell_quality(std::string_view name);

// CIBERSORT's fit statistics and xCell's totals.
[[nodiscard]] bool names_a_fit_statistic(std::string_view name);

// A fit statistic, a total or a fact about the sample, whatever the other columns are.
[[nodiscard]] bool names_no_abundance(std::string_view name);

// Without the "_CIBERSORT" or the like that TIMER2.0 appends.
[[nodiscard]] std::string_view without_method(std::string_view name);

// The words of a name. UK Biobank's blood count has the fields 30000 to 30300, written 30120-0.0, f.30120.0.0 or
// p30120_i0; such a field gives the words that its name would have, and its visit.
[[nodiscard]] NameWords cell_type_words(const std::string& name);

}  // namespace composcan::io
