// BCF records have no mark between them, so htslib reads them in order, inflating ahead on threads of its own.

#include <cmath>

#include <htslib/bgzf.h>
#include <htslib/thread_pool.h>

#include "io/bytes.h"
#include "io/genotypes/hts_input.h"
#include "io/genotypes/vcf_calls.h"
#include "io/limits.h"
#include "support/error.h"
#include "support/parallel.h"

namespace composcan::io {
namespace {

using BcfRecord = Handle<bcf1_t, bcf_destroy>;

class BcfFile final : public GenotypeFile {
 public:
  explicit BcfFile(HtsInput input) : input_(std::move(input)), header_(bcf_hdr_read(input_.file.get())) {
    if (!header_) input_.fail("header", "it cannot be parsed, or names a sample twice");
    if (input_.size && !input_.is_bgzf()) {
      throw Error("{}: a BCF without BGZF blocks cannot show whether it is whole. Rewrite it with bcftools view -Ob.",
                  input_.name);
    }
    for (int i = 0; i < bcf_hdr_nsamples(header_); ++i) samples_.push_back({"", header_->samples[i]});
    std::vector<std::string> contigs;
    for (int i = 0; i < header_->n[BCF_DT_CTG]; ++i) {
      if (const char* name = bcf_hdr_id2name(header_.get(), i)) contigs.emplace_back(name);
    }
    input_.karyotype.refuse_other_species(contigs, input_.name);
  }

  [[nodiscard]] const std::vector<SampleId>& samples() const override { return samples_; }

  [[nodiscard]] std::optional<std::vector<std::string>> listed_chromosomes() const override {
    return input_.indexed_chromosomes(header_.get());
  }

  void select(const Selection& selection) override {
    input_.check_splittable(selection);
    selection_ = selection;
    next_ = selection.resume_from;
    const Span whole{tell(), input_.size ? *input_.size << 16 : std::numeric_limits<Cursor>::max()};
    // A part owns the records that start within its bytes, and must read past the earlier ones to find them.
    own_ = whole;
    if (selection.n_parts > 1) {
      own_ = {selection.part_start(selection.part - 1, *input_.size) << 16,
              selection.part_start(selection.part, *input_.size) << 16};
    }
    spans_ = Spans(input_.spans_of(selection.regions, header_.get(), whole), {whole.begin, own_.end});
    if (thread_count() == 1 || !input_.is_bgzf()) return;
    // A queue as long as one of our blocks lets the inflating go on while that is tested.
    constexpr int kQueuedBgzfBlocks = 256;
    pool_.reset(hts_tpool_init(thread_count()));
    htsThreadPool pool{pool_.get(), kQueuedBgzfBlocks};
    if (pool_) hts_set_thread_pool(input_.file.get(), &pool);
    // htslib's threads count block addresses from the wrong block until the first seek.
    if (input_.size) seek(whole.begin);
  }

  [[nodiscard]] std::unique_ptr<BlockReader> reader(std::span<const std::uint32_t> columns) override;

 private:
  friend class BcfReader;

  [[nodiscard]] BGZF* stream() const { return input_.file->fp.bgzf; }
  [[nodiscard]] Cursor tell() const { return bgzf_tell(stream()); }

  void seek(Cursor cursor) {
    if (bgzf_seek(stream(), static_cast<std::int64_t>(cursor), SEEK_SET) < 0) fail_at(cursor);
  }

  bool read(bcf1_t* record) {
    for (Span span = spans_.from(next_); span.begin < span.end; span = spans_.from(next_)) {
      if (input_.size && span.begin != tell()) seek(span.begin);
      const int status = bcf_read(input_.file.get(), header_.get(), record);
      if (status < -1 || (status == -1 && stream()->errcode != 0)) fail_at(span.begin);
      if (status == -1) {
        if (stream()->no_eof_block != 0) input_.fail_without_end_marker();
        next_ = std::numeric_limits<Cursor>::max();
        return false;
      }
      next_ = tell();
      if (span.begin >= own_.begin) return true;
    }
    return false;
  }

  [[noreturn]] void fail_at(Cursor cursor) const {
    input_.fail(fmt::format("byte {}", cursor >> 16), "a record cannot be read");
  }

  Handle<hts_tpool, hts_tpool_destroy> pool_;  // outlives the file
  HtsInput input_;
  Handle<bcf_hdr_t, bcf_hdr_destroy> header_;
  std::vector<SampleId> samples_;
  Selection selection_;
  Spans spans_;
  Span own_;
  Cursor next_ = 0;  // cursors are virtual offsets
};

// One sample's values of a FORMAT field of any numeric type; none for text.
template <class Stored>
void integer_values(const char* bytes, int count, bool genotype, std::vector<float>& values) {
  constexpr Stored kMissing = std::numeric_limits<Stored>::min();
  for (int i = 0; i < count; ++i) {
    const auto value = load<Stored>(bytes + i * sizeof(Stored));
    if (value == kMissing + 1) return;  // the end of a shorter vector
    const bool missing = value == kMissing || (genotype && bcf_gt_is_missing(value));
    values.push_back(missing ? kMissingDosage : static_cast<float>(genotype ? bcf_gt_allele(value) : value));
  }
}

void stored_values(int type, const std::uint8_t* data, int count, bool genotype, std::vector<float>& values) {
  const auto* bytes = reinterpret_cast<const char*>(data);
  if (type == BCF_BT_INT8) integer_values<std::int8_t>(bytes, count, genotype, values);
  if (type == BCF_BT_INT16) integer_values<std::int16_t>(bytes, count, genotype, values);
  if (type == BCF_BT_INT32) integer_values<std::int32_t>(bytes, count, genotype, values);
  if (type != BCF_BT_FLOAT) return;
  for (int i = 0; i < count && load<std::uint32_t>(bytes + 4 * i) != bcf_float_vector_end; ++i) {
    values.push_back(load<float>(bytes + 4 * i));
  }
}

class BcfReader final : public BlockReader {
 public:
  BcfReader(BcfFile& file, std::span<const std::uint32_t> columns) : file_(file), columns_(columns) {
    const auto id_of = [&](const char* key) { return bcf_hdr_id2int(file.header_.get(), BCF_DT_ID, key); };
    std::ranges::transform(kDosageFieldNames, field_ids_.begin(), id_of);
    std::ranges::transform(kQualityKeys, quality_ids_.begin(), id_of);
  }

  bool fetch() override {
    n_records_ = 0;
    for (std::size_t bytes = 0; n_records_ < file_.selection_.records_per_block && bytes < kLargestBlock;
         ++n_records_) {
      if (n_records_ == records_.size()) records_.emplace_back(bcf_init());
      if (!file_.read(records_[n_records_].get())) break;
      bytes += records_[n_records_]->indiv.l;
    }
    end_ = file_.next_;
    return n_records_ > 0;
  }

  void decode(VariantSink& sink) override {
    for (const BcfRecord& record : std::span(records_).first(n_records_)) hand_out_record(*record, sink);
  }

  [[nodiscard]] Cursor end() const override { return end_; }
  [[nodiscard]] double progress() const override {
    return file_.input_.size ? file_.spans_.share_before(end_) : std::nan("");
  }

 private:
  void hand_out_record(bcf1_t& record, VariantSink& sink) {
    const char* chromosome = bcf_seqname_safe(file_.header_.get(), &record);
    if (bcf_unpack(&record, BCF_UN_ALL) < 0 || record.n_allele == 0 || record.n_allele > kMostAlleles ||
        (record.n_fmt > 0 && record.n_sample != file_.samples_.size())) {
      file_.input_.fail(fmt::format("the record at '{}:{}'", chromosome, record.pos + 1),
                        "its numbers of alleles or samples are impossible");
    }
    Variant variant{.other_allele = record.d.allele[0]};
    locate(variant, file_.input_.karyotype, chromosome, static_cast<std::uint32_t>(record.pos + 1), record.d.id);
    alternates_.assign(record.d.allele + 1, record.d.allele + record.n_allele);
    qualities_.clear();
    for (const int id : quality_ids_) {
      const bcf_info_t* info = id < 0 || !qualities_.empty() ? nullptr : bcf_get_info_id(&record, id);
      if (info != nullptr) stored_values(info->type, info->vptr, info->len, false, qualities_);
    }
    hand_out(
        variant, alternates_, qualities_, file_.selection_, sink, [&] { return decode_samples(record); },
        [&](std::size_t k) { sink.take(variant, calls_.calls(k)); });
  }

  std::optional<Untestable> decode_samples(bcf1_t& record) {
    std::ranges::transform(field_ids_, stored_.begin(),
                           [&](int id) { return id < 0 ? nullptr : bcf_get_fmt_id(&record, id); });
    if (stored_ == decltype(stored_){}) return Untestable::no_genotypes;
    calls_.start_record(columns_.size(), alternates_.size());
    const bcf_fmt_t* ds = stored_[kDs];
    const bcf_fmt_t* gt = stored_[kGt];
    const bool plain_gt = gt != nullptr && gt->type == BCF_BT_INT8 && gt->n == 2;
    const bool plain_ds = ds != nullptr && ds->type == BCF_BT_FLOAT && ds->n == 1;
    const bool alone = stored_[kHds] == nullptr && stored_[kGp] == nullptr && (ds == nullptr || gt == nullptr);
    const bool fast = alternates_.size() == 1 && (alone ? plain_gt || plain_ds : plain_gt && plain_ds);
    if (fast && gt == nullptr) calls_.hide_ploidy();

    float* dosages = calls_.diploid_dosages();
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const std::size_t column = columns_[k];
      float dosage = kMissingDosage;
      if (fast) {
        const unsigned first = gt == nullptr ? 0 : bcf_gt_allele(gt->p[2 * column]);
        const unsigned second = gt == nullptr ? 0 : bcf_gt_allele(gt->p[2 * column + 1]);
        if ((first | second) <= 1) {
          dosage = ds == nullptr ? static_cast<float>(first + second)
                                 : load<float>(reinterpret_cast<char*>(ds->p) + 4 * column);
        }
      }
      dosages[k] = dosage;
      if (std::isnan(dosage)) decode_sample(k);
    }
    return calls_.fault();
  }

  void decode_sample(std::size_t k) {
    for (const DosageField field : {kDs, kHds, kGp, kGt}) {
      fields_[field].clear();
      const bcf_fmt_t* stored = stored_[field];
      if (stored == nullptr) continue;
      stored_values(stored->type, stored->p + std::size_t{columns_[k]} * stored->size, stored->n, field == kGt,
                    fields_[field]);
    }
    calls_.set(k, fields_);
  }

  BcfFile& file_;
  std::span<const std::uint32_t> columns_;
  std::array<int, 4> field_ids_{};
  std::array<int, 3> quality_ids_{};
  std::vector<BcfRecord> records_;
  std::size_t n_records_ = 0;
  Cursor end_ = 0;
  std::vector<std::string_view> alternates_;
  std::vector<float> qualities_;
  std::array<const bcf_fmt_t*, 4> stored_{};
  SampleFields fields_;
  VcfCalls calls_;
};

std::unique_ptr<BlockReader> BcfFile::reader(std::span<const std::uint32_t> columns) {
  return std::make_unique<BcfReader>(*this, columns);
}

}  // namespace

std::unique_ptr<GenotypeFile> open_bcf(HtsInput input) { return std::make_unique<BcfFile>(std::move(input)); }

}  // namespace composcan::io
