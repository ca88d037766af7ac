// Writes an export, after making sure that it replaces only what it was told to and wrote itself.
#include <chrono>
#include <cstdio>

#include "export/base/interrupt.h"
#include "export/base/text.h"
#include "export/commands.h"
#include "export/earlier.h"
#include "export/progress.h"
#include "export/source/source.h"

namespace schottky::exporter {
namespace {

void check_mode(const Store& store, const std::optional<Manifest>& earlier, const Manifest& ours,
                Mode mode) {
  if (!earlier || mode == Mode::kReplace) return;
  require_same_layout(*earlier, ours);
  if (mode == Mode::kAppend) return;
  throw Error(
      store.name() + " already holds an export",
      "Use --replace to replace it, or --append to add rows with new keys.",
      "It has " + count_of_rows(earlier->contents.rows) + ", from " + earlier->exported_at + ".");
}

// Returns the contents under the prefix, which must be none or just what the manifest records.
Contents check_contents(Store& store, const std::string& prefix,
                        const std::optional<Manifest>& earlier) {
  const auto rows = store.scan(prefix);
  if (!earlier) {
    if (const auto row = rows->next()) {
      throw Error(store.name() + " holds keys that schottky-export did not write",
                  "Choose another target, or a --prefix that no key there starts with.",
                  "The first is " + to_bytea(row->key) + ".");
    }
    return Digest().finish();
  }
  const Contents found = digest(*rows);
  if (found.rows > 0 && found != earlier->contents) {
    throw Error("the export in " + store.name() + " has been edited by another program",
                "--check lists the differences. To give those edits up, delete the export's keys "
                "with the store's own tools and run again.",
                "It was written with " + count_of_rows(earlier->contents.rows) + " and has " +
                    std::to_string(found.rows) + ", with another checksum.");
  }
  return found;
}

}  // namespace

int run_export(Server& server, Store& store, const Options& options) {
  const auto started = std::chrono::steady_clock::now();
  Source source(server, options);
  Manifest manifest = source.manifest();
  const std::optional<Manifest> earlier = find_export(store, options.prefix);
  check_mode(store, earlier, manifest, options.mode);

  // The server sorts while we read the earlier export.
  source.start(store.max_key_size());
  store.begin({.prefix = options.prefix,
               .previous = check_contents(store, options.prefix, earlier),
               .had_values = earlier && earlier->values != ValueKind::kNone,
               .has_values = manifest.values != ValueKind::kNone,
               .max_manifest_size = manifest.max_size()});

  std::uint64_t exported = 0;
  Progress progress(source.estimated_rows());
  server.set_pulse([&] {
    store.keep_alive();
    progress.show(exported);
  });
  Digest written;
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
  server.set_pulse(nullptr);
  server.query("COMMIT");  // Frees the snapshot, however long the store takes.
  progress.clear();

  manifest.contents = written.finish();
  check_for_interrupt();
  store.commit(manifest.to_json());

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
  std::string outcome = count_of_rows(exported) + " to " + store.name();
  if (manifest.contents.rows > exported) {
    outcome += ", making " + std::to_string(manifest.contents.rows) + ",";
  }
  std::fprintf(stderr, "exported %s in %.1f s\n", outcome.c_str(), elapsed.count());
  return 0;
}

}  // namespace schottky::exporter
