#pragma once

#include "engine/setup/loaded_scan.h"
#include "io/results/shard_writer.h"
#include "io/tables/text_output.h"
#include "stats/scan/variant_tester.h"

namespace composcan::engine {

// One thread's way from a block of genotypes to one model's compressed rows.
class BlockScanner final : public io::VariantSink {
 public:
  BlockScanner(const LoadedScan& scan, const io::GenotypeSource& source, std::span<const std::uint32_t> columns)
      : scan_(scan),
        source_(source),
        // The published interaction counts A1 of a .bim, and otherwise the minor allele.
        counts_minor_allele_(scan.model().plan().takes_hard_calls() && source.format != io::GenotypeFormat::bed) {
    if (scan.model().method().packed_calls && source.is_plink()) packed_.emplace(columns);
  }

  // A reader decodes a block into it between these two.
  void start_block();
  [[nodiscard]] io::ShardBlock finish_block(io::Cursor end);

  bool wants(const io::Variant& variant) override;
  void take(const io::Variant& variant, const io::Calls& calls) override;
  bool take_packed(const io::Variant& variant, const io::HardCalls& calls) override;
  void skip(const io::Variant& variant, io::Untestable reason) override;

  // Those of the last block's first row. Null if it had none.
  [[nodiscard]] std::shared_ptr<const stats::TestSuite> first_tests() const {
    return pending_.empty() ? nullptr : testers_[pending_[0].tester].tests;
  }

 private:
  // The tests of one stratum, and their results once the block has been read.
  struct StratumTester {
    const Stratum* stratum;
    std::shared_ptr<const stats::TestSuite> tests;
    std::unique_ptr<stats::VariantTester> tester;
    std::span<const double> values;
  };

  // A variant whose leading columns are written, and whose tests may still be waiting for others to fill a batch.
  struct Pending {
    std::size_t tester;
    std::size_t leading_end;
    std::uint32_t position;
    double log_hwe_p;
  };

  void count(Skip reason) { ++skipped_[static_cast<std::size_t>(reason)]; }
  // Writes its leading columns, and gives the tester that is to take its calls.
  [[nodiscard]] stats::VariantTester& start_row(const io::Variant& variant, const FilteredVariant& prepared);
  [[nodiscard]] std::size_t tester_of(const Stratum* stratum);
  void write_rows(io::ShardBlock& block);

  const LoadedScan& scan_;
  const io::GenotypeSource& source_;
  bool counts_minor_allele_;
  std::optional<stats::PackedCalls> packed_;
  std::vector<StratumTester> testers_;
  std::vector<Pending> pending_;
  std::array<std::uint64_t, kSkipNames.size()> skipped_{};
  io::RowWriter leading_;
  io::RowWriter rows_;
};

}  // namespace composcan::engine
