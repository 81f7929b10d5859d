#pragma once

// Writes imputed haplotypes as Minimac4's VCF, as UK Biobank's kind of BGEN, or as PLINK's hard calls.

#include "io/genotypes/genotype_file.h"
#include "support/pipeline.h"

namespace composcan::io {

struct ImputedRecord {
  Variant variant;
  double frequency = 0;
  std::span<const std::uint16_t> haplotypes;  // two for each sample, in thousandths; above 1000 if missing
};

class GenotypeWriter {
 public:
  virtual ~GenotypeWriter() = default;

  // Encodes on any thread; the result writes.
  [[nodiscard]] virtual InOrder encode(std::span<const ImputedRecord> records) = 0;
  virtual void commit() = 0;
};

// The records will be on chromosomes 1-22, in order.
[[nodiscard]] std::unique_ptr<GenotypeWriter> create_genotypes(const GenotypeSource& target,
                                                               const std::vector<std::string>& samples,
                                                               std::size_t n_variants);

}  // namespace composcan::io
