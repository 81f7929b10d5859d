#include "io/genotypes/genotype_writer.h"

#include <array>

#include <fmt/format.h>

#include "io/bytes.h"
#include "io/compressed_output.h"
#include "io/compression.h"
#include "io/tables/text_output.h"

namespace composcan::io {
namespace {

// One sample's chances of 0, 1 and 2 alternate alleles, in millionths.
struct Chances {
  int first, second;

  Chances(const ImputedRecord& record, std::size_t sample)
      : first(record.haplotypes[2 * sample]), second(record.haplotypes[2 * sample + 1]) {}

  [[nodiscard]] bool missing() const { return first > 1000; }
  [[nodiscard]] int none() const { return (1000 - first) * (1000 - second); }
  [[nodiscard]] int both() const { return first * second; }
  [[nodiscard]] int one() const { return 1'000'000 - none() - both(); }
};

class VcfWriter final : public GenotypeWriter {
 public:
  VcfWriter(const std::filesystem::path& path, const std::vector<std::string>& samples) : out_(path) {
    std::string header = "##fileformat=VCFv4.2\n##source=composcan simulate\n";
    for (int chromosome = 1; chromosome <= 22; ++chromosome) header += fmt::format("##contig=<ID={}>\n", chromosome);
    header += R"(##INFO=<ID=IMPUTED,Number=0,Type=Flag,Description="Imputed">
##INFO=<ID=AF,Number=1,Type=Float,Description="Alternate allele frequency">
##INFO=<ID=MAF,Number=1,Type=Float,Description="Minor allele frequency">
##INFO=<ID=R2,Number=1,Type=Float,Description="Imputation quality">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=HDS,Number=2,Type=Float,Description="Alternate dosage of each haplotype">
##FORMAT=<ID=GP,Number=3,Type=Float,Description="Genotype probabilities">
##FORMAT=<ID=DS,Number=1,Type=Float,Description="Alternate dosage">
)";
    out_.write(out_.encode(fmt::format("{}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}\n", header,
                                       fmt::join(samples, "\t"))));
  }

  InOrder encode(std::span<const ImputedRecord> records) override {
    std::string text;
    for (const ImputedRecord& record : records) {
      const Variant& v = record.variant;
      text += fmt::format("{}\t{}\t{}\t{}\t{}\t.\t.\tIMPUTED;AF={:.6g};MAF={:.6g};R2={:.6g}\tGT:HDS:GP:DS",
                          v.chromosome, v.position, v.id, v.other_allele, v.effect_allele, record.frequency,
                          std::min(record.frequency, 1 - record.frequency), v.info);
      for (std::size_t i = 0; 2 * i < record.haplotypes.size(); ++i) append_sample({record, i}, text);
      text += '\n';
    }
    return [this, bytes = out_.encode(std::move(text))] { out_.write(bytes); };
  }

  void commit() override { out_.commit(CompressedOutput::Index::vcf); }

 private:
  static void append_sample(const Chances& c, std::string& text) {
    if (c.missing()) {
      text += "\t./.:.:.:.";
      return;
    }
    std::array<char, 7 * kLongestNumber> field{'\t', c.first >= 500 ? '1' : '0', '|', c.second >= 500 ? '1' : '0'};
    char* out = &field[4];
    for (const auto& [mark, millionths] : {std::pair(':', 1000 * c.first),
                                           {',', 1000 * c.second},
                                           {':', c.none()},
                                           {',', c.one()},
                                           {',', c.both()},
                                           {':', 1000 * (c.first + c.second)}}) {
      *out++ = mark;
      out = print_number<6>(out, millionths * 1e-6);
    }
    text.append(field.data(), out);
  }

  CompressedOutput out_;
};

template <class Length>
void append_string(std::string& out, std::string_view text) {
  append_bytes(out, static_cast<Length>(text.size()));
  out += text;
}

// Layout 2, 8 bits, zlib, reference first, with the sample IDs inside.
class BgenWriter final : public GenotypeWriter {
 public:
  BgenWriter(const std::filesystem::path& path, const std::vector<std::string>& samples, std::size_t n_variants)
      : out_(path) {
    std::string ids;
    for (const std::string& sample : samples) append_string<std::uint16_t>(ids, sample);
    constexpr std::size_t kFlags = 1U | 2U << 2 | 1U << 31;
    constexpr std::size_t kMagic = 0x6e656762;  // "bgen"
    std::string header;
    for (const std::size_t field : {20 + 8 + ids.size(), std::size_t{20}, n_variants, samples.size(), kMagic, kFlags,
                                    8 + ids.size(), samples.size()}) {
      append_bytes(header, static_cast<std::uint32_t>(field));
    }
    out_.write(header + ids);
  }

  InOrder encode(std::span<const ImputedRecord> records) override {
    std::string bytes;
    for (const ImputedRecord& record : records) {
      const Variant& v = record.variant;
      for (const std::string_view text : {std::string_view(), v.id, v.chromosome})
        append_string<std::uint16_t>(bytes, text);
      append_bytes(bytes, v.position);
      append_bytes(bytes, std::uint16_t{2});
      for (const std::string_view allele : {v.other_allele, v.effect_allele})
        append_string<std::uint32_t>(bytes, allele);
      const std::string data = probabilities(record);
      std::string stored;
      append_bytes(stored, static_cast<std::uint32_t>(data.size()));
      append_string<std::uint32_t>(bytes, stored + compress(Codec::zlib, data));
    }
    return [this, bytes = std::move(bytes)] { out_.write(bytes); };
  }

  void commit() override { out_.commit(); }

 private:
  static std::string probabilities(const ImputedRecord& record) {
    const std::size_t n = record.haplotypes.size() / 2;
    std::string data;
    append_bytes(data, static_cast<std::uint32_t>(n));
    append_bytes(data, std::uint16_t{2});
    data.append(2 + n, 2).append({0, 8}).append(2 * n, 0);
    const auto in_255ths = [](int millionths) { return (millionths * 255 + 500'000) / 1'000'000; };
    for (std::size_t i = 0; i < n; ++i) {
      const Chances c(record, i);
      if (c.missing()) {
        data[8 + i] = '\x82';
        continue;
      }
      data[10 + n + 2 * i] = static_cast<char>(in_255ths(c.none()));
      data[11 + n + 2 * i] = static_cast<char>(in_255ths(c.none() + c.one()) - in_255ths(c.none()));
    }
    return data;
  }

  OutputFile out_;
};

class BedWriter final : public GenotypeWriter {
 public:
  BedWriter(const std::vector<std::filesystem::path>& files, const std::vector<std::string>& samples)
      : bed_(files[0]), bim_(files[1]), fam_(files[2]) {
    bed_.write("\x6c\x1b\x01");
    for (const std::string& sample : samples) fam_.write(fmt::format("0\t{}\t0\t0\t0\t-9\n", sample));
  }

  InOrder encode(std::span<const ImputedRecord> records) override {
    constexpr std::array<int, 3> kCodeOfDosage{3, 2, 0};
    std::string calls;
    std::string lines;
    for (const ImputedRecord& record : records) {
      const Variant& v = record.variant;
      lines += fmt::format("{}\t{}\t0\t{}\t{}\t{}\n", v.chromosome, v.id, v.position, v.effect_allele, v.other_allele);
      for (std::size_t i = 0; 2 * i < record.haplotypes.size(); ++i) {
        const Chances c(record, i);
        if (i % 4 == 0) calls += '\0';
        calls.back() = static_cast<char>(
            calls.back() | (c.missing() ? 1 : kCodeOfDosage[(c.first + 500) / 1000 + (c.second + 500) / 1000])
                               << 2 * (i % 4));
      }
    }
    return [this, calls = std::move(calls), lines = std::move(lines)] {
      bed_.write(calls);
      bim_.write(lines);
    };
  }

  void commit() override {
    for (OutputFile* file : {&fam_, &bim_, &bed_}) file->commit();
  }

 private:
  OutputFile bed_;
  OutputFile bim_;
  OutputFile fam_;
};

}  // namespace

std::unique_ptr<GenotypeWriter> create_genotypes(const GenotypeSource& target, const std::vector<std::string>& samples,
                                                 std::size_t n_variants) {
  if (target.format == GenotypeFormat::bgen) return std::make_unique<BgenWriter>(target.path, samples, n_variants);
  if (target.format == GenotypeFormat::bed) return std::make_unique<BedWriter>(files_of(target), samples);
  return std::make_unique<VcfWriter>(target.path, samples);
}

}  // namespace composcan::io
