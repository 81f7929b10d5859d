#include "io/compressed_output.h"

#include <tuple>

#include <htslib/tbx.h>

#include "io/compression.h"
#include "io/input_file.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::io {

namespace fs = std::filesystem;

CompressedOutput::CompressedOutput(const fs::path& path)
    : path_(path), bgzf_(path.extension() == ".gz" || path.extension() == ".bgz"), file_(path) {
  file_.remove_abandoned_attempts();
}

std::string CompressedOutput::encode(std::string text) const {
  if (path_.extension() == ".zst") return compress(Codec::zstd, text);
  if (!bgzf_) return text;
  std::string blocks;
  append_bgzf_blocks(text, blocks);
  return blocks;
}

void CompressedOutput::commit(Index index) {
  if (bgzf_) file_.write(bgzf_end_marker());
  if (!bgzf_ || index == Index::none || is_pipe(path_)) return file_.commit();

  file_.flush();
  hts_set_log_level(HTS_LOG_OFF);
  const tbx_conf_t columns = index == Index::vcf ? tbx_conf_vcf : tbx_conf_t{TBX_GENERIC, 1, 2, 2, '#', 1};
  // A .tbi reaches to position 2^29, and a .csi beyond.
  for (const auto& [extension, other, bin_bits] : {std::tuple(".tbi", ".csi", 0), std::tuple(".csi", ".tbi", 14)}) {
    OutputFile index_file(fs::path(path_).concat(extension));
    index_file.remove_abandoned_attempts();
    if (tbx_index_build3(fs::absolute(file_.working_path()).c_str(), fs::absolute(index_file.working_path()).c_str(),
                         bin_bits, thread_count() - 1, &columns) != 0) {
      continue;
    }
    file_.commit();
    index_file.commit();
    fs::remove(fs::path(path_).concat(other));
    return;
  }
  throw Error("{}: cannot write its tabix index. Check that the disk has free space.", path_.string());
}

}  // namespace composcan::io
