// A followed export in LMDB: each step is one transaction.
#include <algorithm>

#include "export/stores/lmdb_environment.h"

namespace schottky::exporter {
namespace lmdb {
namespace {

class LiveLmdb final : public LiveExport {
 public:
  // With MDB_NOMETASYNC, a power cut can undo the last step but damages nothing.
  LiveLmdb(const Target& target, const std::string& prefix)
      : name_(target.url),
        manifest_key_(kManifestKey + prefix),
        locator_start_(kLocatorKey + prefix),
        environment_(target.place(), MDB_NOMETASYNC) {}

  Found locate(Names identities) override {
    const Transaction transaction(environment_, MDB_RDONLY);
    Range records(transaction, kManifestTable, "");
    Found found;
    for (const std::string_view identity : identities) {
      found.emplace_back(records.find(std::string(locator_start_).append(identity)));
    }
    return found;
  }

  bool has_any(Names keys) override {
    const Transaction transaction(environment_, MDB_RDONLY);
    Range rows(transaction, kDataTable, "");
    return std::ranges::any_of(keys, [&](auto key) { return rows.find(key).has_value(); });
  }

  void apply(const Step& step) override {
    while (true) {
      try {
        Transaction transaction(environment_, 0);
        require_manifest(transaction, step.previous_manifest);
        edit(transaction, kDataTable, "", step.rows);
        edit(transaction, kManifestTable, locator_start_, step.locators);
        Range(transaction, kManifestTable, "").put({manifest_key_, step.manifest}, 0);
        transaction.commit();
        is_synced_ = false;
        return;
      } catch (const MapFull&) {
        check(mdb_env_set_mapsize(environment_.get(), 2 * environment_.info().me_mapsize));
      }
    }
  }

  void sync(const std::string& manifest) override {
    require_manifest(Transaction(environment_, MDB_RDONLY), manifest);
    if (std::exchange(is_synced_, true)) return;
    check(mdb_env_sync(environment_.get(), 1));
    // A reader that was killed would keep its pages from being reused.
    check(mdb_reader_check(environment_.get(), nullptr));
  }

 private:
  void require_manifest(const Transaction& transaction, const std::string& manifest) const {
    if (Range(transaction, kManifestTable, "").find(manifest_key_) != manifest) {
      throw changed_meanwhile(name_);
    }
  }

  static void edit(const Transaction& transaction, const char* table, const std::string& start,
                   const Edits& edits) {
    Range rows(transaction, table, "", MDB_CREATE);
    for (const auto& [key, value] : edits) {
      value ? rows.put({start + key, *value}, 0) : rows.remove(start + key);
    }
  }

  std::string name_;
  std::string manifest_key_;
  std::string locator_start_;
  Environment environment_;
  bool is_synced_ = false;
};

}  // namespace
}  // namespace lmdb

std::unique_ptr<LiveExport> open_live_lmdb(const Target& target, const LiveLayout& layout) {
  return std::make_unique<lmdb::LiveLmdb>(target, layout.prefix);
}

}  // namespace schottky::exporter
