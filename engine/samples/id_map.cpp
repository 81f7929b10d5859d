#include "engine/samples/id_map.h"

#include <regex>

#include "io/tables/record_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::engine {
namespace {

std::function<std::string(const std::string&)> shortener(const std::string& pattern) try {
  if (pattern.empty()) return [](const std::string& name) { return io::composed(name); };
  return [expression = std::regex(io::composed(pattern))](const std::string& whole) {
    constexpr std::size_t kLongestName = 1000;  // std::regex recurses for each character
    std::string name = io::composed(whole);
    std::smatch match;
    if (name.size() > kLongestName || !std::regex_search(name, match, expression)) return name;
    const std::ssub_match& part = match[match.size() > 1 ? 1 : 0];
    return part.length() > 0 ? part.str() : name;
  };
} catch (const std::regex_error&) {
  throw Error("--id-pattern {} is no regular expression. For TCGA barcodes, write 'TCGA-..-....'.",
              io::in_quotes(pattern));
}

}  // namespace

IdMap::IdMap(const IdOptions& options) : shorten_(shortener(options.pattern)) {
  if (options.map.empty()) return;
  for (const auto& record : io::read_records(options.map)) {
    if (record.size() != 2) {
      throw Error("{}: the line for {} has {} fields. Give two: the tissue sample's name and the genotype's.",
                  options.map.string(), io::in_quotes(record[0]), record.size());
    }
    if (donors_.emplace(io::composed(record[0]), record[1]).first->second != record[1]) {
      throw Error("{}: {} has two different genotype names. Keep the right one.", options.map.string(),
                  io::in_quotes(record[0]));
    }
  }
}

std::vector<io::SampleId> IdMap::shortened(std::vector<io::SampleId> ids) const {
  for (io::SampleId& id : ids) id = {shorten_(id.family), shorten_(id.individual)};
  return ids;
}

std::vector<io::SampleId> IdMap::translated(std::vector<io::SampleId> ids) const {
  if (donors_.empty()) return shortened(std::move(ids));
  for (io::SampleId& id : ids) {
    auto donor = donors_.find(io::composed(id.individual));
    if (donor == donors_.end()) donor = donors_.find(shorten_(id.individual));
    if (donor != donors_.end()) id = {"", donor->second};
  }
  return shortened(std::move(ids));
}

}  // namespace composcan::engine
