// Prints the decoded rows of an export.
#include "export/base/text.h"
#include "export/commands.h"
#include "export/earlier.h"
#include "export/listing.h"

namespace schottky::exporter {

int run_scan(Server& server, Store& store, const Options& options) {
  const Manifest stored = require_export(store, options.prefix);
  const KeyFields fields(server, stored);
  const std::string start = options.leading_values.empty()
                                ? options.leading_bytes
                                : fields.encode_leading(options.leading_values);

  Listing listing(fields, Listing::BadKeys::kFail);
  const auto rows = store.scan(options.prefix + start);
  while (const auto row = rows->next()) {
    std::string value;
    if (stored.values == ValueKind::kText) append_copy_field(value += '\t', row->value);
    if (stored.values == ValueKind::kBytea) append_copy_field(value += '\t', to_bytea(row->value));
    listing.add("", row->key.substr(options.prefix.size()), std::move(value));
  }
  listing.flush();
  return 0;
}

}  // namespace schottky::exporter
