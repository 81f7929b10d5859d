#include "engine/variants/variant_ids.h"

#include <algorithm>

#include <fmt/core.h>

#include "io/text.h"

namespace composcan::engine {
namespace {

std::string_view take_until(std::string_view& rest, std::string_view marks) {
  const std::size_t end = std::ranges::find_first_of(rest, marks) - rest.begin();
  const std::string_view field = rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return field;
}

bool is_allele(std::string_view text) {
  if (text.size() == 1) return std::string_view("ACGTNIDRacgtnidr-*").find(text[0]) != std::string_view::npos;
  return text.starts_with('<') || (!text.empty() && text.find_first_not_of("ACGTNacgtn,") == std::string_view::npos);
}

}  // namespace

std::string variant_id(const io::Variant& variant) {
  if (!variant.id.empty()) return std::string(variant.id);
  return fmt::format("{}_{}_{}_{}", variant.chromosome, variant.position, variant.other_allele, variant.effect_allele);
}

std::string_view take_id(std::string_view& list) {
  while (!list.empty()) {
    const std::string_view id = take_until(list, ";,");
    // The T of 7:12345:A:G,T is no ID.
    for (std::string_view rest = list; is_allele(take_until(rest, ";,"));) list = rest;
    if (!id.empty() && id != ".") return id.front() == ' ' ? io::trimmed(id) : id;
  }
  return {};
}

std::optional<SpelledVariant> spelled_by(std::string_view id) {
  const auto has = [id](char c) { return id.find(c) != std::string_view::npos; };
  if (!has(':') && !has('_') && !has('-')) return std::nullopt;
  const std::string_view marks = has(':') || has('_') ? ":_/" : "-";
  // A chromosome's name may hold underscores and numbers, so without a colon the position is the last number.
  std::optional<SpelledVariant> spelled;
  std::string_view rest = id;
  take_until(rest, has(':') ? ":" : marks);
  std::string_view alleles;
  while (!rest.empty()) {
    const std::string_view chromosome = id.substr(0, id.size() - rest.size() - 1);
    if (const auto position = io::parse_exactly<std::uint32_t>(take_until(rest, marks))) {
      spelled = {chromosome, *position};
      alleles = rest;
    }
    if (has(':')) break;
  }
  const std::string_view other = take_until(alleles, marks);
  if (const std::string_view effect = take_until(alleles, marks); is_allele(other) && is_allele(effect)) {
    spelled->other_allele = other;
    spelled->effect_allele = effect;
  }
  return spelled;
}

}  // namespace composcan::engine
