// Finds the export that a store already holds under a prefix, and says whether ours fits it.
#pragma once

#include <optional>
#include <string>

#include "export/base/manifest.h"
#include "export/options.h"
#include "export/stores/store.h"

namespace schottky::exporter {

// Fails if another export's prefix overlaps this one.
std::optional<Manifest> find_export(Store& store, const std::string& prefix);

// Also fails if there is none.
Manifest require_export(Store& store, const std::string& prefix);

// Fails unless both have the same fingerprint and kind of values.
void require_same_layout(const Manifest& stored, const Manifest& ours);

// Fails unless `mode` lets our export take the earlier one's place.
void check_mode(const Store& store, const std::optional<Manifest>& earlier, const Manifest& ours,
                Mode mode);

// Fails if a field is a key already. An export that was made this way before can be kept up, since
// its readers expect those bytes.
void refuse_second_encoding(const std::optional<Manifest>& earlier, const Manifest& ours);

// Fails if the prefix has rows that the earlier manifest does not record.
Load plan_load(Store& store, const Options& options, const std::optional<Manifest>& earlier,
               const Manifest& ours);

// The error for an export whose rows are not those that its manifest records.
Error edited(const Store& store, const Manifest& stored, std::uint64_t rows_found);

Error undecodable_key(std::string_view key, const std::string& why);

// Reads the rows of an export that start with `start`, at most `limit`, and holds them against the
// manifest: by their checksum if it reads all, and otherwise by the store's count, if it has one.
class ExportReader final : public Cursor {
 public:
  ExportReader(Store& store, const Manifest& stored, const std::string& prefix,
               const std::string& start, std::uint64_t limit);

  std::optional<Row> next() override;

  // To be called after the last row.
  void verify();

 private:
  Store& store_;
  const Manifest& stored_;
  std::uint64_t remaining_;
  std::optional<Digest> digest_;
  std::optional<std::uint64_t> count_;
  std::unique_ptr<Cursor> rows_;
};

}  // namespace schottky::exporter
