#include "tools/genotype_flags.h"

#include "support/error.h"

namespace composcan::tools {

using io::GenotypeFormat;

void GenotypeFlags::declare(Flags& flags) {
  flags.section("Genotypes");
  flags.add("--vcf", vcf_, "VCF or BCF files, compressed or not; - for a pipe").input();
  flags.add("--bgen", bgen_, "BGEN files").input().excludes("--vcf");
  flags.add("--sample", sample_, "The BGEN's .sample file").input().needs("--bgen");
  flags.add("--ref-last", ref_last_, "The BGEN's last allele is the reference").needs("--bgen");
  flags.add("--bfile", bfile_, "Prefixes of PLINK .bed, .bim and .fam files")
      .input()
      .excludes("--vcf")
      .excludes("--bgen");
  flags.add("--pfile", pfile_, "Prefixes of PLINK 2 .pgen, .pvar or .pvar.zst, and .psam files")
      .input()
      .excludes("--vcf")
      .excludes("--bgen")
      .excludes("--bfile");
  flags.add("--autosomes", karyotype_.autosomes, "Number of autosomes, for a species other than human").within(1, 1000);
}

std::vector<io::GenotypeSource> GenotypeFlags::sources() const {
  std::vector<io::GenotypeSource> sources;
  for (const auto& path : vcf_) sources.push_back({GenotypeFormat::vcf, path});
  for (const auto& path : bgen_) sources.push_back({GenotypeFormat::bgen, path, sample_, ref_last_});
  for (const auto& path : bfile_) sources.push_back({GenotypeFormat::bed, path});
  for (const auto& path : pfile_) sources.push_back({GenotypeFormat::pgen, path});
  if (sources.empty()) throw Error("No genotypes were given. Give them with --vcf, --bgen, --bfile or --pfile.");
  for (io::GenotypeSource& source : sources) source.karyotype = karyotype_;
  return sources;
}

std::vector<io::GenotypeSource> GenotypeFlags::sources_by_name(const std::vector<std::filesystem::path>& paths) const {
  std::vector<io::GenotypeSource> sources;
  for (const std::filesystem::path& path : paths) {
    if (path.extension() == ".bgen") {
      sources.push_back({GenotypeFormat::bgen, path, sample_, ref_last_});
    } else {
      const auto is = [&](const char* ending) {
        return path.extension() == ending || std::filesystem::exists(path.string() + ending);
      };
      sources.push_back({is(".pgen") && (!is(".bed") || !pfile_.empty()) ? GenotypeFormat::pgen
                         : is(".bed")                                    ? GenotypeFormat::bed
                                                                         : GenotypeFormat::vcf,
                         path});
    }
  }
  for (io::GenotypeSource& source : sources) source.karyotype = karyotype_;
  return sources;
}

}  // namespace composcan::tools
