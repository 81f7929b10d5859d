#include "engine/variants/variant_list.h"

#include <fmt/core.h>

#include "io/compression.h"
#include "io/line_reader.h"
#include "io/text.h"

namespace composcan::engine {

std::string variant_id(const io::Variant& variant) {
  if (!variant.id.empty()) return std::string(variant.id);
  return fmt::format("{}_{}_{}_{}", variant.chromosome, variant.position, variant.other_allele, variant.effect_allele);
}

VariantList::VariantList(const std::filesystem::path& path) {
  if (path.empty()) return;
  io::LineReader lines(path);
  std::vector<std::string_view> words;
  for (std::string_view line; lines.next(line);) {
    io::split_words(line, words);
    for (const std::string_view word : words) {
      ids_.emplace(word.size() > 1 && word.starts_with('"') && word.ends_with('"') ? word.substr(1, word.size() - 2)
                                                                                   : word);
    }
  }
}

// A VCF record may have several IDs, separated by semicolons.
bool VariantList::contains(const io::Variant& variant) const {
  if (ids_.empty()) return false;
  if (ids_.contains(variant_id(variant))) return true;
  if (variant.id.find(';') == std::string_view::npos) return false;
  for (std::string_view rest = variant.id; !rest.empty();) {
    if (ids_.contains(std::string(io::take_field(rest, ';')))) return true;
  }
  return false;
}

void VariantList::add_to(io::Digest& digest) const {
  std::uint64_t in_any_order = 0;
  for (const std::string& id : ids_) in_any_order += io::crc32(id);
  digest.add(std::to_string(in_any_order));
}

}  // namespace composcan::engine
