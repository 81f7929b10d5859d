#pragma once

// A VCF or BCF as htslib opens it. Only the readers' source files include this.

#include <optional>

#include <htslib/hts.h>
#include <htslib/vcf.h>

#include "io/genotypes/spans.h"
#include "io/handle.h"

namespace composcan::io {

struct HtsInput {
  explicit HtsInput(const GenotypeSource& source);

  [[nodiscard]] bool is_bgzf() const { return hts_get_format(file.get())->compression == bgzf; }

  // Virtual offsets that hold the regions, from a .tbi or .csi; `whole` without a current index. BCF needs its header.
  [[nodiscard]] std::vector<Span> spans_of(const std::vector<Region>& regions, const bcf_hdr_t* header,
                                           Span whole) const;

  [[nodiscard]] std::optional<std::vector<std::string>> indexed_chromosomes(const bcf_hdr_t* header) const;

  [[noreturn]] void fail(std::string_view place, std::string_view cause) const;
  [[noreturn]] void fail_without_end_marker() const;

  // Throws for a pipe, unless the selection is its whole length.
  void check_splittable(const Selection& selection) const;

  std::filesystem::path path;
  std::string name;
  Karyotype karyotype;
  std::optional<std::uint64_t> size;  // none for a pipe
  Handle<htsFile, hts_close> file;
};

[[nodiscard]] std::unique_ptr<GenotypeFile> open_bcf(HtsInput input);

}  // namespace composcan::io
