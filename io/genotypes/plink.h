#pragma once

// The parts of PLINK's files: the list of variants, and the index, records and calls of a .bed or .pgen.

#include "io/genotypes/formats.h"
#include "io/input_file.h"
#include "io/line_reader.h"

namespace composcan::io {

// A .bim or a .pvar. A .pvar without a header has a .bim's columns.
class PlinkVariants {
 public:
  // One line's fields. The views point into the line.
  struct Record {
    Variant variant;
    bool negative_position = false;  // PLINK's mark of a variant to leave out
    std::vector<std::string_view> effect_alleles;
    std::vector<float> qualities;
    std::vector<std::string_view> words;
  };

  PlinkVariants(const std::filesystem::path& path, const GenotypeSource& source);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] const std::vector<std::string>& chromosomes() const { return chromosomes_; }
  [[nodiscard]] std::string_view next_line();
  // Any thread may call it. `index` counts variants, for a message.
  void parse(std::string_view line, std::uint64_t index, Record& record) const;

 private:
  enum Column : std::uint8_t { kId, kPosition, kAlt, kRef, kInfo };

  [[nodiscard]] bool is_header(std::string_view line) const { return is_pvar_ && line.starts_with('#'); }
  void read_header(std::string_view line);

  LineReader lines_;
  Karyotype karyotype_;
  bool is_pvar_;
  bool has_header_ = false;
  std::size_t n_columns_ = 6;
  std::array<std::size_t, 5> columns_{1, 3, 4, 5, std::string::npos};
  std::uint64_t count_ = 0;
  std::vector<std::string> chromosomes_;  // as the file spells them
};

// Where the records of a .pgen or a .bed lie. The format counts a .bed as its simplest mode.
class PgenIndex {
 public:
  static constexpr std::uint64_t kBlock = 1 << 16;

  struct Entry {
    std::uint64_t offset = 0;
    std::uint32_t length = 0;
    std::uint8_t type = 0;
  };

  // The file must outlive it. The counts are those of the files beside it.
  PgenIndex(const InputFile& file, std::uint64_t n_samples, std::uint64_t n_variants, bool must_be_bed);

  [[nodiscard]] bool is_bed() const { return mode_ == kBed; }
  // Of the kBlock variants from number * kBlock on. Any thread may call it.
  [[nodiscard]] std::vector<Entry> block(std::uint64_t number) const;

 private:
  enum Mode : std::uint8_t { kBed = 1, kCalls, kDosages, kPhasedDosages, kVariable = 0x10, kExtended };

  [[nodiscard]] std::uint64_t n_blocks() const { return (n_variants_ + kBlock - 1) / kBlock; }
  void read_header();

  const InputFile& file_;
  std::uint64_t n_samples_;
  std::uint64_t n_variants_;
  std::uint8_t mode_ = 0;
  std::uint8_t layout_ = 0;  // the header's twelfth byte
};

// Reads the tracks of one .pgen record, in their order. Every method throws CorruptRecord.
class PgenRecord {
 public:
  // The codes of hard calls count ALT alleles, and 3 is a missing call.
  using Codes = std::vector<std::uint8_t>;

  PgenRecord(std::string_view bytes, std::uint8_t type, std::size_t n_samples)
      : rest_(bytes), type_(type), n_(n_samples) {}

  // Whether it lists its differences from the last record before it that does not.
  [[nodiscard]] static bool needs_base(std::uint8_t type) { return (type & 6) == 2; }
  [[nodiscard]] static bool has_dosages(std::uint8_t type) { return (type & 0x60) != 0; }
  [[nodiscard]] static bool has_further_alleles(std::uint8_t type) { return (type & 8) != 0; }

  // Where a base is needed, `codes` comes holding it.
  void read_calls(Codes& codes);
  // One of these may follow. read_alleles() gives each sample's two alleles, with 0 for REF and for a missing call.
  // read_dosages() replaces the hard calls of the samples that have a dosage.
  void read_alleles(const Codes& codes, std::size_t n_alternates, std::vector<std::array<std::uint8_t, 2>>& alleles);
  void read_dosages(const Codes& codes, std::span<float> dosages);

 private:
  [[nodiscard]] std::string_view take(std::size_t count);
  [[nodiscard]] std::size_t take_varint();
  // Calls use(sample, code) for each entry of a list of samples, in their order.
  template <class Use>
  void read_difflist(bool with_codes, Use use);
  [[nodiscard]] std::vector<std::uint32_t> read_patched_samples(const Codes& codes, unsigned code, unsigned format);
  void skip_phases(const Codes& codes);

  std::string_view rest_;
  std::uint8_t type_;
  std::size_t n_;
};

[[nodiscard]] inline unsigned code_at(std::span<const std::uint8_t> codes, std::size_t sample) {
  return codes[sample / 4] >> 2 * (sample % 4) & 3;
}

// One thread's calls from a .bed or a .pgen. It reads only the records that it is asked for, and a little ahead.
class PlinkCalls {
 public:
  // The file, the index and the columns must outlive it.
  PlinkCalls(const InputFile& file, const PgenIndex& index, std::size_t n_samples,
             std::span<const std::uint32_t> columns)
      : file_(file), index_(index), n_samples_(n_samples), columns_(columns) {}

  // Throws CorruptRecord.
  [[nodiscard]] std::optional<Untestable> decode(std::uint64_t variant, std::size_t n_alternates);
  // Of that variant: its hard calls if they are all that it has, and one ALT allele's dosages.
  [[nodiscard]] std::optional<HardCalls> packed() const;
  [[nodiscard]] Calls calls(std::size_t alternate);

 private:
  enum class Held : std::uint8_t { codes, alleles, dosages };

  [[nodiscard]] PgenRecord record_of(std::uint64_t variant);
  void load_base(std::uint64_t variant);
  void unpack_all();

  const InputFile& file_;
  const PgenIndex& index_;
  std::size_t n_samples_;
  std::span<const std::uint32_t> columns_;

  std::optional<std::uint64_t> block_;
  std::vector<PgenIndex::Entry> entries_;
  std::vector<char> window_;
  std::uint64_t window_start_ = 0;
  std::uint64_t window_end_ = 0;

  std::optional<std::uint64_t> base_variant_;
  PgenRecord::Codes base_;
  PgenRecord::Codes patched_;
  const PgenRecord::Codes* codes_ = &base_;
  Held held_ = Held::codes;
  std::vector<std::array<std::uint8_t, 2>> alleles_;
  std::vector<float> all_dosages_;
  std::vector<float> dosages_;
};

}  // namespace composcan::io
