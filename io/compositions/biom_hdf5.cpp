// BIOM 2.1 keeps its table as compressed sparse rows under /observation/matrix. libhdf5 trusts its input, and a
// damaged file can crash it or make it loop, so it runs in a process of its own.

#include <algorithm>
#include <cstring>

#include <hdf5.h>
#include <nlohmann/json.hpp>

#include "io/compositions/formats.h"
#include "io/limits.h"
#include "support/child_process.h"
#include "support/error.h"

namespace composcan::io {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BiomContents, taxa, samples, taxonomy, taxon_of, sample_of, values)

namespace {

template <class Status>
Status checked(Status status) {
  if (status < 0) throw std::runtime_error("HDF5");
  return status;
}

// Nothing is closed, since the process ends with the reading.
class Dataset {
 public:
  Dataset(hid_t file, const char* name, std::size_t most)
      : id_(checked(H5Dopen2(file, name, H5P_DEFAULT))),
        size_(static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(H5Dget_space(id_))))) {
    checked(size_ <= most ? 0 : -1);
  }

  template <class Number>
  [[nodiscard]] std::vector<Number> numbers(hid_t type) const {
    std::vector<Number> values(size_);
    read(type, values.data());
    return values;
  }

  [[nodiscard]] std::vector<std::string> strings() const {
    std::vector<std::string> texts;
    if (size_ == 0) return texts;
    const hid_t type = checked(H5Dget_type(id_));
    checked(H5Tget_class(type) == H5T_STRING ? 0 : -1);
    if (checked(H5Tis_variable_str(type)) > 0) {
      for (const char* text : numbers<char*>(type)) texts.emplace_back(text == nullptr ? "" : text);
      return texts;
    }
    const std::size_t width = H5Tget_size(type);
    checked(width <= kLargestBiom / size_ ? 0 : -1);
    std::string all(size_ * width, '\0');
    read(type, all.data());
    for (std::size_t i = 0; i < size_; ++i) texts.emplace_back(&all[i * width], strnlen(&all[i * width], width));
    return texts;
  }

 private:
  void read(hid_t type, void* values) const {
    if (size_ > 0) checked(H5Dread(id_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  }

  hid_t id_;
  std::size_t size_;
};

// A row for each taxon and a column for each rank.
std::vector<std::string> read_taxonomy(hid_t file, std::size_t n_taxa) {
  constexpr const char* kName = "observation/metadata/taxonomy";
  constexpr std::size_t kMostRanks = 64;
  if (H5Lexists(file, kName, H5P_DEFAULT) <= 0) return {};
  const std::vector<std::string> clades = Dataset(file, kName, kMostRanks * n_taxa).strings();
  if (clades.empty()) return {};
  checked(clades.size() % n_taxa == 0 ? 0 : -1);
  std::vector<std::string> lineages(n_taxa);
  for (std::size_t i = 0; i < clades.size(); ++i) lineages[i / (clades.size() / n_taxa)] += clades[i] + ';';
  return lineages;
}

BiomContents read_image(std::string& bytes) {
  constexpr std::size_t kBestCompression = 1100;  // of deflate, which bounds what a file of this size can hold
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t access = checked(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access, 1 << 20, false));
  checked(H5Pset_file_image(access, bytes.data(), bytes.size()));
  const hid_t file = checked(H5Fopen("image", H5F_ACC_RDONLY, access));

  BiomContents biom{.taxa = Dataset(file, "observation/ids", kMostColumns).strings(),
                    .samples = Dataset(file, "sample/ids", kMostColumns).strings()};
  biom.taxonomy = read_taxonomy(file, biom.taxa.size());
  const std::size_t most = std::min(biom.taxa.size() * biom.samples.size(), kBestCompression * bytes.size());
  biom.values = Dataset(file, "observation/matrix/data", most).numbers<double>(H5T_NATIVE_DOUBLE);
  biom.sample_of = Dataset(file, "observation/matrix/indices", most).numbers<std::int64_t>(H5T_NATIVE_INT64);
  const auto starts =
      Dataset(file, "observation/matrix/indptr", kMostColumns + 1).numbers<std::int64_t>(H5T_NATIVE_INT64);
  const bool consistent = biom.sample_of.size() == biom.values.size() && starts.size() == biom.taxa.size() + 1 &&
                          starts.front() == 0 && starts.back() == std::ssize(biom.values) &&
                          std::ranges::is_sorted(starts);
  checked(consistent ? 0 : -1);
  for (std::int64_t taxon = 0; taxon < std::ssize(biom.taxa); ++taxon) biom.taxon_of.resize(starts[taxon + 1], taxon);
  return biom;
}

}  // namespace

BiomContents parse_hdf5_biom(std::string& bytes, const std::string& file) {
  const std::size_t cpu_seconds = 5 + (bytes.size() >> 19);
  const auto packed = run_in_child([&] { return nlohmann::json::to_msgpack(read_image(bytes)); }, cpu_seconds);
  if (!packed) {
    throw Error(
        "{}: this HDF5 file is damaged, or is no BIOM table of up to {} taxa and samples. Copy it again, or check it "
        "with biom validate-table. Of a single-cell object, save the table of cells as CSV and pass --type-col.",
        file, kMostColumns);
  }
  return nlohmann::json::from_msgpack(*packed).get<BiomContents>();
}

}  // namespace composcan::io
