#include "io/kinship_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "io/bytes.h"
#include "io/input_file.h"
#include "io/line_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string_view>;

constexpr std::array kCompressions{"", ".gz", ".zst"};

// FID and IID, or IID alone. plink2 writes a header that starts with #.
std::vector<SampleId> read_ids(const fs::path& path) {
  LineReader lines(path);
  std::vector<SampleId> ids;
  bool has_family = true;
  for (Words words; lines.next_words(words);) {
    if (lines.line_number() == 1 && words[0].starts_with('#')) {
      has_family = words[0] == "#FID";
      continue;
    }
    ids.push_back(has_family && words.size() > 1 ? plink_sample_id(words[0], words[1]) : plink_sample_id("", words[0]));
  }
  return ids;
}

double number_in(const LineReader& lines, std::string_view word) {
  const auto value = parse_exactly<double>(word);
  if (value && std::abs(*value) < 1e6) return *value;
  throw Error("{}, line {}: {} is no relatedness. Leave out samples without genotypes, and write the file again.",
              lines.name(), lines.line_number(), in_quotes(word));
}

// plink2 names its columns #FID1 IID1 FID2 IID2 ... KINSHIP, and KING and older versions ID1 and ID2. KING's .kin
// has one FID for both.
void read_pairs(const fs::path& path, const std::function<void(const SampleId&, const SampleId&, double)>& use) {
  LineReader lines(path);
  Words words;
  std::vector<std::string> names;
  if (lines.next_words(words)) std::ranges::transform(words, std::back_inserter(names), loose_name);
  const auto column = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(names, name) - names.begin();
  };
  const std::array ids{std::min(column("iid1"), column("id1")), std::min(column("iid2"), column("id2"))};
  const std::array families{std::min(column("fid1"), column("fid")), std::min(column("fid2"), column("fid"))};
  const std::size_t kinship = column("kinship");
  if (std::max({ids[0], ids[1], kinship}) == names.size())
    throw Error("{}, line 1: it lacks one of IID1, IID2 and KINSHIP. Write it with plink2's --make-king-table.",
                lines.name());
  while (lines.next_words(words)) {
    if (words.size() != names.size())
      throw Error("{}, line {}: {} fields, but the header has {}. Copy the file again.", lines.name(),
                  lines.line_number(), words.size(), names.size());
    const auto id = [&](std::size_t k) {
      return plink_sample_id(families[k] < names.size() ? words[families[k]] : "", words[ids[k]]);
    };
    use(id(0), id(1), number_in(lines, words[kinship]));
  }
}

// KING writes the pairs within families to a .kin, and the others to a .kin0. plink2's one table starts with #.
std::vector<fs::path> tables_of_pairs(const fs::path& path, const std::string& prefix, std::string_view ending) {
  std::vector<fs::path> tables{path};
  if (ByteStream(path).start().starts_with('#')) return tables;
  for (const char* compression : kCompressions) {
    const fs::path other = prefix + (ending == ".kin" ? ".kin0" : ".kin") + compression;
    if (tables.size() == 1 && fs::is_regular_file(other)) tables.push_back(other);
  }
  return tables;
}

}  // namespace

KinshipFile::KinshipFile(const fs::path& path) {
  struct Kind {
    std::string_view ending, ending_of_ids;
    Form form;
  };
  constexpr std::array<Kind, 7> kKinds{{{".grm.bin", ".grm.id", Form::binary},
                                        {".grm.sp", ".grm.id", Form::numbered_from_0},
                                        {".grm", ".grm.id", Form::numbered_from_1},
                                        {".rel.bin", ".rel.id", Form::binary},
                                        {".rel", ".rel.id", Form::rows},
                                        {".kin0", "", Form::pairs},
                                        {".kin", "", Form::pairs}}};
  for (const Kind& kind : kKinds) {
    for (const char* compression :
         std::span(kCompressions).first(kind.form == Form::binary ? 1 : kCompressions.size())) {
      const std::string ending = std::string(kind.ending) + compression;
      std::string prefix = path;
      if (fs::is_regular_file(path) && prefix.ends_with(ending)) {
        prefix.resize(prefix.size() - ending.size());
      } else if (fs::is_regular_file(path) || !fs::exists(prefix + ending)) {
        continue;
      }
      path_ = prefix + ending;
      form_ = kind.form;
      if (form_ != Form::pairs) {
        ids_ = read_ids(prefix + std::string(kind.ending_of_ids));
        return;
      }
      tables_ = tables_of_pairs(path_, prefix, kind.ending);
      std::set<SampleId> named;
      for (const fs::path& table : tables_)
        read_pairs(table, [&](const SampleId& a, const SampleId& b, double) { named.insert({a, b}); });
      ids_.assign(named.begin(), named.end());
      return;
    }
  }
  throw Error(
      "--kinship {}: this is not auto, always or none, nor a file that ends in .grm.bin, .grm.gz, .grm.sp, .rel, "
      ".rel.bin, .kin or .kin0. Write one with GCTA's --make-grm or plink2's --make-rel.",
      in_quotes(path.string()));
}

void KinshipFile::read(const Entry& use) const {
  if (form_ == Form::binary) return read_binary(use);
  if (form_ != Form::pairs) return read_text(use);
  const auto add = [&](const SampleId& a, const SampleId& b, double kinship) {
    // Below this, KING's estimate is noise or, where it is negative, a difference in ancestry.
    constexpr double kLeastRelatedness = 0.05;
    const auto place = [&](const SampleId& id) { return std::ranges::lower_bound(ids_, id) - ids_.begin(); };
    if (2 * kinship >= kLeastRelatedness) use(place(a), place(b), static_cast<float>(2 * kinship));
  };
  for (const fs::path& table : tables_) read_pairs(table, add);
}

// A lower triangle or a square, of floats or of doubles: the size tells which.
void KinshipFile::read_binary(const Entry& use) const {
  const InputFile file(path_);
  const std::uint64_t n = ids_.size();
  for (const auto& [width, square] : {std::pair(4U, false), {8U, false}, {4U, true}, {8U, true}}) {
    if (file.size() != width * (square ? n * n : n * (n + 1) / 2)) continue;
    for (std::uint64_t i = 0; i < n; ++i) {
      const std::string row = file.read(width * (square ? i * n : i * (i + 1) / 2), width * (i + 1));
      for (std::uint64_t j = 0; j <= i; ++j) {
        const double value = width == 4 ? load<float>(&row[4 * j]) : load<double>(&row[8 * j]);
        if (!(std::abs(value) < 1e6)) {
          throw Error(
              "{}: {} and {} have no relatedness. Leave out samples without genotypes, and write the file again.",
              file.name(), in_quotes(ids_[i].label()), in_quotes(ids_[j].label()));
        }
        use(i, j, static_cast<float>(value));
      }
    }
    return;
  }
  throw Error("{}: its {} bytes are no matrix of the {} samples that its .id file names. Copy both files again.",
              file.name(), file.size(), n);
}

void KinshipFile::read_text(const Entry& use) const {
  LineReader lines(path_);
  const std::size_t n = ids_.size();
  const auto refuse = [&](const char* expected) {
    throw Error("{}, line {}: expected {}, for the {} samples that its .id file names. Copy both files again.",
                lines.name(), lines.line_number(), expected, n);
  };
  std::size_t n_diagonal = 0;
  for (Words words; lines.next_words(words);) {
    if (form_ == Form::rows) {
      const std::size_t i = n_diagonal++;
      if (i >= n || (words.size() != i + 1 && words.size() != n)) refuse("a row of a square or of a lower triangle");
      for (std::size_t j = 0; j <= i; ++j) use(i, j, static_cast<float>(number_in(lines, words[j])));
      continue;
    }
    const std::size_t origin = form_ == Form::numbered_from_1 ? 1 : 0;
    const auto index = [&](std::size_t word) {
      return parse_exactly<std::size_t>(words[word]).value_or(n + 1) - origin;
    };
    if (words.size() != 3 + origin || index(0) >= n || index(1) >= n)
      refuse("two sample numbers and their relatedness");
    n_diagonal += index(0) == index(1) ? 1 : 0;
    use(index(0), index(1), static_cast<float>(number_in(lines, words.back())));
  }
  if (n_diagonal != n) refuse("more lines");
}

}  // namespace composcan::io
