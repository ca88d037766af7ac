// The rows to export: one snapshot, sorted by the server and read through binary COPY.
#pragma once

#include <cstdint>
#include <string>

#include "export/base/manifest.h"
#include "export/base/row.h"
#include "export/source/binary_copy.h"
#include "export/source/snapshot.h"

namespace schottky::exporter {

// SQL for a manifest's exported_at.
constexpr const char* kExportTime =
    R"(pg_catalog.to_char(pg_catalog.now() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'))";

// Which rows to read, and how to make their keys and values. All but the prefix is SQL.
struct Selection {
  std::string source;
  std::string order_by;  // Either the fields to encode,
  std::string key;       // or an expression that is a key already.
  std::optional<std::string> value;
  std::string prefix;
};

class Source final : public Cursor {
 public:
  // Takes the snapshot and plans the query. Values are spelled under the settings of the export
  // that these rows are to join or be compared with, if there is one.
  Source(Server& server, const Selection& selection, const Manifest* earlier);

  // Lacks only the contents.
  const Manifest& manifest() const { return manifest_; }
  std::uint64_t estimated_rows() const { return plan_.rows; }

  // A query for `key`, and `value` if there are values, in no order.
  std::string select() const;

  // Sets the server to work. Keys longer than `max_key_size`, prefix included, will be refused.
  void start(std::size_t max_key_size);

  // Fails on a duplicate key or a NULL value.
  std::optional<Row> next() override;

  // To be called after the last row, and before the rows are trusted.
  void finish() { snapshot_.release(); }

  // Ends the reading, to fail with the values of the row that next() has just returned.
  [[noreturn]] void refuse_row(const std::string& message, const std::string& hint);

 private:
  struct Plan {
    std::string select;
    double cost = 0;
    std::uint64_t rows = 0;
  };

  void share_settings(const Manifest* earlier);
  void describe(const Selection& selection);
  void find_collations();
  void find_value_kind();
  Plan plan_for(const std::string& order_by) const;
  void check_key();

  Server& server_;
  Snapshot snapshot_;
  BinaryCopy copy_;
  bool has_ready_key_;
  std::string from_;
  Manifest manifest_;
  Plan plan_;

  std::size_t prefix_size_;
  std::size_t max_key_size_ = 0;
  bool at_first_row_ = true;
  std::string key_;
  std::string previous_key_;
};

}  // namespace schottky::exporter
