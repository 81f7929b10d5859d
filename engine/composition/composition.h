#pragma once

#include <memory>
#include <optional>

#include "engine/composition/cell_tree.h"
#include "engine/samples/sample_join.h"
#include "io/compositions/composition_file.h"
#include "io/digest.h"
#include "stats/matrix.h"

namespace composcan::engine {

struct CompositionOptions {
  std::filesystem::path path;
  io::CompositionChoices table;
  bool pool = false;
  double min_cells = 0;
  std::optional<double> min_prevalence;
  std::optional<double> pseudocount;
  std::filesystem::path cell_map;
  std::filesystem::path tree;
};

// The cell types of the analysed samples.
struct Composition {
  std::string file;
  std::vector<io::SampleId> ids;
  std::vector<std::string> cell_types;
  Matrix proportions;    // samples by cell types; rows sum to 1
  Matrix without_zeros;  // for log-ratios, and so only up to a factor in each row
  std::shared_ptr<const CellTree> tree;
  bool needs_pseudocount = true;  // false if the table has no zero and none was asked for

  // For Aitchison's geometry: the proportions themselves, if they can serve.
  [[nodiscard]] const Matrix& positive() const;

  [[nodiscard]] Composition without_type(Index type) const;

  void add_to(io::Digest& digest) const;
};

// A composition table as read, collapsed and pooled, before its samples are chosen.
class CompositionInput {
 public:
  CompositionInput(const CompositionOptions& options, const CountSamples& count_samples, Log& log,
                   const IdMap& id_map = IdMap());

  // A donor's pooled samples go by the name of the first.
  [[nodiscard]] const std::vector<io::SampleId>& ids() const { return table_.ids; }
  [[nodiscard]] const std::string& file() const { return table_.file; }

  // Applies --min-cells.
  void drop_thin_samples(SampleJoin& join, std::size_t table) const;

  // Applies --min-prevalence among these samples.
  [[nodiscard]] Composition of_rows(const Rows& rows, Log& log) const;

 private:
  [[nodiscard]] Eigen::Map<const Matrix> values() const;
  void collapse(const std::vector<std::vector<std::string>>& cell_map);
  void pool(const IdMap& id_map);
  [[nodiscard]] std::vector<Index> prevalent_types(const Rows& rows, Log& log) const;

  CompositionOptions options_;
  std::shared_ptr<const CellTree> tree_;
  io::CompositionFile table_;
  std::vector<io::SampleId> donors_;  // of the rows, if they are pooled
};

// The named type, or else the one with the fewest zeros and then the largest mean.
[[nodiscard]] Index reference_type(const Composition& composition, const std::string& name);

// Against the reference, for every type.
[[nodiscard]] Matrix all_log_ratios(const Composition& composition, Index reference);

// The same for each other type that is present in at least a fifth of the samples.
[[nodiscard]] NamedColumns log_ratios(const Composition& composition, const std::string& reference_name, Log& log);

}  // namespace composcan::engine
