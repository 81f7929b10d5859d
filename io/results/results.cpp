#include "io/results/results.h"

#include <algorithm>
#include <cmath>

#include "io/chromosome.h"
#include "io/text.h"
#include "support/error.h"
#include "support/progress.h"

namespace composcan::io {

std::optional<std::size_t> Results::find_column(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &ResultColumn::name);
  return found == columns_.end() ? std::nullopt : std::optional<std::size_t>(found - columns_.begin());
}

std::size_t Results::p_column(const std::string& wanted) const {
  const std::vector<std::size_t> chosen = p_columns({wanted});
  if (chosen.size() > 1) {
    throw Error("{}: several columns start with {}. Name one in full, such as {}.", name_, in_quotes(wanted),
                in_quotes(columns_[chosen[0]].name));
  }
  return chosen[0];
}

std::vector<std::size_t> Results::p_columns(const std::vector<std::string>& wanted) const {
  std::vector<std::string> all;
  for (const ResultColumn& column : columns_) {
    if (column.kind == ColumnKind::p_value) all.push_back(column.name);
  }
  std::vector<std::size_t> chosen;
  for (const std::string& name : wanted.empty() ? all : wanted) {
    const bool exact = std::ranges::count(all, name) > 0;
    const std::size_t before = chosen.size();
    for (const std::string& candidate : all) {
      if (exact ? candidate == name : candidate.starts_with(name + '.')) chosen.push_back(*find_column(candidate));
    }
    if (chosen.size() == before) {
      throw Error("{}: there is no column of p-values named {}. Choose among {}.", name_, in_quotes(name),
                  listed(all, 100));
    }
  }
  return chosen;
}

std::optional<std::size_t> Results::column_of(ColumnKind kind, std::string_view trait) const {
  for (std::size_t c = 0; c < columns_.size() && !trait.empty(); ++c) {
    if (columns_[c].kind == kind && columns_[c].trait == trait) return c;
  }
  return std::nullopt;
}

void Results::read(const BlockTask& task) {
  run_pipeline([&] {
    const auto block = std::make_shared<std::function<std::string()>>();
    return PipelineWorker{[this, block] { return static_cast<bool>(*block = next_block()); },
                          [&task, block] { return task((*block)()); }};
  });
}

void Results::collect(const std::vector<RowCollector>& collectors) {
  Progress progress("reading " + name_);
  read([&](const std::string& lines) -> InOrder {
    std::vector<RowPart> parts;
    for (const RowCollector& collector : collectors) parts.push_back(collector());
    std::uint64_t n_rows = 0;
    for_each_row(lines, [&](const Row& row) {
      for (const RowPart& part : parts) part.add(row);
      ++n_rows;
    });
    progress.advance(n_rows, std::nan(""));
    return [parts = std::move(parts)] {
      for (const RowPart& part : parts) part.finish();
    };
  });
}

void Results::pick(const std::function<bool(std::string_view, std::uint32_t)>& wanted,
                   const std::function<void(const Row&)>& use) {
  read([&](const std::string& lines) -> InOrder {
    std::vector<Row> picked;
    Row row;
    for (std::string_view rest = lines; !rest.empty();) {
      const std::string_view line = take_field(rest, '\n');
      if (const RowStart start(line); !wanted(start.chromosome, start.position.value_or(0))) continue;
      parse(line, row);
      picked.push_back(row.kept());
    }
    return [&use, picked = std::move(picked)] { std::ranges::for_each(picked, use); };
  });
}

void Results::for_each_row(std::string_view lines, const std::function<void(const Row&)>& use) const {
  for (Row row; !lines.empty(); use(row)) parse(take_field(lines, '\n'), row);
}

void Results::fail_on_row(std::string_view line) const {
  throw Error("{}: the row {} is damaged or out of order. Write the file again with composcan merge.", name_,
              in_quotes(line));
}

void check_expected(const ResultsSource& source, const std::vector<std::string>& found, Log& log) {
  const std::string name = source.path.string();
  if (found.empty()) throw Error("{}: it holds no tested variant. Check the jobs' logs for the reasons.", name);
  log.note("{}: chromosomes {}", name, abbreviate_chromosomes(found));
  std::vector<std::string> absent;
  std::ranges::set_difference(source.karyotype.expand(source.expect), found, std::back_inserter(absent),
                              chromosome_before);
  if (absent.empty()) return;
  const std::string list = abbreviate_chromosomes(absent);
  if (!source.partial) {
    throw Error("{}: no results for the expected chromosomes {}. Run the jobs with --chr {}, or pass --partial.", name,
                list, list);
  }
  log.note("partial results: chromosomes {} are absent", list);
}

}  // namespace composcan::io
