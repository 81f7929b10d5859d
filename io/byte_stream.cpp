#include "io/byte_stream.h"

#include <memory>

#include <htslib/bgzf.h>
#include <htslib/hts.h>
#include <zstd.h>

#include "io/input_file.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 18;
using Count = std::optional<std::size_t>;

ByteSource plain_or_gzip(const std::filesystem::path& path) {
  hts_set_log_level(HTS_LOG_OFF);
  BGZF* opened = bgzf_dopen(open_descriptor(path), "r");
  if (opened == nullptr) throw Error("{}: cannot read. Check that it is a text file.", display_name(path));
  return [file = std::shared_ptr<BGZF>(opened, bgzf_close)](std::span<char> buffer) {
    const ssize_t got = bgzf_read(file.get(), buffer.data(), buffer.size());
    return got < 0 || file->no_eof_block != 0 ? std::nullopt : Count(got);
  };
}

class ZstdSource {
 public:
  ZstdSource(std::string start, ByteSource rest) : input_(std::move(start)), rest_(std::move(rest)) {
    if (!context_) throw std::bad_alloc();
  }

  Count operator()(std::span<char> buffer) {
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    while (out.pos < out.size) {
      if (used_ == input_.size() && !refill()) return std::nullopt;
      if (input_.empty() && !inside_frame_) break;
      const std::size_t before = out.pos;
      ZSTD_inBuffer in{input_.data(), input_.size(), used_};
      const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
      if (ZSTD_isError(status) != 0 || (input_.empty() && out.pos == before && status != 0)) return std::nullopt;
      inside_frame_ = status != 0;
      used_ = in.pos;
    }
    return out.pos;
  }

 private:
  bool refill() {
    input_.resize(kChunkBytes);
    const Count got = rest_(input_);
    input_.resize(got.value_or(0));
    used_ = 0;
    return got.has_value();
  }

  std::shared_ptr<ZSTD_DCtx> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string input_;
  std::size_t used_ = 0;
  bool inside_frame_ = true;
  ByteSource rest_;
};

}  // namespace

ByteStream::ByteStream(const std::filesystem::path& path) : name_(display_name(path)) {
  open(plain_or_gzip(path));
  if (start_.starts_with("\x28\xB5\x2F\xFD")) {
    open(ZstdSource(start_, source_));
  } else if (start_.starts_with("PK\x03\x04") && !is_pipe(path)) {
    if (ByteSource data = qiime_data(path)) open(std::move(data));
  }
}

void ByteStream::open(ByteSource source) {
  source_ = std::move(source);
  start_.clear();
  std::string chunk(kChunkBytes, '\0');
  chunk.resize(read(chunk));
  start_ = std::move(chunk);
}

std::size_t ByteStream::read(std::span<char> buffer, std::size_t line) {
  if (!start_.empty()) {
    const std::size_t count = start_.copy(buffer.data(), buffer.size());
    start_.erase(0, count);
    return count;
  }
  if (const Count got = source_(buffer)) return *got;
  throw Error("{}{}: the compressed data are truncated or corrupt. Copy or download the file again.", name_,
              line > 0 ? fmt::format(", after line {}", line) : "");
}

std::string ByteStream::read_all(std::size_t most_bytes) {
  std::string bytes;
  for (std::string chunk(kChunkBytes, '\0'); const std::size_t got = read(chunk);) {
    if (bytes.size() + got > most_bytes)
      throw Error("{}: it holds more than the limit of {} MB. Take a subset.", name_, most_bytes >> 20);
    bytes.append(chunk, 0, got);
  }
  return bytes;
}

}  // namespace composcan::io
