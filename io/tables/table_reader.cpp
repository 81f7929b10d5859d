#include "io/tables/table_reader.h"

#include <algorithm>
#include <map>

#include "io/tables/name_words.h"
#include "support/error.h"

namespace composcan::io {
namespace {

using Record = std::vector<std::string>;

struct Body {
  std::size_t fields = 0;  // the commonest number in a record
  std::size_t width = 0;   // the most of those that are used
};

Body body_of(const std::vector<Record>& records) {
  std::map<std::size_t, std::size_t> counts;
  Body body;
  for (const Record& record : records) {
    if (++counts[record.size()] >= counts[body.fields]) body.fields = record.size();
  }
  for (const Record& record : records) {
    if (record.size() == body.fields) body.width = std::max(body.width, width_of(record));
  }
  return body;
}

// A word above a column of numbers.
bool heads(const Record& record, const Record& below) {
  for (std::size_t i = 1; i <= std::min(record.size(), below.size()); ++i) {
    const std::string& cell = record[record.size() - i];
    if (!is_missing(cell) && !looks_numeric(cell) && looks_numeric(below[below.size() - i])) return true;
  }
  return false;
}

bool is_title(const std::vector<Record>& records, std::size_t i, const Body& body) {
  const Record& record = records[i];
  // cBioPortal has display names, descriptions, types and priorities above the header.
  if (records.size() > 4 && records[2][0] == "#STRING") return record[0].starts_with('#');
  const auto filled =
      static_cast<std::size_t>(std::ranges::count_if(record, [](const auto& cell) { return !cell.empty(); }));
  if (width_of(record) + 1 < body.width || width_of(record) > body.fields + 1) return true;
  if (filled == 1 && body.width > 2 && width_of(record) == 1) return true;
  // With about the right number of words, it is still a title if the line below is the header.
  if (i + 2 < records.size() && !records[i + 1].empty() && names_sample_ids(records[i + 1][0]) && !record[0].empty() &&
      !names_sample_ids(record[0]) && !std::ranges::any_of(records[i + 1], looks_numeric))
    return true;
  const auto numbers = [&](std::size_t row) { return std::ranges::count_if(records[row], looks_numeric); };
  return i + 2 < records.size() && records[i + 1].size() + 1 >= body.fields && numbers(i + 1) == 0 &&
         heads(records[i + 1], records[i + 2]) && (filled < body.width || numbers(i + 2) > 1);
}

}  // namespace

TableReader::TableReader(ByteStream bytes) : records_(std::move(bytes)) {
  const std::vector<Record>& preview = records_.preview();
  const Body body = body_of(preview);
  Fields fields;
  for (std::size_t i = 0; records_.next(fields) && i + 1 < preview.size() && is_title(preview, i, body);) ++i;
  header_as_written_.assign(fields.begin(), fields.end());
  header_ = header_as_written_;
  if (width_of(fields) + 1 == body.width && fields.size() < body.fields) header_.insert(header_.begin(), "");
  header_.resize(std::max(body.width, width_of(header_)));
  if (!header_.empty() && header_[0].starts_with('#')) header_[0].erase(0, 1);
}

void TableReader::read(const std::function<InOrder(const RecordBlock&)>& use) {
  run_pipeline([&] {
    const auto block = std::make_shared<RecordBlock>();
    return PipelineWorker{[this, block] { return fetch(*block); }, [&use, block] { return use(*block); }};
  });
}

bool TableReader::fetch(RecordBlock& block) {
  constexpr std::size_t kBlockBytes = std::size_t{1} << 19;
  block.text.clear();
  block.records.clear();
  for (std::string_view record; block.text.size() < kBlockBytes && records_.next_text(record);) {
    block.records.push_back({block.text.size(), record.size(), records_.line_number()});
    block.text += record;
  }
  return !block.records.empty();
}

void TableReader::for_each_row(const RecordBlock& block,
                               const std::function<void(const Fields&, std::size_t line)>& use) const {
  Fields row;
  for (const RecordBlock::Record& record : block.records) {
    if (!row.split(std::string_view(block.text).substr(record.start, record.length), records_.separator()))
      records_.fail_on_open_quote(record.line);
    if (std::ranges::equal(row, header_as_written_)) continue;  // files that were joined with cat
    if (row.size() < header_.size() || width_of(row) > header_.size()) {
      throw Error(
          "{}, line {}: {} fields, but the table has {} columns. Write NA for a missing value, quote any text "
          "that holds the separator, and remove notes below the table.",
          name(), record.line, row.size(), header_.size());
    }
    row.resize(header_.size());
    if (width_of(row) > 0) use(row, record.line);
  }
}

}  // namespace composcan::io
