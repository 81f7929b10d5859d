#pragma once

#include <filesystem>
#include <string>

#include "io/output_file.h"

namespace composcan::io {

// Text that is compressed as its name says: .gz and .bgz are BGZF, and .zst is zstd.
class CompressedOutput {
 public:
  explicit CompressedOutput(const std::filesystem::path& path);

  // Any thread may encode; the results go to write() in order.
  [[nodiscard]] std::string encode(std::string text) const;
  void write(std::string_view encoded) { file_.write(encoded); }

  enum class Index : std::uint8_t { none, table, vcf };

  // A table has one header line, and then chromosome and position first. Only a BGZF file gets its tabix index.
  void commit(Index index = Index::none);

 private:
  std::filesystem::path path_;
  bool bgzf_;
  OutputFile file_;
};

}  // namespace composcan::io
