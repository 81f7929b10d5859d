#include "engine/variants/variant_list.h"

#include <algorithm>

#include "io/compression.h"
#include "io/line_reader.h"

namespace composcan::engine {
namespace {

std::vector<std::string> words_of(const std::filesystem::path& path) {
  std::vector<std::string> all;
  if (path.empty()) return all;
  io::LineReader lines(path);
  for (std::vector<std::string_view> words; lines.next_words(words);) {
    for (const std::string_view word : words) {
      const bool quoted = word.size() > 1 && word.starts_with('"') && word.ends_with('"');
      all.emplace_back(quoted ? word.substr(1, word.size() - 2) : word);
    }
  }
  return all;
}

std::uint32_t padding_before(std::uint32_t position) { return position - std::min(position, kLongestPadding); }

}  // namespace

VariantList::VariantList(const std::filesystem::path& path, const io::Karyotype& karyotype)
    : VariantList(words_of(path), karyotype) {}

VariantList::VariantList(const std::vector<std::string>& names, const io::Karyotype& karyotype)
    : karyotype_(karyotype), ids_(names.begin(), names.end()) {
  for (const std::string& name : ids_) checksum_ += io::crc32(name);
  for (const std::string& name : names) {
    for (std::string_view list = name, id; !(id = take_id(list)).empty();) {
      if (id.size() < name.size()) ids_.emplace(id);
      if (const std::optional<SpelledVariant> spelled = spelled_by(id)) {
        places_.push_back({std::string(karyotype.standard(spelled->chromosome)),
                           {spelled->position, {spelled->other_allele, spelled->effect_allele}}});
      }
    }
  }
  std::ranges::sort(places_, {}, [](const Place& place) { return place.key.position; });
}

Fit VariantList::fit(const io::Variant& variant, const Conventions& conventions) const {
  if (ids_.empty()) return Fit::none;
  if (ids_.contains(variant_id(variant))) return Fit::exact;
  for (std::string_view list = variant.id, id; !(id = take_id(list)).empty();) {
    if (id.size() < variant.id.size() && ids_.contains(std::string(id))) return Fit::exact;
  }
  return places_.empty() ? Fit::none : fit_by_place(variant, conventions);
}

Fit VariantList::fit_by_place(const io::Variant& variant, const Conventions& conventions) const {
  const std::string_view chromosome = karyotype_.standard(variant.chromosome);
  VariantKey key{variant.position, {variant.other_allele, variant.effect_allele}};
  if (const std::optional<SpelledVariant> own = spelled_by(variant.id);
      own && karyotype_.standard(own->chromosome) == chromosome) {
    // After a liftover, IDs such as 7:12345 keep the old positions, and a name of that form is then just an ID.
    if (own->position != variant.position) return Fit::none;
    // PLINK swaps alleles, but leaves the reference allele first in the ID.
    if (own->other_allele == variant.effect_allele && own->effect_allele == variant.other_allele)
      key.alleles = {own->other_allele, own->effect_allele};
  }
  Fit best = Fit::none;
  auto place = std::ranges::lower_bound(places_, padding_before(key.position), {},
                                        [](const Place& p) { return p.key.position; });
  for (; place != places_.end() && place->key.position <= key.position + key.alleles.reach(); ++place) {
    if (place->chromosome == chromosome) best = std::min(best, conventions.match(key, place->key).unsigned_fit());
  }
  return best;
}

VariantName::VariantName(const std::string& typed, const io::Karyotype& karyotype)
    : VariantList(std::vector{typed}, karyotype), text_(typed) {
  if (const std::optional<SpelledVariant> spelled = spelled_by(typed)) {
    region_ = {std::string(karyotype.standard(spelled->chromosome)), padding_before(spelled->position),
               spelled->position + kLongestPadding};
  }
}

}  // namespace composcan::engine
