// Compares an export with its source, and lists the rows that differ.
#include <cinttypes>
#include <cstdio>

#include "export/base/interrupt.h"
#include "export/base/text.h"
#include "export/commands.h"
#include "export/earlier.h"
#include "export/listing.h"
#include "export/progress.h"
#include "export/source/source.h"

namespace schottky::exporter {

int run_check(Options& options) {
  Server server(options.login);
  Server decoding(options.login);  // The first session will be busy with the COPY.
  catch_interrupts();
  const auto store = open_store(options.target, Access::kRead);
  const Manifest stored = require_export(*store, options.prefix);

  std::uint64_t rows = 0;
  std::uint64_t missing = 0;
  std::uint64_t extra = 0;
  std::uint64_t changed = 0;
  Progress progress;
  const auto differs = [&] { return missing + extra + changed > 0; };
  server.set_pulse([&] {
    store->keep_alive();
    if (!differs()) progress.show(rows);
  });
  decoding.set_pulse([&] { store->keep_alive(); });

  Source source(server, options, &stored);
  require_same_layout(stored, source.manifest());
  progress.expect(source.estimated_rows());
  const KeyFields fields(decoding, source.manifest());
  Listing listing(fields, Listing::BadKeys::kShowAsHex);
  const auto report = [&](const char* label, std::uint64_t& count, const Row& row) {
    if (!differs()) progress.clear();  // The list may go to the same terminal.
    ++count;
    listing.add(label, row.key.substr(options.prefix.size()), "");
  };

  source.start(std::numeric_limits<std::size_t>::max());
  merge(source, *store->scan(options.prefix), [&](const Row* ours, const Row* theirs) {
    check_for_interrupt();
    if (ours == nullptr) {
      report("extra\t", extra, *theirs);
      return;
    }
    ++rows;
    if (theirs == nullptr) {
      report("missing\t", missing, *ours);
    } else if (ours->value != theirs->value) {
      report("changed\t", changed, *ours);
    }
  });
  source.finish();
  progress.clear();
  listing.flush();
  decoding.commit();
  store->confirm_reads();

  std::fprintf(stderr,
               "checked %s against %s: %" PRIu64 " missing, %" PRIu64 " extra, %" PRIu64
               " changed\n",
               count_of_rows(rows).c_str(), store->name().c_str(), missing, extra, changed);
  return differs() ? 1 : 0;
}

}  // namespace schottky::exporter
