#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "stats/matrix.h"

namespace composcan::stats {

// Autosomal variants from which kinship is estimated.
class Panel {
 public:
  static constexpr std::uint8_t kStepsPerAllele = 100;
  static constexpr std::uint8_t kMissing = 255;

  // A byte for each dosage, or two bits for its nearest hard call.
  enum class Form : std::uint8_t { dosages, hard_calls };
  struct Encoded {
    std::vector<std::uint8_t> bytes;
    float mean = 0;  // of the codes that are not missing
  };

  // A chromosome, or neighbouring contigs that are too small to stand alone.
  struct Group {
    std::vector<std::string> contigs;
    std::vector<Index> variants;
  };

  explicit Panel(Index n_samples, Form form = Form::dosages) : n_(n_samples), form_(form) {}

  // NaN is a missing dosage. Any thread may encode.
  [[nodiscard]] Encoded encode(std::span<const float> dosages) const;
  // For a panel of hard calls, from some columns of a file's packed codes.
  [[nodiscard]] Encoded encode(std::span<const std::uint8_t> codes, const std::array<float, 4>& dosage_of_code,
                               std::span<const std::uint32_t> columns) const;
  [[nodiscard]] Encoded from_bytes(std::vector<std::uint8_t> bytes) const;
  void add(std::string_view chromosome, Encoded calls);
  // Keeps at most this many variants, evenly spaced.
  void thin(Index most);

  [[nodiscard]] Form form() const { return form_; }
  [[nodiscard]] Index n_samples() const { return n_; }
  [[nodiscard]] Index size() const { return std::ssize(calls_); }
  [[nodiscard]] const std::string& chromosome(Index variant) const { return names_[chromosome_of_[variant]]; }
  [[nodiscard]] std::span<const std::uint8_t> bytes(Index variant) const { return calls_[variant].bytes; }
  // Dosages in steps, of some samples from a multiple of four on. They may lie in `buffer`.
  [[nodiscard]] const std::uint8_t* codes(Index variant, Index first, Index count,
                                          std::vector<std::uint8_t>& buffer) const;
  [[nodiscard]] double frequency(Index variant) const { return calls_[variant].mean / (2.0 * kStepsPerAllele); }
  // At most 60, on any assembly. Small contigs that have under 0.5% of the variants between them are in none.
  [[nodiscard]] std::vector<Group> groups() const;
  // Stretches of the genome that are nearly independent: the groups or, if those are few, about 20 cuts of them.
  [[nodiscard]] std::vector<std::vector<Index>> stretches() const;
  // Of one chromosome, or all if it is empty.
  [[nodiscard]] std::vector<Index> variants_of(const std::string& chromosome = "") const;
  // The first variants, up to `most`, that are in little LD with those before them.
  [[nodiscard]] std::vector<Index> pruned(Index most) const;

  // Z has a column for each variant: (g - 2 f) / sqrt(2 f (1 - f)), and 0 where g is missing. This gives some rows.
  [[nodiscard]] Eigen::MatrixXf standardised(std::span<const Index> variants, Index first, Index count) const;
  // Z Z'
  [[nodiscard]] Eigen::MatrixXf sum_of_products(std::span<const Index> variants) const;
  // Z' X, and in one more column each variant's sum of squares.
  [[nodiscard]] Eigen::MatrixXf loadings(std::span<const Index> variants, const Eigen::MatrixXf& x) const;
  // Z L
  [[nodiscard]] Eigen::MatrixXf scores(std::span<const Index> variants, const Eigen::MatrixXf& loadings) const;

 private:
  [[nodiscard]] Eigen::MatrixXf loadings_by_carriers(std::span<const Index> variants, const Eigen::MatrixXf& x) const;

  Index n_;
  Form form_;
  std::vector<std::string> names_;
  std::map<std::string, std::uint32_t, std::less<>> places_;  // of those names
  std::vector<std::uint32_t> chromosome_of_;
  std::vector<Encoded> calls_;
};

struct PanelSize {
  Index most_variants;
  Panel::Form form;
};
inline constexpr Index kCheckPanelVariants = 5000;
inline constexpr PanelSize kDenseModelPanel{50'000, Panel::Form::dosages};
inline constexpr PanelSize kFamilyModelPanel{10'000, Panel::Form::hard_calls};

}  // namespace composcan::stats
