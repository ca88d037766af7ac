// What every store provides. docs/export.md gives the layouts, which are frozen.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "export/base/digest.h"
#include "export/base/error.h"
#include "export/base/row.h"
#include "export/stores/live.h"

namespace schottky::exporter {

// The manifests' texts, by prefix.
using Manifests = std::map<std::string, std::string>;

// The rows that are to take the place of all keys that start with `prefix`.
struct Load {
  std::string prefix;
  Contents previous;  // What the caller found under the prefix.
  bool had_values = false;
  bool has_values = false;
  bool was_followed = false;  // If so, its locators must go too.
  bool is_forced = false;     // Whatever is under the prefix may go, even what no scan shows.
  std::size_t max_manifest_size = 0;
};

// A write is begin(), put() for each row in key order, and commit(). Until commit() takes effect,
// in one atomic step, readers see the earlier contents, even if the process is killed.
// A store that does not exist reads as empty, and appears with its first commit.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  // The target as messages show it: without credentials.
  virtual std::string name() const = 0;
  virtual std::size_t max_key_size() const { return std::numeric_limits<std::size_t>::max(); }

  virtual Manifests manifests() = 0;

  // The keys that start with `prefix`. The cursor must be gone before begin() and commit().
  virtual std::unique_ptr<Cursor> scan(const std::string& prefix) = 0;

  // How many rows start with `prefix`, if that is much quicker to tell than to scan them.
  virtual std::optional<std::uint64_t> count(const std::string& /*prefix*/, bool /*has_values*/) {
    return std::nullopt;
  }

  // Fails unless all that was read is of one state of the store. A writer need not ask.
  virtual void confirm_reads() {}

  virtual void begin(const Load& load) = 0;
  virtual void put(const Row& row) = 0;

  // For a followed export, after the last put(): each row's identity and locator, in that order.
  virtual void put_locator(const Row& /*locator*/) {}

  // A store that takes only small steps lets the staged rows catch up before commit().
  virtual std::unique_ptr<LiveExport> staged() { return nullptr; }

  // Fails rather than overwrite what someone else wrote since the store was opened.
  virtual void commit(const std::string& manifest) = 0;

  // Is called a few times a second while we wait for the server or read from it.
  virtual void keep_alive() {}

 protected:
  Outage changed_meanwhile() const { return exporter::changed_meanwhile(name()); }
};

enum class Access : std::uint8_t { kRead, kWrite };

struct Target {
  std::string place() const { return url.substr(url.find(':') + 1); }
  bool uses_tls() const;

  std::string url;      // The argument of --to. May hold a password: messages use Store::name().
  std::string ca_file;  // That of --cacert.
};

std::unique_ptr<Store> open_store(const Target& target, Access access);

// Opens a followed export that exists. This process must not have the store open otherwise.
std::unique_ptr<LiveExport> open_live(const Target& target, const LiveLayout& layout);

// Fails if the target is of a kind that takes no steps.
void require_live_kind(const Target& target);

// What the stores' own files share.
std::unique_ptr<Store> open_rocksdb(const Target& target, Access access);
std::unique_ptr<Store> open_lmdb(const Target& target, Access access);
std::unique_ptr<Store> open_valkey(const Target& target, Access access);
std::unique_ptr<Store> open_file(const Target& target, Access access);
std::unique_ptr<Store> open_standard_output();
std::unique_ptr<LiveExport> open_live_rocksdb(const Target& target, const LiveLayout& layout);
std::unique_ptr<LiveExport> open_live_lmdb(const Target& target, const LiveLayout& layout);
std::unique_ptr<LiveExport> open_live_valkey(const Target& target, const LiveLayout& layout);

// The table that holds the manifests, and what stands before the prefix in their keys.
constexpr const char* kManifestTable = "schottky";
constexpr const char* kManifestKey = "manifest:";

// In RocksDB and LMDB, that table also has the locators, under this, the prefix and the identity.
constexpr const char* kLocatorKey = "row:";

// Collects manifests from the rows whose keys start with kManifestKey.
Manifests read_manifests(Cursor& rows);

// The least key above all that start with `prefix`, if there is one.
std::optional<std::string> end_of(std::string prefix);

class EmptyCursor final : public Cursor {
  std::optional<Row> next() override { return std::nullopt; }
};

}  // namespace schottky::exporter
