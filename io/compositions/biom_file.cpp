#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "io/compositions/formats.h"
#include "io/limits.h"
#include "io/text.h"
#include "support/error.h"
#include "support/resources.h"

namespace composcan::io {
namespace {

using nlohmann::json;

constexpr std::string_view kHdf5Signature = "\x89HDF\r\n\x1a\n";
constexpr const char* kAdvice = "Check it with biom validate-table, or copy it again.";

std::string lineage_of(const json& row) {
  const auto metadata = row.find("metadata");
  if (metadata == row.end() || !metadata->contains("taxonomy")) return "";
  std::string lineage;
  for (const json& clade : metadata->at("taxonomy"))
    lineage += (clade.is_string() ? clade.get<std::string>() : "") + ';';
  return lineage;
}

std::string id_of(const json& entry) {
  const json& id = entry.at("id");
  return id.is_number() ? id.dump() : id.get<std::string>();
}

BiomContents parse_json_biom(const std::string& text, const std::string& file) try {
  constexpr double kBytesInMemoryPerByte = 12;
  require_memory(kBytesInMemoryPerByte * static_cast<double>(text.size()), file);
  const json table = json::parse(text);
  BiomContents contents;
  for (const json& row : table.at("rows")) contents.taxa.push_back(id_of(row));
  for (const json& row : table.at("rows")) contents.taxonomy.push_back(lineage_of(row));
  for (const json& column : table.at("columns")) contents.samples.push_back(id_of(column));
  const auto add = [&](std::int64_t taxon, std::int64_t sample, double value) {
    contents.taxon_of.push_back(taxon);
    contents.sample_of.push_back(sample);
    contents.values.push_back(value);
  };
  const auto index = [](double value) { return value >= 0 && value < 1e15 ? static_cast<std::int64_t>(value) : -1; };
  const json& data = table.at("data");
  if (table.at("matrix_type") == "sparse") {
    for (const json& entry : data) add(index(entry.at(0)), index(entry.at(1)), entry.at(2));
    return contents;
  }
  for (std::int64_t taxon = 0; taxon < std::ssize(contents.taxa); ++taxon) {
    for (std::int64_t sample = 0; sample < std::ssize(contents.samples); ++sample)
      add(taxon, sample, data.at(taxon).at(sample));
  }
  return contents;
} catch (const json::parse_error& error) {
  throw Error("{}, byte {}: this is no whole JSON text in UTF-8. {}", file, error.byte, kAdvice);
} catch (const json::exception&) {
  throw Error("{}: this JSON lacks the rows, columns, matrix_type or data of a BIOM table. {}", file, kAdvice);
}

}  // namespace

bool is_biom(std::string_view start) {
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  return start.starts_with(kHdf5Signature) ||
         (first != std::string_view::npos && start[first] == '{' &&
          start.substr(std::min(start.find_first_not_of(" \t\r\n", first + 1), start.size())).starts_with('"'));
}

CompositionFile read_biom(ByteStream bytes) {
  const std::string& file = bytes.name();
  std::string whole = bytes.read_all(kLargestBiom);
  BiomContents biom = whole.starts_with(kHdf5Signature) ? parse_hdf5_biom(whole, file) : parse_json_biom(whole, file);
  if (biom.taxa.empty() || biom.samples.empty() ||
      std::ranges::count(biom.taxa, "") + std::ranges::count(biom.samples, "") > 0)
    throw Error("{}: it lacks the names of its samples or taxa. {}", file, kAdvice);

  CompositionFile composition{.file = file, .cell_types = std::move(biom.taxa)};
  for (std::string& sample : biom.samples) composition.ids.push_back({"", std::move(sample)});
  if (std::ranges::count(biom.taxonomy, "") < std::ssize(biom.taxonomy))
    composition.taxonomy = std::move(biom.taxonomy);
  composition.allocate();
  for (std::size_t i = 0; i < biom.values.size(); ++i) {
    const auto taxon = static_cast<std::size_t>(biom.taxon_of[i]);
    const auto sample = static_cast<std::size_t>(biom.sample_of[i]);
    if (taxon >= composition.cell_types.size() || sample >= composition.ids.size())
      throw Error("{}, value {}: it lies outside the table. {}", file, i + 1, kAdvice);
    if (!(biom.values[i] >= 0 && std::isfinite(biom.values[i]))) {
      throw Error("{}, sample {}, taxon {}: {} is no count or share. Give the table before any log transformation.",
                  file, in_quotes(composition.ids[sample].individual), in_quotes(composition.cell_types[taxon]),
                  biom.values[i]);
    }
    composition.of_type(taxon)[sample] += biom.values[i];
  }
  return composition;
}

}  // namespace composcan::io
