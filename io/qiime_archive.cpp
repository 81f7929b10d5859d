// A .qza is a zip archive with one folder, named by a UUID, that holds VERSION, metadata.yaml, data/ and provenance/.

#include <array>
#include <memory>
#include <vector>

#include <minizip/unzip.h>

#include "io/byte_stream.h"
#include "io/input_file.h"
#include "io/limits.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

struct Contents {
  std::optional<unz64_file_pos> metadata_place;
  std::vector<std::string> data_names;
  unz64_file_pos data_place{};
  std::uint64_t data_bytes = 0;
};

[[noreturn]] void refuse_damaged(const std::string& file) {
  throw Error("{}: this zip archive is truncated or corrupt. Copy or download it again.", file);
}

Contents contents_of(unzFile archive, const std::string& file) {
  Contents contents;
  std::size_t n_members = 0;
  for (int status = unzGoToFirstFile(archive); status != UNZ_END_OF_LIST_OF_FILE; status = unzGoToNextFile(archive)) {
    std::array<char, 1024> path{};
    unz_file_info64 info{};
    if (status != UNZ_OK ||
        unzGetCurrentFileInfo64(archive, &info, path.data(), path.size() - 1, nullptr, 0, nullptr, 0) != UNZ_OK)
      refuse_damaged(file);
    if (++n_members > kMostArchiveMembers)
      throw Error("{}: it has more than the limit of {} members. Check that it is a .qza.", file, kMostArchiveMembers);
    std::string_view name = path.data();
    take_field(name, '/');
    if (name == "metadata.yaml") unzGetFilePos64(archive, &contents.metadata_place.emplace());
    if (take_field(name, '/') != "data" || name.empty()) continue;
    contents.data_names.emplace_back(name);
    contents.data_bytes = info.uncompressed_size;
    unzGetFilePos64(archive, &contents.data_place);
  }
  return contents;
}

}  // namespace

std::string qiime_type(const std::filesystem::path& path) {
  const std::shared_ptr<void> archive(is_pipe(path) ? nullptr : unzOpen64(path.c_str()), unzClose);
  if (!archive) return "";
  const std::optional<unz64_file_pos> place = contents_of(archive.get(), path).metadata_place;
  if (!place || unzGoToFilePos64(archive.get(), &*place) != UNZ_OK || unzOpenCurrentFile(archive.get()) != UNZ_OK)
    return "";
  std::array<char, 1024> text{};
  if (unzReadCurrentFile(archive.get(), text.data(), text.size() - 1) < 0) refuse_damaged(path);
  for (std::string_view lines = text.data(); !lines.empty();) {
    std::string_view line = take_field(lines, '\n');
    if (take_field(line, ':') == "type") return std::string(trimmed(line));
  }
  return "";
}

ByteSource qiime_data(const std::filesystem::path& path) {
  const std::string file = path;
  const std::shared_ptr<void> archive(unzOpen64(file.c_str()), unzClose);
  if (!archive && path.extension() != ".qza") return {};
  if (!archive) refuse_damaged(file);
  const Contents contents = contents_of(archive.get(), file);
  if (!contents.metadata_place) return {};
  if (contents.data_names.size() != 1) {
    throw Error("{}: its data are {} files ({}). Give the .qza of a feature table, a tree or a distance matrix.", file,
                contents.data_names.size(), listed(contents.data_names, 3));
  }
  if (contents.data_bytes > kLargestArchiveMember) {
    throw Error("{}: {} is larger than the limit of {} GB. Unpack it with qiime tools export.", file,
                in_quotes(contents.data_names[0]), kLargestArchiveMember >> 30);
  }
  if (unzGoToFilePos64(archive.get(), &contents.data_place) != UNZ_OK || unzOpenCurrentFile(archive.get()) != UNZ_OK)
    refuse_damaged(file);
  // Closing a member that has been read to its end compares its checksum.
  return [archive, left = contents.data_bytes](std::span<char> buffer) mutable -> std::optional<std::size_t> {
    const auto wanted = static_cast<int>(std::min<std::uint64_t>(buffer.size(), left));
    if (wanted == 0) return 0;
    if (unzReadCurrentFile(archive.get(), buffer.data(), wanted) != wanted) return std::nullopt;
    left -= wanted;
    if (left == 0 && unzCloseCurrentFile(archive.get()) != UNZ_OK) return std::nullopt;
    return wanted;
  };
}

}  // namespace composcan::io
