#include "io/genome_build.h"

#include <array>

#include "io/text.h"

namespace composcan::io {

std::string_view build_named_in(std::string_view text) {
  // GENCODE's files for GRCh37 name GRCh38 too, from which they were mapped, and so do those for T2T-CHM13.
  constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {{"chm13", "T2T-CHM13"},
                                                                          {"ncbi36 hg18", "NCBI36"},
                                                                          {"grch37 hg19 nc_000001.10", "GRCh37"},
                                                                          {"grch38 hg38 nc_000001.11", "GRCh38"},
                                                                          {"nc_060925", "T2T-CHM13"},
                                                                          {"ncbim37 mm9", "NCBIM37"},
                                                                          {"grcm38 mm10", "GRCm38"},
                                                                          {"grcm39 mm39", "GRCm39"}};
  const std::string lower = lower_case(text);
  for (auto [spellings, build] : kSpellings) {
    while (!spellings.empty()) {
      if (lower.find(take_field(spellings, ' ')) != std::string::npos) return build;
    }
  }
  return {};
}

std::string_view build_shown_by(const LastPositions& last_positions) {
  // Of chromosomes 1 to 22 and X.
  constexpr std::array<std::uint32_t, 23> kLengths37{249250621, 243199373, 198022430, 191154276, 180915260, 171115067,
                                                     159138663, 146364022, 141213431, 135534747, 135006516, 133851895,
                                                     115169878, 107349540, 102531392, 90354753,  81195210,  78077248,
                                                     59128983,  63025520,  48129895,  51304566,  155270560};
  constexpr std::array<std::uint32_t, 23> kLengths38{248956422, 242193529, 198295559, 190214555, 181538259, 170805979,
                                                     159345973, 145138636, 138394717, 133797422, 135086622, 133275309,
                                                     114364328, 107043718, 101991189, 90338345,  83257441,  80373285,
                                                     58617616,  64444167,  46709983,  50818468,  156040895};
  bool fits_37 = true;
  bool fits_38 = true;
  for (const auto& [chromosome, last] : last_positions) {
    const std::size_t place = parse_exactly<std::size_t>(chromosome).value_or(0) - 1;
    if (place >= kLengths37.size()) continue;
    fits_37 = fits_37 && last <= kLengths37[place];
    fits_38 = fits_38 && last <= kLengths38[place];
  }
  return fits_37 == fits_38 ? "" : fits_37 ? "GRCh37" : "GRCh38";
}

}  // namespace composcan::io
