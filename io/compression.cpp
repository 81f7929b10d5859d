#include "io/compression.h"

#include <new>

#include <libdeflate.h>
#include <zstd.h>

#include "io/bytes.h"
#include "io/handle.h"

namespace composcan::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kEndMarker = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0"sv;
constexpr std::size_t kSizeOffset = 16;
constexpr std::size_t kFooterSize = 8;

template <class Context>
Context* allocated(Context* context) {
  if (context == nullptr) throw std::bad_alloc();
  return context;
}

}  // namespace

std::string compress(Codec codec, std::string_view bytes) {
  std::string out;
  if (codec == Codec::zstd) {
    thread_local const Handle<ZSTD_CCtx, ZSTD_freeCCtx> context(allocated(ZSTD_createCCtx()));
    // Short matches among random digits cost time and save nothing.
    for (const auto& [parameter, value] :
         {std::pair(ZSTD_c_compressionLevel, 1), {ZSTD_c_minMatch, 7}, {ZSTD_c_hashLog, 10}})
      ZSTD_CCtx_setParameter(context.get(), parameter, value);
    out.resize(ZSTD_compressBound(bytes.size()));
    const std::size_t size = ZSTD_compress2(context.get(), out.data(), out.size(), bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();  // the output has room for the worst case
    out.resize(size);
    return out;
  }
  thread_local const Handle<libdeflate_compressor, libdeflate_free_compressor> context(
      allocated(libdeflate_alloc_compressor(6)));
  const auto run = codec == Codec::zlib   ? libdeflate_zlib_compress
                   : codec == Codec::gzip ? libdeflate_gzip_compress
                                          : libdeflate_deflate_compress;
  out.resize(libdeflate_gzip_compress_bound(context.get(), bytes.size()));
  out.resize(run(context.get(), bytes.data(), bytes.size(), out.data(), out.size()));
  return out;
}

bool decompress(Codec codec, std::string_view compressed, std::span<char> out) {
  if (codec == Codec::zstd) {
    thread_local const Handle<ZSTD_DCtx, ZSTD_freeDCtx> context(allocated(ZSTD_createDCtx()));
    return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), compressed.data(), compressed.size()) ==
           out.size();
  }
  thread_local const Handle<libdeflate_decompressor, libdeflate_free_decompressor> context(
      allocated(libdeflate_alloc_decompressor()));
  const auto run = codec == Codec::zlib   ? libdeflate_zlib_decompress
                   : codec == Codec::gzip ? libdeflate_gzip_decompress
                                          : libdeflate_deflate_decompress;
  return run(context.get(), compressed.data(), compressed.size(), out.data(), out.size(), nullptr) ==
         LIBDEFLATE_SUCCESS;
}

std::uint32_t crc32(std::string_view bytes, std::uint32_t so_far) {
  return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

std::optional<std::size_t> bgzf_block_size(std::string_view start) {
  if (start.size() < kBgzfHeaderSize || start.substr(0, 4) != kEndMarker.substr(0, 4) ||
      start.substr(10, 6) != kEndMarker.substr(10, 6)) {
    return std::nullopt;
  }
  const std::size_t size = std::size_t{load<std::uint16_t>(&start[kSizeOffset])} + 1;
  if (size < kEndMarker.size()) return std::nullopt;
  return size;
}

std::size_t bgzf_text_size(std::string_view block) { return load<std::uint32_t>(&block[block.size() - 4]); }

bool inflate_bgzf_block(std::string_view block, char* out) {
  const std::size_t size = bgzf_text_size(block);
  return size <= kBgzfLargestBlock && decompress(Codec::gzip, block, {out, size});
}

void append_bgzf_blocks(std::string_view text, std::string& out) {
  for (std::size_t start = 0; start < text.size(); start += kBgzfTextPerBlock) {
    const std::string_view piece = text.substr(start, kBgzfTextPerBlock);
    const std::string deflated = compress(Codec::deflate, piece);
    out += kEndMarker.substr(0, kSizeOffset);
    append_bytes(out, static_cast<std::uint16_t>(kBgzfHeaderSize + deflated.size() + kFooterSize - 1));
    out += deflated;
    append_bytes(out, crc32(piece));
    append_bytes(out, static_cast<std::uint32_t>(piece.size()));
  }
}

std::string_view bgzf_end_marker() { return kEndMarker; }

}  // namespace composcan::io
