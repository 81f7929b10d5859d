#include "io/bytes.h"
#include "io/chromosome.h"
#include "io/genotypes/bgen.h"
#include "io/limits.h"
#include "io/text.h"

namespace composcan::io {
namespace {

// Past the end it yields zeros and empty strings, and goes on counting.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : bytes_(bytes) {}

  std::string_view take(std::size_t count) {
    wanted_ += count;
    return complete() ? std::string_view(bytes_.data() + wanted_ - count, count) : std::string_view();
  }
  template <class T>
  T number() {
    const std::string_view field = take(sizeof(T));
    return field.empty() ? T{} : load<T>(field.data());
  }
  template <class Length>
  std::string_view string() {
    return take(number<Length>());
  }

  [[nodiscard]] bool complete() const { return wanted_ <= bytes_.size(); }
  [[nodiscard]] std::size_t wanted() const { return wanted_; }

 private:
  std::string_view bytes_;
  std::size_t wanted_ = 0;
};

[[noreturn]] void refuse_header(const InputFile& file, std::string_view cause) {
  throw Error("{}, header: {}. Check that this is a whole BGEN file of version 1.1 to 1.3.", file.name(), cause);
}

std::vector<SampleId> read_sample_block(const InputFile& file, std::uint64_t offset, const BgenHeader& header) {
  const std::uint32_t size = load<std::uint32_t>(file.read(offset, 4).data());
  if (offset + size > header.first_variant) refuse_header(file, "the sample IDs run into the variants");
  const std::string bytes = file.read(offset, size);
  FieldReader fields(bytes);
  fields.take(4);
  if (fields.number<std::uint32_t>() != header.n_samples) refuse_header(file, "it has two different sample counts");
  std::vector<SampleId> samples;
  while (samples.size() < header.n_samples) {
    samples.push_back({"", std::string(fields.string<std::uint16_t>())});
    if (!fields.complete()) refuse_header(file, "it has too few sample IDs");
  }
  return samples;
}

}  // namespace

BgenHeader read_bgen_header(const InputFile& file) {
  const std::string start = file.read(0, 20);
  FieldReader fields(start);
  BgenHeader header;
  header.first_variant = std::uint64_t{fields.number<std::uint32_t>()} + 4;
  const std::uint64_t length = fields.number<std::uint32_t>();
  header.n_variants = fields.number<std::uint32_t>();
  header.n_samples = fields.number<std::uint32_t>();
  const std::string_view magic = fields.take(4);
  if (magic != "bgen" && load<std::uint32_t>(magic.data()) != 0) refuse_header(file, "the mark 'bgen' is absent");
  if (length < 20 || length + 4 > header.first_variant) refuse_header(file, "its length is impossible");
  if (header.first_variant > file.size()) refuse_header(file, "it is truncated");
  if (header.n_samples > kMostGenotypedSamples) {
    refuse_header(file, fmt::format("{} samples are beyond the limit of {}", header.n_samples, kMostGenotypedSamples));
  }

  const auto flags = load<std::uint32_t>(file.read(length, 4).data());
  header.layout = flags >> 2 & 15;
  if (header.layout != 1 && header.layout != 2) refuse_header(file, fmt::format("layout {} is unknown", header.layout));
  if ((flags & 3) == 3) refuse_header(file, "its compression is unknown");
  if ((flags & 3) != 0) header.codec = (flags & 3) == 1 ? Codec::zlib : Codec::zstd;
  if (flags >> 31 != 0) header.samples = read_sample_block(file, length + 4, header);
  return header;
}

std::size_t parse_bgen_record(std::string_view bytes, const BgenHeader& header, BgenRecord& record) {
  FieldReader fields(bytes);
  if (header.layout == 1 && fields.number<std::uint32_t>() != header.n_samples && fields.complete()) {
    throw CorruptRecord("its sample count differs from the header's");
  }
  const std::string_view variant_id = fields.string<std::uint16_t>();
  const std::string_view rsid = fields.string<std::uint16_t>();
  record.id = rsid.empty() || rsid == "." ? variant_id : rsid;
  record.chromosome = fields.string<std::uint16_t>();
  // UK Biobank's haplotype files have the chromosome in place of the variant's ID.
  if (record.chromosome.empty() && variant_id.size() <= 2 && variant_id != record.id &&
      parse_exactly<unsigned>(Karyotype().standard(variant_id))) {
    record.chromosome = variant_id;
  }
  record.position = fields.number<std::uint32_t>();
  const std::size_t n_alleles = header.layout == 1 ? 2 : fields.number<std::uint16_t>();
  if (fields.complete() && (n_alleles == 0 || n_alleles > kMostAlleles)) {
    throw CorruptRecord("it claims {} alleles, and the limit is {}", n_alleles, kMostAlleles);
  }
  record.alleles.resize(n_alleles);
  for (std::string_view& allele : record.alleles) allele = fields.string<std::uint32_t>();

  record.inflated_size = std::size_t{6} * header.n_samples;
  record.stored =
      header.layout == 1 && !header.codec ? fields.take(record.inflated_size) : fields.string<std::uint32_t>();
  if (header.layout == 2 && fields.complete()) {
    record.inflated_size = record.stored.size();
    if (header.codec) {
      if (record.stored.size() < 4) throw CorruptRecord("its genotype data are too short");
      record.inflated_size = load<std::uint32_t>(record.stored.data());
      record.stored.remove_prefix(4);
    }
  }
  if (fields.wanted() > kLongestRecord || record.inflated_size > kLongestRecord) {
    throw CorruptRecord("it claims more than the limit of {} MB", kLongestRecord >> 20);
  }
  return fields.wanted();
}

}  // namespace composcan::io
