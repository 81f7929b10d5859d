#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "io/sample_id.h"

namespace composcan::io {

// A matrix of relatedness, which is 1 between a sample and itself, from GCTA (.grm.bin, .grm.gz or .grm.sp), plink2
// (.rel, .rel.bin or .kin0) or KING (.kin and .kin0). The path is that file's, or the prefix before those endings.
class KinshipFile {
 public:
  using Entry = std::function<void(std::size_t row, std::size_t column, float relatedness)>;

  explicit KinshipFile(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::vector<SampleId>& ids() const { return ids_; }

  // A table of pairs need not name the samples that have no relative.
  [[nodiscard]] bool lists_all_samples() const { return form_ != Form::pairs; }

  // Gives each entry of one triangle that the file has. The others are 0, and 1 on the diagonal.
  void read(const Entry& use) const;

 private:
  enum class Form : std::uint8_t { binary, rows, numbered_from_1, numbered_from_0, pairs };

  void read_binary(const Entry& use) const;
  void read_text(const Entry& use) const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> tables_;  // of pairs
  Form form_ = Form::binary;
  std::vector<SampleId> ids_;
};

}  // namespace composcan::io
