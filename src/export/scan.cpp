// Prints the decoded rows of an export.
#include "export/base/interrupt.h"
#include "export/base/text.h"
#include "export/commands.h"
#include "export/earlier.h"
#include "export/listing.h"

namespace schottky::exporter {

int run_scan(Options& options) {
  Server server(options.login);
  catch_interrupts();
  const auto store = open_store(options.target, Access::kRead);
  const Manifest stored = require_export(*store, options.prefix);
  server.set_pulse([&] { store->keep_alive(); });
  const KeyFields fields(server, stored);
  const std::string start = options.leading_values.empty()
                                ? options.leading_bytes
                                : fields.encode_leading(options.leading_values);

  Listing listing(fields, Listing::BadKeys::kFail);
  ExportReader rows(*store, stored, options.prefix, start, options.limit);
  while (const auto row = rows.next()) {
    std::string value;
    if (stored.values == ValueKind::kText) append_copy_field(value += '\t', row->value);
    if (stored.values == ValueKind::kBytea) append_copy_field(value += '\t', to_bytea(row->value));
    listing.add("", row->key.substr(options.prefix.size()), std::move(value));
  }
  listing.flush();
  server.commit();
  rows.verify();
  return 0;
}

}  // namespace schottky::exporter
