// A followed export in RocksDB: each step is one write batch.
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <utility>

#include "export/stores/rocksdb_database.h"

namespace schottky::exporter {
namespace {

using rocks::check;
using rocks::Database;
using rocks::Family;

// It is the database's only writer, so the manifest cannot change between steps.
class LiveRocksDb final : public LiveExport {
 public:
  LiveRocksDb(const Target& target, const std::string& prefix)
      : name_(target.url),
        manifest_key_(kManifestKey + prefix),
        locator_start_(kLocatorKey + prefix),
        lock_(target.place()),
        database_(Database::write(target.place(),
                                  rocks::Settings::saved(target.place(), Access::kWrite))),
        manifest_(find(database_->manifests(), manifest_key_)) {}

  Found locate(Names identities) override {
    Found found;
    for (const std::string_view identity : identities) {
      found.push_back(find(database_->manifests(), std::string(locator_start_).append(identity)));
    }
    return found;
  }

  bool has_any(Names keys) override {
    return std::ranges::any_of(keys,
                               [&](auto key) { return find(database_->data(), key).has_value(); });
  }

  void apply(const Step& step) override {
    if (manifest_ != step.previous_manifest) throw changed_meanwhile(name_);
    rocksdb::WriteBatch batch;
    const auto edit = [&](Family* family, const std::string& start, const Edits& edits) {
      for (const auto& [key, value] : edits) {
        check(value ? batch.Put(family, start + key, *value) : batch.Delete(family, start + key));
      }
    };
    edit(database_->data(), "", step.rows);
    edit(database_->manifests(), locator_start_, step.locators);
    check(batch.Put(database_->manifests(), manifest_key_, step.manifest));
    check((*database_)->Write({}, &batch));
    check((*database_)->FlushWAL(false));  // The owner's options may leave that to us.
    manifest_ = step.manifest;
    unflushed_size_ += batch.GetDataSize();
    is_synced_ = false;
  }

  void sync(const std::string& manifest) override {
    if (manifest_ != manifest) throw changed_meanwhile(name_);
    if (!std::exchange(is_synced_, true)) check((*database_)->FlushWAL(true));
    if (unflushed_size_ < kMaxLogSize) return;
    unflushed_size_ = 0;
    rocksdb::FlushOptions in_background;
    in_background.wait = false;
    in_background.allow_write_stall = true;
    check((*database_)->Flush(in_background, {database_->data(), database_->manifests()}));
  }

 private:
  // Each reader replays the log when it opens the database.
  static constexpr std::size_t kMaxLogSize = 16 << 20;

  std::optional<std::string> find(Family* family, std::string_view key) const {
    std::string value;
    const rocksdb::Status status = (*database_)->Get({}, family, key, &value);
    if (status.IsNotFound()) return std::nullopt;
    check(status);
    return value;
  }

  std::string name_;
  std::string manifest_key_;
  std::string locator_start_;
  rocks::WriterLock lock_;
  std::unique_ptr<Database> database_;
  std::optional<std::string> manifest_;
  std::size_t unflushed_size_ = 0;
  bool is_synced_ = false;
};

}  // namespace

std::unique_ptr<LiveExport> open_live_rocksdb(const Target& target, const LiveLayout& layout) {
  return std::make_unique<LiveRocksDb>(target, layout.prefix);
}

}  // namespace schottky::exporter
