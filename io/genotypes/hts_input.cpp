#include "io/genotypes/hts_input.h"

#include <chrono>
#include <cstdlib>

#include <htslib/hfile.h>
#include <htslib/tbx.h>

#include "io/compression.h"
#include "io/input_file.h"
#include "support/error.h"

namespace composcan::io {
namespace {

namespace fs = std::filesystem;

// An index that is older than its file may describe an earlier one, and reading without it is only slower.
std::optional<fs::path> current_index(const fs::path& path) {
  for (const char* extension : {".csi", ".tbi"}) {
    const fs::path index = fs::absolute(path).concat(extension);
    if (fs::is_regular_file(index) &&
        fs::last_write_time(index) + std::chrono::seconds(1) >= fs::last_write_time(path)) {
      return index;
    }
  }
  return std::nullopt;
}

// Empty if the contig has no record there.
Span query(const hts_idx_t* index, int contig, const Region& region) {
  const hts_pos_t begin = std::max<hts_pos_t>(hts_pos_t{region.first} - 1, 0);
  const Handle<hts_itr_t, hts_itr_destroy> found(
      hts_itr_query(index, contig, begin, hts_pos_t{region.last} + 1, nullptr));
  if (!found || found->n_off == 0) return {};
  return {found->off[0].u, found->off[found->n_off - 1].v};
}

struct Indexed {
  std::vector<std::string> chromosomes;  // that have records
  std::vector<Span> spans;               // that hold the regions
};

// Nothing if there is no index, or it turns out to be another file's.
std::optional<Indexed> read_index(const HtsInput& input, const bcf_hdr_t* header, const std::vector<Region>& regions) {
  const auto index_path = input.size && input.is_bgzf() ? current_index(input.path) : std::nullopt;
  if (!index_path) return std::nullopt;
  Handle<tbx_t, tbx_destroy> text_index;
  Handle<hts_idx_t, hts_idx_destroy> binary_index;
  Handle<const char*, std::free> contigs;
  int n_contigs = 0;
  if (header == nullptr) {
    text_index.reset(tbx_index_load2("-", index_path->c_str()));
    if (!text_index) return std::nullopt;
    contigs.reset(tbx_seqnames(text_index.get(), &n_contigs));
  } else {
    binary_index.reset(hts_idx_load2("-", index_path->c_str()));
    if (!binary_index) return std::nullopt;
    n_contigs = std::min(header->n[BCF_DT_CTG], hts_idx_nseq(binary_index.get()));
  }
  const hts_idx_t* index = text_index ? text_index->idx : binary_index.get();

  Indexed indexed;
  Cursor indexed_end = 0;
  for (int contig = 0; contig < n_contigs; ++contig) {
    const char* stored_name = text_index ? contigs.get()[contig] : bcf_hdr_id2name(header, contig);
    if (stored_name == nullptr) continue;
    const Cursor end = query(index, contig, {}).end;
    indexed_end = std::max(indexed_end, end);
    if (end == 0) continue;
    indexed.chromosomes.emplace_back(stored_name);
    for (const Region& region : regions) {
      if (region.chromosome == input.karyotype.of_genotypes(stored_name))
        indexed.spans.push_back(query(index, contig, region));
    }
  }
  // The last record ends where the end marker starts or ends, or else within the block before it.
  const std::uint64_t marker = *input.size - bgzf_end_marker().size();
  const std::uint64_t last_block = indexed_end >> 16;
  const bool inside_last_block =
      (indexed_end & 0xffff) != 0 && last_block < marker && last_block + kBgzfLargestBlock >= marker;
  if (last_block != marker && last_block != *input.size && !inside_last_block) return std::nullopt;
  return indexed;
}

}  // namespace

HtsInput::HtsInput(const GenotypeSource& source)
    : path(source.path), name(display_name(path)), karyotype(source.karyotype) {
  hts_set_log_level(HTS_LOG_OFF);
  hFILE* stream = hdopen(open_descriptor(path), "r");
  if (!is_pipe(path)) size = fs::file_size(path);
  // Checked before htslib opens it, since some other formats make it follow links or load plugins.
  htsFormat format{};
  const bool known = hts_detect_format(stream, &format) == 0 && (format.format == vcf || format.format == bcf) &&
                     (format.compression == no_compression || format.compression == gzip || format.compression == bgzf);
  if (known) file.reset(hts_hopen(stream, "-", "r"));
  if (!file) {
    hclose_abruptly(stream);
    throw Error(
        "{}: this is not a VCF or BCF, plain or gzipped. A VCF starts with '##fileformat=VCF'. Use --bgen or --bfile "
        "for those formats, and pipe other compressions into --vcf -.",
        name);
  }
  if (size && is_bgzf() && hts_check_EOF(file.get()) == 0) fail_without_end_marker();
}

std::vector<Span> HtsInput::spans_of(const std::vector<Region>& regions, const bcf_hdr_t* header, Span whole) const {
  const auto indexed = regions.empty() ? std::nullopt : read_index(*this, header, regions);
  return indexed ? indexed->spans : std::vector{whole};
}

std::optional<std::vector<std::string>> HtsInput::indexed_chromosomes(const bcf_hdr_t* header) const {
  const auto indexed = read_index(*this, header, {});
  return indexed ? std::optional(indexed->chromosomes) : std::nullopt;
}

void HtsInput::fail(std::string_view place, std::string_view cause) const {
  throw Error("{}, {}: {}. The file is truncated or corrupt. Copy, download or write it again.", name, place, cause);
}

void HtsInput::fail_without_end_marker() const { fail("at its end", "the BGZF end marker is absent"); }

void HtsInput::check_splittable(const Selection& selection) const {
  if (!size && selection.n_parts > 1)
    throw Error("{}: a pipe cannot be sharded. Leave out --shard, or give a file.", name);
}

}  // namespace composcan::io
