#include <sqlite3.h>

#include "io/chromosome.h"
#include "io/genotypes/bgen.h"
#include "io/handle.h"

namespace composcan::io {
namespace {

using Database = Handle<sqlite3, sqlite3_close>;

class Query {
 public:
  Query(const Database& database, const char* sql) {
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(database.get(), sql, -1, &statement, nullptr);
    statement_.reset(statement);
  }

  // Runs the query afresh; false if it gives no row.
  template <class... Values>
  bool first_row(const Values&... values) {
    if (!statement_) return false;
    sqlite3_reset(statement_.get());
    [[maybe_unused]] int parameter = 0;
    (bind(++parameter, values), ...);
    return sqlite3_step(statement_.get()) == SQLITE_ROW;
  }

  [[nodiscard]] bool is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }
  [[nodiscard]] std::uint64_t number(int column) const { return sqlite3_column_int64(statement_.get(), column); }
  [[nodiscard]] std::string bytes(int column) const {
    const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    return {start, start + sqlite3_column_bytes(statement_.get(), column)};
  }

 private:
  void bind(int parameter, std::uint64_t value) {
    sqlite3_bind_int64(statement_.get(), parameter, static_cast<sqlite3_int64>(value));
  }
  void bind(int parameter, const std::string& text) {
    sqlite3_bind_text(statement_.get(), parameter, text.c_str(), -1, nullptr);
  }

  Handle<sqlite3_stmt, sqlite3_finalize> statement_;
};

Database open_current_index(const InputFile& bgen) {
  sqlite3* handle = nullptr;
  const std::string path = std::filesystem::absolute(bgen.name() + ".bgi");
  const int status = sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READONLY, nullptr);
  Database database(handle);
  if (status != SQLITE_OK) return nullptr;
  Query metadata(database, "SELECT file_size, first_1000_bytes FROM Metadata");
  if (!metadata.first_row() || metadata.number(0) != bgen.size()) return nullptr;
  const std::string start = metadata.bytes(1);
  if (start.size() > bgen.size() || start != bgen.read(0, start.size())) return nullptr;
  return database;
}

// As the file spells them. A blank one may stand for any, so the index is then of no use.
std::optional<std::vector<std::string>> stored_chromosomes(const Database& index) {
  if (!index) return std::nullopt;
  Query first(index, "SELECT MIN(chromosome) FROM Variant");
  Query next(index, "SELECT MIN(chromosome) FROM Variant WHERE chromosome > ?");
  if (!first.first_row()) return std::nullopt;
  std::vector<std::string> names;
  for (const Query* found = &first; !found->is_null(0); found = &next) {
    const std::string name = found->bytes(0);
    if (name <= (names.empty() ? "" : names.back()) || !next.first_row(names.emplace_back(name))) return std::nullopt;
  }
  return names;
}

}  // namespace

std::optional<std::vector<Span>> bgen_region_spans(const InputFile& bgen, const std::vector<Region>& regions,
                                                   const Karyotype& karyotype) {
  const Database index = open_current_index(bgen);
  const auto stored_names = stored_chromosomes(index);
  if (!stored_names) return std::nullopt;
  Query extent(index,
               "SELECT MIN(file_start_position), MAX(file_start_position + size_in_bytes) FROM Variant "
               "WHERE chromosome = ? AND position BETWEEN ? AND ?");
  std::vector<Span> spans;
  for (const std::string& stored_name : *stored_names) {
    for (const Region& region : regions) {
      if (karyotype.of_genotypes(stored_name) != region.chromosome) continue;
      if (!extent.first_row(stored_name, region.first, region.last)) return std::nullopt;
      spans.push_back({extent.number(0), extent.number(1)});
    }
  }
  return spans;
}

std::optional<std::vector<std::string>> bgen_chromosomes(const InputFile& bgen) {
  return stored_chromosomes(open_current_index(bgen));
}

std::optional<Cursor> bgen_variant_from(const InputFile& bgen, std::uint64_t byte) {
  const Database index = open_current_index(bgen);
  if (!index) return std::nullopt;
  Query query(index, "SELECT MIN(file_start_position) FROM Variant WHERE file_start_position >= ?");
  if (!query.first_row(byte)) return std::nullopt;
  return query.is_null(0) ? bgen.size() : query.number(0);
}

}  // namespace composcan::io
