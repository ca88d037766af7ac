// Writes an export, after making sure that it replaces only what it was told to and wrote itself.
#include <chrono>
#include <cstdio>

#include "export/base/interrupt.h"
#include "export/commands.h"
#include "export/earlier.h"
#include "export/progress.h"
#include "export/source/source.h"

namespace schottky::exporter {
int run_export(Options& options) {
  Server server(options.login);
  catch_interrupts();
  const auto started = std::chrono::steady_clock::now();
  const auto opened = open_store(options.target, Access::kWrite);
  Store& store = *opened;
  const std::optional<Manifest> earlier = find_export(store, options.prefix);

  std::uint64_t exported = 0;
  Progress progress;
  server.set_pulse([&] {
    store.keep_alive();
    progress.show(exported);
  });
  Source source(server, options, earlier && options.mode == Mode::kAppend ? &*earlier : nullptr);
  progress.expect(source.estimated_rows());
  Manifest manifest = source.manifest();
  refuse_second_encoding(earlier, manifest);
  check_mode(store, earlier, manifest, options.mode);

  // The server sorts while we read the earlier export.
  source.start(store.max_key_size());
  store.begin(plan_load(store, options, earlier, manifest));

  Digest written(Checksum::kSha256);
  const auto write = [&](const Row* fresh, const Row* old) {
    if (fresh != nullptr && old != nullptr) {
      source.refuse_row("the store already has a row's key",
                        "Leave such rows out of --source, or export all rows with --replace.");
    }
    check_for_interrupt();
    const Row& row = fresh != nullptr ? *fresh : *old;
    store.put(row);
    written.add(row);
    if (fresh != nullptr) ++exported;
  };
  // Appending writes the earlier rows again, so that every store has just one way to commit.
  std::unique_ptr<Cursor> kept = std::make_unique<EmptyCursor>();
  if (options.mode == Mode::kAppend) kept = store.scan(options.prefix);
  merge(source, *kept, write);
  kept.reset();
  source.finish();  // Frees the snapshot, however long the store takes.
  progress.clear();

  manifest.contents = written.finish();
  check_for_interrupt();
  store.commit(manifest.to_json());

  std::fprintf(stderr, "%s\n",
               outcome_of_export(exported, manifest.contents.rows, store.name(), started).c_str());
  return 0;
}

}  // namespace schottky::exporter
