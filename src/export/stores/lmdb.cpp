// LMDB: rows are appended to a staged environment, in transactions small enough to bound memory.
// That becomes the store if there is none, and is otherwise copied into it in one transaction.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "export/stores/lmdb_environment.h"
#include "export/stores/staging.h"

namespace schottky::exporter {
namespace lmdb {
namespace {

namespace fs = std::filesystem;

class LmdbStore final : public Store {
 public:
  LmdbStore(const std::string& directory, Access access) : directory_(directory) {
    if (access == Access::kWrite) {
      staging_ = std::make_unique<Staging>(directory_ / kStagingName);
      staged_ = std::make_unique<Environment>(*staging_ / kDataFile,
                                              MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC);
    }
    if (!fs::exists(directory_ / kDataFile)) return;
    if (fs::is_empty(directory_ / kDataFile)) {
      throw Error(name() + " has an empty " + kDataFile,
                  "Restore it, or remove it and export again.");
    }
    environment_ = std::make_unique<Environment>(directory_, MDB_RDONLY);
    snapshot_ = std::make_unique<Transaction>(*environment_, MDB_RDONLY);
    seen_ = mdb_txn_id(snapshot_->get());
    refuse_unnamed_rows();
  }

  std::string name() const override { return "lmdb:" + directory_.string(); }
  std::size_t max_key_size() const override { return mdb_env_get_maxkeysize(nullptr); }

  Manifests manifests() override {
    if (!snapshot_) return {};
    Range rows(*snapshot_, kManifestTable, kManifestKey);
    return read_manifests(rows);
  }

  std::unique_ptr<Cursor> scan(const std::string& prefix) override {
    // LMDB refuses to seek a key that it could not hold.
    if (!environment_ || prefix.size() > max_key_size()) return std::make_unique<EmptyCursor>();
    if (!snapshot_) snapshot_ = std::make_unique<Transaction>(*environment_, MDB_RDONLY);
    return std::make_unique<Range>(*snapshot_, kDataTable, prefix);
  }

  std::optional<std::uint64_t> count(const std::string& prefix, bool /*has_values*/) override {
    if (!snapshot_ || !prefix.empty()) return std::nullopt;
    return Range(*snapshot_, kDataTable, "").table_size();
  }

  void begin(const Load& load) override {
    load_ = load;
    if (!environment_) staging_->sync_ahead();
    // While a snapshot is open, each commit of another program takes new pages, until its map is
    // full.
    snapshot_.reset();
    begin_batch(0);
  }

  void put(const Row& row) override { append(kDataTable, row); }

  void put_locator(const Row& locator) override {
    append(kManifestTable, {(kLocatorKey + load_.prefix).append(locator.key), locator.value});
  }

  void commit(const std::string& manifest) override {
    if (environment_) {
      end_batch();
      copy_into_existing(manifest);
      return;
    }
    put_manifest(*batch_, manifest);
    end_batch();
    check(mdb_env_sync(staged_->get(), 1));
    // Left to the first reader, the lock file might belong to a user who shuts the others out.
    const File lock(directory_ / kLockFile, O_RDONLY | O_CREAT);
    // Unlike renaming, linking cannot replace an environment that has appeared meanwhile.
    if (link((*staging_ / kDataFile).c_str(), (directory_ / kDataFile).c_str()) != 0) {
      throw errno == EEXIST ? changed_meanwhile()
                            : system_failure("create", directory_ / kDataFile);
    }
    staging_->sync_parent();
  }

 private:
  static constexpr std::size_t kRowOverhead = 16;
  static constexpr std::size_t kBatchSize = 1 << 20;

  // The names of named databases are keys of the unnamed one, so its owner would see ours.
  void refuse_unnamed_rows() const {
    const auto first = Range(*snapshot_, nullptr, "").next();
    MDB_dbi table = 0;
    if (first && mdb_dbi_open(snapshot_->get(), std::string(first->key).c_str(), 0, &table) != 0) {
      throw Error(name() + " keeps other rows in its unnamed database",
                  "Choose another directory.");
    }
  }

  void append(const char* table, const Row& row) {
    const std::size_t size = row.key.size() + row.value.size() + kRowOverhead;
    if (std::exchange(batch_table_, table) != table || batch_size_ + size > kBatchSize) {
      end_batch();
      begin_batch(size);
    }
    batch_size_ += size;
    batch_rows_->put(row, MDB_APPEND);
  }

  // The map can grow only between transactions. A row can take three times its size in pages.
  void begin_batch(std::size_t first_row_size) {
    const std::size_t needed =
        staged_->used_size() + first_row_size + load_.max_manifest_size + 4 * kBatchSize;
    if (staged_->info().me_mapsize < needed) check(mdb_env_set_mapsize(staged_->get(), 2 * needed));
    batch_ = std::make_unique<Transaction>(*staged_, 0);
    batch_rows_ = std::make_unique<Range>(*batch_, batch_table_, "", MDB_CREATE);
    batch_size_ = 0;
  }

  void end_batch() {
    batch_rows_.reset();
    batch_->commit();
  }

  void put_manifest(const Transaction& transaction, const std::string& manifest) const {
    Range(transaction, kManifestTable, "", MDB_CREATE)
        .put({kManifestKey + load_.prefix, manifest}, 0);
  }

  void copy_into_existing(const std::string& manifest) {
    snapshot_.reset();
    for (std::size_t room = staged_->used_size() * 9 / 8 + kBatchSize;; room *= 2) {
      try {
        reopen_with_room(room);
        die_of_interrupts();  // Another program may keep its write transaction for long.
        Transaction transaction(*environment_, 0);
        catch_interrupts();
        if (mdb_txn_id(transaction.get()) != seen_ + 1) {
          Range current(transaction, kDataTable, load_.prefix);
          if (digest(current, load_.previous.kind) != load_.previous) throw changed_meanwhile();
        }
        replace_rows(transaction, kDataTable, load_.prefix);
        replace_rows(transaction, kManifestTable, kLocatorKey + load_.prefix);
        put_manifest(transaction, manifest);
        transaction.commit();
        return;
      } catch (const MapFull&) {
        continue;  // Pages that are split in the middle of a table stay half empty.
      }
    }
  }

  // MDB_WRITEMAP would keep the transaction's pages off the heap. But it resizes the file under
  // other writers, and lmdb.h forbids mixing it with processes that do without.
  void reopen_with_room(std::size_t room) {
    const std::size_t map_size =
        std::max(environment_->used_size() + room, environment_->info().me_mapsize);
    environment_.reset();  // A process must not have an environment open twice.
    environment_ = std::make_unique<Environment>(directory_, 0, map_size);
    check(mdb_reader_check(environment_->get(), nullptr));
  }

  void replace_rows(const Transaction& transaction, const char* table,
                    const std::string& prefix) const {
    Range target(transaction, table, prefix, MDB_CREATE);
    target.clear();
    const unsigned flags = target.has_later_key() ? MDB_NOOVERWRITE : MDB_APPEND;
    const Transaction reader(*staged_, MDB_RDONLY);
    Range rows(reader, table, prefix);
    while (const auto row = rows.next()) {
      check_for_interrupt();
      target.put(*row, flags);
    }
  }

  fs::path directory_;
  std::unique_ptr<Staging> staging_;
  std::unique_ptr<Environment> environment_;
  std::unique_ptr<Transaction> snapshot_;
  std::size_t seen_ = 0;  // The last transaction before the store was opened.

  Load load_;
  std::unique_ptr<Environment> staged_;
  std::unique_ptr<Transaction> batch_;
  std::unique_ptr<Range> batch_rows_;
  const char* batch_table_ = kDataTable;
  std::size_t batch_size_ = 0;
};

}  // namespace
}  // namespace lmdb

std::unique_ptr<Store> open_lmdb(const Target& target, Access access) {
  return std::make_unique<lmdb::LmdbStore>(target.place(), access);
}

}  // namespace schottky::exporter
