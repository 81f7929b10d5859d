#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace composcan::io {

// Fills the buffer, or less of it at the end of the data, and returns how much. Nothing if the data are damaged.
using ByteSource = std::function<std::optional<std::size_t>(std::span<char>)>;

// What a file or pipe holds: as it is, compressed with gzip or zstd, or as the data of a QIIME 2 archive.
class ByteStream {
 public:
  explicit ByteStream(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  // The first bytes, by which a format is known. Ask before reading.
  [[nodiscard]] std::string_view start() const { return start_; }

  // Returns 0 at the end. `line` is where the caller stands, for a message.
  [[nodiscard]] std::size_t read(std::span<char> buffer, std::size_t line = 0);
  [[nodiscard]] std::string read_all(std::size_t most_bytes);

 private:
  void open(ByteSource source);

  std::string name_;
  std::string start_;
  ByteSource source_;
};

// The one file in the data folder of a .qza. Empty if the file is another kind of zip archive.
[[nodiscard]] ByteSource qiime_data(const std::filesystem::path& path);

// The semantic type in its metadata.yaml, such as Phylogeny[Rooted]. Empty for any other file.
[[nodiscard]] std::string qiime_type(const std::filesystem::path& path);

}  // namespace composcan::io
