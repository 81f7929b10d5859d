#pragma once

// What open_genotypes() chooses among, and what those readers share.

#include <algorithm>
#include <optional>
#include <utility>

#include "io/genotypes/genotype_file.h"
#include "support/error.h"

namespace composcan::io {

[[nodiscard]] std::unique_ptr<GenotypeFile> open_vcf(const GenotypeSource& source);
[[nodiscard]] std::unique_ptr<GenotypeFile> open_bgen(const GenotypeSource& source);
[[nodiscard]] std::unique_ptr<GenotypeFile> open_plink(const GenotypeSource& source);

// Thrown by a record's parser with the cause alone. The reader that knows the file and the place adds them.
class CorruptRecord : public Error {
 public:
  using Error::Error;
};

// The same for a record that may be sound, but that we cannot hold.
class RecordPastLimit : public Error {
 public:
  using Error::Error;
};

struct SampleList {
  std::vector<SampleId> ids;
  std::vector<Sex> sexes;  // empty without a sex column
};

[[nodiscard]] SampleList read_fam(const std::filesystem::path& path);
[[nodiscard]] SampleList read_psam(const std::filesystem::path& path);
// The Oxford .sample file, in its classic form or QCTOOL's.
[[nodiscard]] SampleList read_oxford_samples(const std::filesystem::path& path);

inline constexpr float kMissingDosage = std::numeric_limits<float>::quiet_NaN();

// Nothing if the text is no whole number. Throws RecordPastLimit.
[[nodiscard]] std::optional<std::int64_t> parse_position(std::string_view text);

// The imputation quality that an INFO field states, for the record or for each of its ALT alleles.
void read_qualities(std::string_view info, std::vector<float>& qualities);
// Sets the fields that every format spells in the same way.
void locate(Variant& variant, const Karyotype& karyotype, std::string_view chromosome, std::uint32_t position,
            std::string_view id);

// Whether to decode the variant's samples. One with an unknown allele is skipped here.
[[nodiscard]] bool offer(const Variant& variant, const Selection& selection, VariantSink& sink);

// Hands out one variant for each effect allele. decode() runs at most once, only if some allele is wanted, and
// returns why the record is untestable, if it is; give(k) then gives the k-th allele's calls to the sink.
template <class Decode, class Give>
void hand_out(Variant& variant, std::span<const std::string_view> effect_alleles, std::span<const float> infos,
              const Selection& selection, VariantSink& sink, Decode decode, Give give) {
  bool decoded = false;
  std::optional<Untestable> fault;
  for (std::size_t k = 0; k == 0 || k < effect_alleles.size(); ++k) {
    variant.effect_allele = effect_alleles.empty() ? "" : effect_alleles[k];
    if (!infos.empty()) variant.info = infos[std::min(k, infos.size() - 1)];
    if (!offer(variant, selection, sink)) continue;
    if (!std::exchange(decoded, true)) fault = decode();
    if (fault) {
      sink.skip(variant, *fault);
    } else {
      give(k);
    }
  }
}

// Dosages of every effect allele of one record, for the paths that take a sample at a time.
struct AlleleDosages {
  std::size_t n_samples = 0;
  std::vector<float> dosages;  // allele after allele
  std::vector<std::uint8_t> ploidy;

  void resize(std::size_t samples, std::size_t effect_alleles) {
    n_samples = samples;
    dosages.resize(samples * effect_alleles);
    ploidy.resize(samples);
  }
  [[nodiscard]] std::span<float> of(std::size_t allele) {
    return std::span(dosages).subspan(allele * n_samples, n_samples);
  }
};

}  // namespace composcan::io
