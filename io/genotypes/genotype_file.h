#pragma once

// The one interface behind which VCF, BCF, BGEN and PLINK files hand out dosages.

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/chromosome.h"
#include "io/sample_id.h"

namespace composcan::io {

enum class GenotypeFormat : std::uint8_t { vcf, bgen, bed, pgen };

struct GenotypeSource {
  GenotypeFormat format = GenotypeFormat::vcf;
  std::filesystem::path path;         // "-" is standard input; for PLINK, the prefix of the three files
  std::filesystem::path sample_file;  // BGEN only, optional
  bool ref_last = false;              // BGEN only
  Karyotype karyotype;

  [[nodiscard]] bool is_plink() const { return format == GenotypeFormat::bed || format == GenotypeFormat::pgen; }
};

// One effect allele of a record, against all its others. The views last until the sink's call returns.
struct Variant {
  std::string_view chromosome;    // the standard name
  bool pseudo_autosomal = false;  // as the file's own chromosome code says
  std::uint32_t position = 0;
  std::string_view id;  // empty where the file has none
  std::string_view effect_allele;
  std::string_view other_allele;
  float info = std::numeric_limits<float>::quiet_NaN();  // the record's R2, DR2 or INFO
};

struct Calls {
  std::span<float> dosages;              // in 0..2 with haploid calls doubled, NaN if missing; the sink may change them
  std::span<const std::uint8_t> ploidy;  // 1, 2 or 0 for unknown; may be empty when no call is haploid
  bool ploidy_hidden = false;            // DS alone: haploid samples whose ploidy does not show are still on 0..1
};

// Puts the haploid samples on 0..2, unless one of them is above 1, which shows that they are there already.
template <class IsHaploid>
void double_haploid_dosages(std::span<float> dosages, IsHaploid is_haploid) {
  constexpr float kRoundedOne = 1.0051F;
  for (std::size_t i = 0; i < dosages.size(); ++i) {
    if (is_haploid(i) && dosages[i] > kRoundedOne) return;
  }
  for (std::size_t i = 0; i < dosages.size(); ++i) {
    if (is_haploid(i)) dosages[i] *= 2;
  }
}

// Of all the file's samples, in its order: four codes a byte, the first in the lowest bits.
struct HardCalls {
  std::span<const std::uint8_t> codes;
  std::array<float, 4> dosage_of_code;
};

enum class Untestable : std::uint8_t {
  no_genotypes,
  no_alternate_allele,
  polyploid,
  invalid_dosage,
  ds_count,
  negative_position
};

class VariantSink {
 public:
  virtual ~VariantSink() = default;

  // Asked before the samples are decoded. If true, the variant is then either taken or skipped.
  [[nodiscard]] virtual bool wants(const Variant& variant) = 0;
  virtual void take(const Variant& variant, const Calls& calls) = 0;
  // Tried before take() where the file holds hard calls. True if that was all that the sink needs.
  [[nodiscard]] virtual bool take_packed(const Variant& /*variant*/, const HardCalls& /*calls*/) { return false; }
  virtual void skip(const Variant& variant, Untestable reason) = 0;

  // A reader may leave the rest of its block alone once this is true.
  [[nodiscard]] virtual bool has_enough() const { return false; }
};

struct Region {
  std::string chromosome;  // the standard name
  std::uint32_t first = 0;
  std::uint32_t last = std::numeric_limits<std::uint32_t>::max();
};

// A place between two records; it grows along the file. 0 is the start.
using Cursor = std::uint64_t;

struct Selection {
  std::vector<Region> regions;  // none: everything. Sinks hear of no variant outside them
  std::uint32_t part = 1;       // the parts 1 ... n_parts hold every record once
  std::uint32_t n_parts = 1;
  Cursor resume_from = 0;                // an earlier block's end(); the same blocks then follow as did before
  std::size_t records_per_block = 2048;  // roughly, and fewer where that would take over kLargestBlock bytes

  [[nodiscard]] bool covers(const Variant& variant) const;

  // Where part `index` + 1 starts, when the parts share `total` bytes or records.
  [[nodiscard]] std::uint64_t part_start(std::uint32_t index, std::uint64_t total) const;
};

inline constexpr std::size_t kLargestBlock = std::size_t{128} << 20;

// One thread's view of a file. Blocks depend on the file and the selection alone.
class BlockReader {
 public:
  virtual ~BlockReader() = default;

  // Takes the file's next block, doing as little work as it can; false at the end. One thread at a time.
  [[nodiscard]] virtual bool fetch() = 0;

  // Inflates and parses the fetched block, alongside other readers.
  virtual void decode(VariantSink& sink) = 0;

  [[nodiscard]] virtual Cursor end() const = 0;

  // The share of the selection that lies before end(); NaN for a pipe.
  [[nodiscard]] virtual double progress() const = 0;
};

class GenotypeFile {
 public:
  virtual ~GenotypeFile() = default;

  [[nodiscard]] virtual const std::vector<SampleId>& samples() const = 0;

  // From the .fam, .psam or .sample file; empty where there is none.
  [[nodiscard]] virtual std::vector<Sex> sexes() const { return {}; }

  // Those that have records, as the file spells them, if an index or a list of variants tells without a pass.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> listed_chromosomes() const = 0;
  // Call once, before the first fetch. Indexes are used when present and current.
  virtual void select(const Selection& selection) = 0;

  // Its k-th dosage is that of samples()[columns[k]]. The file and the columns must outlive it.
  [[nodiscard]] virtual std::unique_ptr<BlockReader> reader(std::span<const std::uint32_t> columns) = 0;
};

[[nodiscard]] std::unique_ptr<GenotypeFile> open_genotypes(const GenotypeSource& source);

// The standard names, in order, of the chromosomes that have a record: anywhere, or in one of the regions.
[[nodiscard]] std::vector<std::string> chromosomes_in(const GenotypeSource& source,
                                                      const std::vector<Region>& regions = {});

// The files that hold the source's calls, variants and samples, the calls first. None for a pipe.
[[nodiscard]] std::vector<std::filesystem::path> files_of(const GenotypeSource& source);

}  // namespace composcan::io
