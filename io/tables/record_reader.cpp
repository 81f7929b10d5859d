#include "io/tables/record_reader.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "io/limits.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::size_t kPreviewLines = 200;
constexpr std::size_t kPreviewBytes = std::size_t{1} << 20;
constexpr std::size_t kFewestPreviewLines = 8;

bool is_blank_or_comment(std::string_view line) {
  return line.find_first_not_of(" \t,;\"\x1a") == std::string_view::npos || line == "#" || line.starts_with("# ") ||
         line.starts_with("##") || line.starts_with("#q2:");
}

struct Fit {
  std::size_t fields = 0;  // the commonest number
  std::size_t lines = 0;   // that have it
};

Fit fit_of(const std::vector<std::string_view>& lines, char separator) {
  std::map<std::size_t, std::size_t> lines_with;
  Fields fields;
  for (const std::string_view line : lines) {
    if (fields.split(line, separator)) ++lines_with[fields.size()];
  }
  Fit best;
  for (const auto& [count, n_lines] : lines_with) {
    if (n_lines >= best.lines) best = {count, n_lines};
  }
  return best;
}

bool commas_are_decimal(std::string_view line) {
  const auto digit = [line](std::size_t i) {
    return i < line.size() && std::isdigit(static_cast<unsigned char>(line[i])) != 0;
  };
  for (std::size_t at = line.find(','); at != std::string_view::npos; at = line.find(',', at + 1)) {
    if (!digit(at - 1) || !digit(at + 1)) return false;
  }
  return true;
}

// Hand-aligned and PLINK files mix runs of tabs and spaces: blanks then fit more lines than single tabs do.
char choose_separator(const std::vector<std::string_view>& lines) {
  const Fit blanks = fit_of(lines, ' ');
  const Fit tabs = fit_of(lines, '\t');
  if (lines[0].starts_with("FID IID") || lines[0].starts_with("#FID IID")) return ' ';
  if (tabs.fields > 1) return blanks.lines == lines.size() && tabs.lines < lines.size() ? ' ' : '\t';
  if (fit_of(lines, ';').fields > 1 && fit_of(lines, ';').lines >= fit_of(lines, ',').lines / 2) return ';';
  const bool decimal_commas = blanks.fields > 1 && std::ranges::all_of(lines, commas_are_decimal);
  if (fit_of(lines, ',').fields > 1 && !decimal_commas) return ',';
  return blanks.fields <= 1 && fit_of(lines, '|').fields > 1 ? '|' : ' ';
}

}  // namespace

bool Fields::split(std::string_view record, char separator) {
  if (record.find('"') != std::string_view::npos) return split_quoted(record, separator);
  if (separator == ' ') {
    split_words(record, *this);
    return true;
  }
  io::split(record, separator, *this);
  for (std::string_view& field : *this) {
    const auto may_be_blank = [](char c) { return static_cast<signed char>(c) <= ' '; };
    if (!field.empty() && (may_be_blank(field.front()) || may_be_blank(field.back()))) field = trimmed(field);
  }
  return true;
}

// RFC 4180, and R's \" for a quote inside quotes. A quote counts only at the start of a field.
bool Fields::split_quoted(std::string_view record, char separator) {
  clear();
  unquoted_.clear();
  unquoted_.reserve(record.size());
  const auto separates = [separator](char c) { return c == separator || (separator == ' ' && c == '\t'); };
  for (std::size_t at = 0; at <= record.size(); ++at) {
    while (at < record.size() && (record[at] == ' ' || (separator == ' ' && record[at] == '\t'))) ++at;
    if (at == record.size() && separator == ' ') break;
    // Most fields hold no quote or backslash of their own, and need no copy.
    const bool quoted = record.substr(at).starts_with('"');
    std::size_t end = at + (quoted ? 1 : 0);
    while (end < record.size() && (quoted ? record[end] != '"' && record[end] != '\\' : !separates(record[end]))) ++end;
    if (!quoted || (record.substr(end).starts_with('"') && (end + 1 == record.size() || separates(record[end + 1])))) {
      push_back(trimmed(quoted ? record.substr(at + 1, end - at - 1) : record.substr(at, end - at)));
      at = end + (quoted ? 1 : 0);
      continue;
    }
    const std::size_t start = unquoted_.size();
    for (++at;; ++at) {
      if (at == record.size()) return false;
      const std::string_view rest = record.substr(at);
      const bool escaped =
          rest.starts_with("\"\"") || (rest.starts_with("\\\"") && rest.size() > 2 && !separates(rest[2]));
      if (escaped) ++at;
      if (!escaped && rest.front() == '"') break;
      unquoted_ += record[at];
    }
    ++at;
    for (; at < record.size() && !separates(record[at]); ++at) unquoted_ += record[at];
    push_back(trimmed(std::string_view(unquoted_).substr(start)));
  }
  return true;
}

RecordReader::RecordReader(ByteStream stream) : lines_(std::move(stream)) {
  std::deque<Line> first_lines;
  std::vector<std::string_view> texts;
  std::string_view line;
  for (std::size_t bytes = 0;
       texts.size() < (bytes < kPreviewBytes ? kPreviewLines : kFewestPreviewLines) && next_line(line);
       bytes += line.size()) {
    if (line.size() > kMostColumns && static_cast<std::size_t>(std::ranges::count_if(line, [](char c) {
                                        return c == '\t' || c == ',' || c == ';' || c == ' ' || c == '|';
                                      })) > kMostColumns) {
      throw Error("{}, line {}: more than the limit of {} columns. Check that this is the right file.", name(),
                  line_number_, kMostColumns);
    }
    texts.push_back(first_lines.emplace_back(Line{line_number_, std::string(line)}).text);
  }
  if (texts.empty()) throw Error("{}: the file is empty. Check that this is the right file.", name());
  separator_ = choose_separator(texts);
  numbers_ = NumberFormat(separator_);
  for (const std::string_view text : texts) {
    if (!trial_.split(text, separator_)) trial_.emplace_back("\"");  // the field that goes on in the next line
    preview_.emplace_back(trial_.begin(), trial_.end());
    for (const std::string_view cell : trial_) numbers_.learn(cell);
  }
  read_ahead_ = std::move(first_lines);
}

std::vector<std::string> RecordReader::declared_types() const {
  Fields fields;
  fields.split(types_line_, separator_);
  return {fields.begin(), fields.end()};
}

bool RecordReader::next_line(std::string_view& line) {
  if (!read_ahead_.empty()) {
    line_number_ = read_ahead_.front().number;
    line = current_ = std::move(read_ahead_.front().text);
    read_ahead_.pop_front();
    return true;
  }
  do {
    if (!lines_.next(line)) return false;
    // KrakenTools lists its input files above the header.
    if (lines_.line_number() == 1 && lower_case(line).starts_with("#number of samples:")) {
      while (lower_case(line).find("tot_all") == std::string_view::npos) {
        if (!lines_.next(line)) return false;
      }
    }
    if (line.starts_with("#q2:types")) types_line_ = line;
  } while (is_blank_or_comment(line));
  line_number_ = lines_.line_number();
  return true;
}

bool RecordReader::next_text(std::string_view& record) {
  constexpr int kMostJoinedLines = 100;
  if (!next_line(record)) return false;
  const bool quotes_pair_up = record.find('"') == std::string_view::npos ||
                              (std::ranges::count(record, '"') % 2 == 0 && record.find('\\') == std::string_view::npos);
  if (quotes_pair_up || trial_.split(record, separator_)) return true;
  const std::size_t first_line = line_number_;
  joined_ = record;
  for (int joined = 0; joined < kMostJoinedLines && next_line(record); ++joined) {
    joined_.append(" ").append(record);
    record = joined_;
    if (trial_.split(record, separator_)) return true;
  }
  fail_on_open_quote(first_line);
}

bool RecordReader::next(Fields& fields) {
  std::string_view record;
  if (!next_text(record)) return false;
  if (!fields.split(record, separator_)) fail_on_open_quote(line_number_);
  return true;
}

void RecordReader::fail_on_open_quote(std::size_t line) const {
  throw Error("{}, line {}: a quote opens here and never closes. Close or remove it.", name(), line);
}

std::vector<std::vector<std::string>> read_records(const std::filesystem::path& path) {
  std::vector<std::vector<std::string>> records;
  RecordReader reader(path);
  for (Fields fields; reader.next(fields);) {
    fields.resize(width_of(fields));
    if (!fields.empty()) records.emplace_back(fields.begin(), fields.end());
  }
  return records;
}

}  // namespace composcan::io
