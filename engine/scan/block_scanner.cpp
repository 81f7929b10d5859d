#include "engine/scan/block_scanner.h"

#include <cmath>

#include "engine/scan/result_row.h"
#include "io/compression.h"

namespace composcan::engine {

void BlockScanner::start_block() {
  // A stratum's tests are freed once no thread needs them. Those of the last block's last variant may go on.
  if (!pending_.empty() && testers_.size() > 1) {
    std::swap(testers_[0], testers_[pending_.back().tester]);
    testers_.resize(1);
  }
  pending_.clear();
  leading_.clear();
  skipped_.fill(0);
}

io::ShardBlock BlockScanner::finish_block(io::Cursor end) {
  io::ShardBlock block{.end = end};
  write_rows(block);
  if (block.variants.tested > 0) block.frame = io::compress(io::Codec::zstd, rows_.view());
  for (std::size_t reason = 0; reason < skipped_.size(); ++reason) {
    if (skipped_[reason] > 0) block.variants.skipped[kSkipNames[reason]] = skipped_[reason];
  }
  return block;
}

bool BlockScanner::wants(const io::Variant& variant) {
  const auto reason = scan_.variants().before_decoding(variant);
  if (reason) count(*reason);
  return !reason;
}

void BlockScanner::skip(const io::Variant&, io::Untestable reason) { count(static_cast<Skip>(reason)); }

void BlockScanner::take(const io::Variant& variant, const io::Calls& calls) {
  FilteredVariant prepared = scan_.variants().prepare(source_, variant, calls);
  if (prepared.skip) return count(*prepared.skip);
  stats::DosageSummary& summary = prepared.summary;

  stats::VariantTester& tester = start_row(variant, prepared);
  if (counts_minor_allele_ && allele_frequency(summary) > 0.5) {
    for (float& dosage : calls.dosages) dosage = 2 - dosage;
    summary.sum = 2.0 * summary.n_called - summary.sum;
  }
  tester.add(calls.dosages, summary);
}

bool BlockScanner::take_packed(const io::Variant& variant, const io::HardCalls& calls) {
  if (!packed_) return false;
  const stats::DosageSummary summary = packed_->assign(calls.codes, calls.dosage_of_code);
  const FilteredVariant prepared = scan_.variants().prepare(source_, variant, {}, &summary);
  prepared.skip ? count(*prepared.skip) : start_row(variant, prepared).add(*packed_, summary);
  return true;
}

stats::VariantTester& BlockScanner::start_row(const io::Variant& variant, const FilteredVariant& prepared) {
  write_leading_cells(variant, prepared, leading_);
  pending_.push_back({tester_of(prepared.stratum), leading_.view().size(), variant.position, prepared.log_hwe_p});
  return *testers_[pending_.back().tester].tester;
}

std::size_t BlockScanner::tester_of(const Stratum* stratum) {
  const std::size_t own = std::ranges::find(testers_, stratum, &StratumTester::stratum) - testers_.begin();
  if (own < testers_.size()) return own;
  const std::shared_ptr<const stats::TestSuite> tests = stratum->tests();
  testers_.push_back({stratum, tests, std::make_unique<stats::VariantTester>(*tests), {}});
  return own;
}

void BlockScanner::write_rows(io::ShardBlock& block) {
  for (StratumTester& own : testers_) own.values = own.tester->finish();
  rows_.clear();
  io::Piece row{.n_rows = 1};
  std::size_t leading_start = 0;
  for (const Pending& variant : pending_) {
    StratumTester& own = testers_[variant.tester];
    const double* values = own.values.data();
    own.values = own.values.subspan(own.tests->n_slots());
    const std::string_view leading = leading_.view().substr(leading_start, variant.leading_end - leading_start - 1);
    leading_start = variant.leading_end;
    if (std::isnan(values[stats::TestSuite::kLogP])) {
      count(Skip::collinear);
      continue;
    }
    const std::size_t start = rows_.view().size();
    rows_.written(leading);
    write_test_cells(*own.tests, values, rows_);
    rows_.probability(variant.log_hwe_p).end_row();
    if (const std::string_view chromosome = leading.substr(0, leading.find('\t')); chromosome != row.chromosome)
      row.chromosome = chromosome;
    row.first = row.last = variant.position;
    row.text_bytes = rows_.view().size() - start;
    row.n_nominal = values[stats::TestSuite::kLogP] < std::log(0.05) ? 1 : 0;
    if (scan_.model().kinship().record().unchecked)
      row.windows = {{variant.position / io::kTallyWindow, {1, row.n_nominal}}};
    io::add_piece(block.pieces, row);
    ++block.variants.tested;
  }
}

}  // namespace composcan::engine
