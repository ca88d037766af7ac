// Writes an export, after making sure that it replaces only what it was told to and wrote itself.
#include <algorithm>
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

// An export that was made this way before can be kept up, since its readers expect those bytes.
void refuse_second_encoding(const std::optional<Manifest>& earlier, const Manifest& ours) {
  if (earlier && earlier->descriptor.fingerprint == ours.descriptor.fingerprint) return;
  const auto& fields = ours.descriptor.fields;
  const auto key = std::ranges::find_if(fields, &Field::is_key);
  if (key == fields.end()) return;
  throw Error("field " + std::to_string(key - fields.begin() + 1) +
                  " of --order-by is a key already, and would be encoded twice",
              "Give it as --key EXPRESSION to export its own bytes. Keys can be joined with ||.");
}

// Returns the contents under the prefix, which must be none or just what the manifest records.
Contents check_contents(Store& store, const Options& options,
                        const std::optional<Manifest>& earlier) {
  const auto rows = store.scan(options.prefix);
  if (!earlier) {
    if (const auto row = rows->next()) {
      throw Error(store.name() + " holds keys that schottky-export did not write",
                  "Choose another target, or a --prefix that no key there starts with.",
                  "The first is " + to_bytea(row->key) + ".");
    }
    return Digest().finish();
  }
  const Contents found = digest(*rows);
  // Replacing rows that are all gone loses nothing, but appending would pass the loss off as whole.
  const bool may_differ = options.is_forced || (found.rows == 0 && options.mode == Mode::kReplace);
  if (found != earlier->contents && !may_differ) {
    store.confirm_reads();
    throw edited(store, *earlier, found.rows);
  }
  return found;
}

}  // namespace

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
  store.begin({.prefix = options.prefix,
               .previous = check_contents(store, options, earlier),
               .had_values = earlier && earlier->values != ValueKind::kNone,
               .has_values = manifest.values != ValueKind::kNone,
               .is_forced = options.is_forced && earlier,
               .max_manifest_size = manifest.max_size()});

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
  source.finish();  // Frees the snapshot, however long the store takes.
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
