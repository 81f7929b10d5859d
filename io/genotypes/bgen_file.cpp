// BGEN: variants follow one another with no mark between them, so a block is found by walking their headers.

#include <array>
#include <unordered_set>

#include "io/genotypes/bgen.h"
#include "io/text.h"

namespace composcan::io {
namespace {

constexpr std::string_view kCopyAgain = "The file is truncated or corrupt. Copy or download it again.";

// Other names may replace a BGEN's own, but the same names in another order would give people each other's genotypes.
void refuse_other_order(const std::vector<SampleId>& given, const std::vector<SampleId>& own,
                        const std::filesystem::path& sample_file) {
  std::unordered_set<std::string> own_names;
  for (const SampleId& id : own) own_names.insert(id.joined());
  std::size_t n_shared = 0;
  std::optional<std::size_t> first_moved;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const std::array names{given[i].individual, given[i].joined()};
    if (!own_names.contains(names[0]) && !own_names.contains(names[1])) continue;
    ++n_shared;
    if (!first_moved && std::ranges::count(names, own[i].joined()) == 0) first_moved = i;
  }
  if (!first_moved || 2 * n_shared < own.size()) return;
  throw Error(
      "{}: it has the BGEN's own IDs in another order: sample {} is {} here and {} there. Leave out --sample; to "
      "correct swapped samples, use --id-map.",
      sample_file.string(), *first_moved + 1, in_quotes(given[*first_moved].label()),
      in_quotes(own[*first_moved].label()));
}

class BgenFile final : public GenotypeFile {
 public:
  explicit BgenFile(const GenotypeSource& source)
      : file_(source.path), header_(read_bgen_header(file_)), ref_last_(source.ref_last), karyotype_(source.karyotype) {
    const std::filesystem::path& sample_file = source.sample_file;
    if (sample_file.empty() && header_.samples.empty()) {
      throw Error("{}: the file holds no sample IDs. Give its .sample file with --sample.", file_.name());
    }
    samples_ = sample_file.empty() ? SampleList{header_.samples} : read_oxford_samples(sample_file);
    if (samples_.ids.size() != header_.n_samples) {
      throw Error("{}: {} samples, but {} has {}. Give the .sample file that came with it.", sample_file.string(),
                  samples_.ids.size(), file_.name(), header_.n_samples);
    }
    if (!sample_file.empty()) refuse_other_order(samples_.ids, header_.samples, sample_file);
  }

  [[nodiscard]] const std::vector<SampleId>& samples() const override { return samples_.ids; }
  [[nodiscard]] std::vector<Sex> sexes() const override { return samples_.sexes; }

  [[nodiscard]] std::optional<std::vector<std::string>> listed_chromosomes() const override {
    return bgen_chromosomes(file_);
  }

  void select(const Selection& selection) override {
    selection_ = selection;
    const Span whole{header_.first_variant, file_.size()};
    const auto indexed =
        selection.regions.empty() ? std::nullopt : bgen_region_spans(file_, selection.regions, karyotype_);
    const Span part{part_boundary(selection.part - 1), part_boundary(selection.part)};
    spans_ = Spans(indexed.value_or(std::vector{whole}), part);
    next_ = selection.resume_from;
    // A file cut between two variants shows only in a count of all variants, or in the size that an index records.
    counts_variants_ = !indexed && selection.part == selection.n_parts &&
                       (selection.part == 1 || !bgen_variant_from(file_, file_.size()));
    if (counts_variants_) walk_to(std::max(next_, part.begin));
  }

  [[nodiscard]] std::unique_ptr<BlockReader> reader(std::span<const std::uint32_t> columns) override;

 private:
  friend class BgenReader;

  // Reads whole variants from the start of the span into `bytes`, up to about `most` of them and at least one.
  // Returns their size and their number. Where it stops depends on the start alone.
  std::pair<std::size_t, std::size_t> read_variants(Span span, std::size_t most, std::vector<char>& bytes) {
    constexpr std::size_t kReadAhead = std::size_t{1} << 16;
    std::size_t filled = 0;
    std::size_t used = 0;
    std::size_t count = 0;
    try {
      while (count < most && used < kLargestBlock && span.begin + used < span.end) {
        const std::size_t size = parse_bgen_record({bytes.data() + used, filled - used}, header_, record_);
        if (used + size <= filled) {
          used += size;
          ++count;
          continue;
        }
        const std::uint64_t available = file_.size() - span.begin;
        if (used + size > available) throw CorruptRecord("the file ends inside it");
        const std::size_t wanted = std::min(used + size + kReadAhead, available);
        if (bytes.size() < wanted) bytes.resize(wanted);
        file_.read(span.begin + filled, wanted - filled, &bytes[filled]);
        filled = wanted;
      }
    } catch (const CorruptRecord& cause) {
      fail(span.begin + used, cause);
    }
    return {used, count};
  }

  // Moves the count of variants on to the first that starts at or after a byte, and returns that start.
  Cursor walk_to(std::uint64_t byte) {
    for (std::vector<char> bytes; walked_ < byte;) {
      const auto [size, count] = read_variants({walked_, byte}, 1024, bytes);
      walked_ += size;
      n_walked_ += count;
    }
    return walked_;
  }

  Cursor part_boundary(std::uint32_t index) {
    const std::uint64_t byte =
        header_.first_variant + selection_.part_start(index, file_.size() - header_.first_variant);
    if (index == 0 || index == selection_.n_parts) return byte;
    const auto indexed = bgen_variant_from(file_, byte);
    return indexed ? *indexed : walk_to(byte);
  }

  void check_variant_count() const {
    if (counts_variants_ && n_walked_ != header_.n_variants) {
      throw Error("{}: the header promises {} variants, but there are {}. {}", file_.name(), header_.n_variants,
                  n_walked_, kCopyAgain);
    }
  }

  [[noreturn]] void fail(std::uint64_t offset, const CorruptRecord& cause) const {
    throw Error("{}, variant at byte {}: {}. {}", file_.name(), offset, cause.what(), kCopyAgain);
  }

  InputFile file_;
  BgenHeader header_;
  bool ref_last_;
  Karyotype karyotype_;
  SampleList samples_;
  Selection selection_;
  Spans spans_;
  Cursor next_ = 0;  // cursors are byte offsets
  bool counts_variants_ = false;
  Cursor walked_ = header_.first_variant;
  std::uint64_t n_walked_ = 0;
  BgenRecord record_;
};

class BgenReader final : public BlockReader {
 public:
  BgenReader(BgenFile& file, std::span<const std::uint32_t> columns)
      : file_(file), dosages_(file.header_, columns, file.ref_last_) {}

  bool fetch() override {
    const Span span = file_.spans_.from(file_.next_);
    if (span.begin == span.end) {
      file_.check_variant_count();
      return false;
    }
    const auto [size, count] = file_.read_variants(span, file_.selection_.records_per_block, bytes_);
    block_ = {span.begin, span.begin + size};
    file_.next_ = block_.end;
    file_.n_walked_ += count;
    return true;
  }

  void decode(VariantSink& sink) override {
    for (Cursor at = block_.begin; at < block_.end && !sink.has_enough();) {
      try {
        const std::size_t size =
            parse_bgen_record({&bytes_[at - block_.begin], block_.end - at}, file_.header_, record_);
        hand_out_record(sink);
        at += size;
      } catch (const CorruptRecord& cause) {
        file_.fail(at, cause);
      }
    }
  }

  [[nodiscard]] Cursor end() const override { return block_.end; }
  [[nodiscard]] double progress() const override { return file_.spans_.share_before(block_.end); }

 private:
  void hand_out_record(VariantSink& sink) {
    const std::span<const std::string_view> alleles = record_.alleles;
    Variant variant{.other_allele = file_.ref_last_ ? alleles.back() : alleles.front()};
    locate(variant, file_.karyotype_, record_.chromosome, record_.position, record_.id);
    hand_out(
        variant, alleles.subspan(file_.ref_last_ ? 0 : 1, alleles.size() - 1), {}, file_.selection_, sink,
        [&] { return dosages_.decode(record_); }, [&](std::size_t k) { sink.take(variant, dosages_.calls(k)); });
  }

  BgenFile& file_;
  BgenDosages dosages_;
  Span block_;
  std::vector<char> bytes_;
  BgenRecord record_;
};

std::unique_ptr<BlockReader> BgenFile::reader(std::span<const std::uint32_t> columns) {
  return std::make_unique<BgenReader>(*this, columns);
}

}  // namespace

std::unique_ptr<GenotypeFile> open_bgen(const GenotypeSource& source) { return std::make_unique<BgenFile>(source); }

}  // namespace composcan::io
