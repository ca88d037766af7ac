// LMDB: rows are appended to a staged environment, in transactions small enough to bound memory.
// That becomes the store if there is none, and is otherwise copied into it in one transaction.
#include <fcntl.h>
#include <lmdb.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "export/base/interrupt.h"
#include "export/stores/staging.h"
#include "export/stores/store.h"

namespace schottky::exporter {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDataTable = "data";
constexpr const char* kDataFile = "data.mdb";
constexpr const char* kLockFile = "lock.mdb";

struct MapFull : Error {
  using Error::Error;
};

void check(int code) {
  if (code == MDB_SUCCESS) return;
  const std::string message = std::string("LMDB failed: ") + mdb_strerror(code);
  if (code == MDB_MAP_FULL) throw MapFull(message);
  // LMDB reports a short write as EIO.
  throw Error(message, code == EIO ? "The disk may be full." : "");
}

bool found(int code) {
  if (code == MDB_NOTFOUND) return false;
  check(code);
  return true;
}

MDB_val value_of(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }

std::string_view view_of(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

// LMDB does not say which of its two files it could not open.
Error denied(const fs::path& directory, bool reads) {
  const bool has_data = access((directory / kDataFile).c_str(), reads ? R_OK : R_OK | W_OK) == 0;
  Error error = system_failure("open", directory / (has_data ? kLockFile : kDataFile), EACCES);
  error.hint = has_data ? "Even a reader writes to this file: give the user's group write access."
                        : "Have its owner grant access, as with chgrp and chmod.";
  return error;
}

class Environment {
 public:
  // A `map_size` of 0 keeps the size that the environment has recorded.
  Environment(const fs::path& path, unsigned flags, std::size_t map_size = 0) {
    MDB_env* created = nullptr;
    check(mdb_env_create(&created));
    environment_.reset(created);
    check(mdb_env_set_maxdbs(get(), 3));
    if (map_size > 0) check(mdb_env_set_mapsize(get(), map_size));
    const int code = mdb_env_open(get(), path.c_str(), flags, 0666);
    if (code == EACCES) throw denied(path, (flags & MDB_RDONLY) != 0);
    check(code);
  }

  MDB_env* get() const { return environment_.get(); }

  MDB_envinfo info() const {
    MDB_envinfo info;
    check(mdb_env_info(get(), &info));
    return info;
  }

  std::size_t used_size() const {
    MDB_stat stat;
    check(mdb_env_stat(get(), &stat));
    return (info().me_last_pgno + 1) * stat.ms_psize;
  }

 private:
  std::unique_ptr<MDB_env, decltype(&mdb_env_close)> environment_{nullptr, mdb_env_close};
};

class Transaction {
 public:
  Transaction(const Environment& environment, unsigned flags) {
    MDB_txn* begun = nullptr;
    int code = 0;
    // Another process has grown the environment beyond our map: adopt its size.
    while ((code = mdb_txn_begin(environment.get(), nullptr, flags, &begun)) == MDB_MAP_RESIZED) {
      check(mdb_env_set_mapsize(environment.get(), 0));
    }
    check(code);
    transaction_.reset(begun);
  }

  MDB_txn* get() const { return transaction_.get(); }
  void commit() { check(mdb_txn_commit(transaction_.release())); }

  // Nothing if the table does not exist and `flags` lacks MDB_CREATE.
  std::optional<MDB_dbi> table(const char* name, unsigned flags = 0) const {
    MDB_dbi table = 0;
    if (!found(mdb_dbi_open(get(), name, flags, &table))) return std::nullopt;
    check(mdb_dbi_flags(get(), table, &flags));
    if (flags != 0) throw Error("the LMDB environment does not keep unique keys in bytewise order");
    return table;
  }

 private:
  std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)> transaction_{nullptr, mdb_txn_abort};
};

// The keys of a table that start with a prefix. It must be gone before its transaction ends.
class Range final : public Cursor {
 public:
  Range(const Transaction& transaction, const char* name, std::string prefix, unsigned flags = 0)
      : prefix_(std::move(prefix)) {
    MDB_cursor* opened = nullptr;
    if (const auto table = transaction.table(name, flags)) {
      check(mdb_cursor_open(transaction.get(), *table, &opened));
    }
    cursor_.reset(opened);
  }

  std::optional<Row> next() override {
    const MDB_cursor_op first = prefix_.empty() ? MDB_FIRST : MDB_SET_RANGE;
    const MDB_cursor_op step = std::exchange(started_, true) ? MDB_NEXT : first;
    MDB_val key = value_of(prefix_);
    MDB_val value;
    if (!cursor_ || !found(mdb_cursor_get(cursor_.get(), &key, &value, step))) return std::nullopt;
    if (!view_of(key).starts_with(prefix_)) return std::nullopt;
    return Row{view_of(key), view_of(value)};
  }

  void put(const Row& row, unsigned flags) {
    MDB_val key = value_of(row.key);
    MDB_val value = value_of(row.value);
    check(mdb_cursor_put(cursor_.get(), &key, &value, flags));
  }

  // Of the whole table.
  std::size_t table_size() const {
    MDB_stat stat = {};
    if (cursor_)
      check(mdb_stat(mdb_cursor_txn(cursor_.get()), mdb_cursor_dbi(cursor_.get()), &stat));
    return stat.ms_entries;
  }

  void clear() {
    if (prefix_.empty())
      check(mdb_drop(mdb_cursor_txn(cursor_.get()), mdb_cursor_dbi(cursor_.get()), 0));
    for (; next(); started_ = false) {
      check_for_interrupt();
      check(mdb_cursor_del(cursor_.get(), 0));
    }
  }

  // Whether the table has a key at or above the prefix, which rules out appending.
  bool is_followed() {
    MDB_val key;
    MDB_val value;
    return found(mdb_cursor_get(cursor_.get(), &key, &value, MDB_LAST)) && view_of(key) >= prefix_;
  }

 private:
  std::unique_ptr<MDB_cursor, decltype(&mdb_cursor_close)> cursor_{nullptr, mdb_cursor_close};
  std::string prefix_;
  bool started_ = false;
};

class LmdbStore final : public Store {
 public:
  LmdbStore(const std::string& directory, Access access) : directory_(directory) {
    if (access == Access::kWrite) {
      staging_ = std::make_unique<Staging>(directory_ / kStagingName);
      staged_ = std::make_unique<Environment>(*staging_ / kDataFile,
                                              MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC);
    }
    if (!fs::exists(directory_ / kDataFile)) return;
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

  void put(const Row& row) override {
    const std::size_t size = row.key.size() + row.value.size() + kRowOverhead;
    if (batch_size_ + size > kBatchSize) {
      end_batch();
      begin_batch(size);
    }
    batch_size_ += size;
    batch_rows_->put(row, MDB_APPEND);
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

  // The map can grow only between transactions. A row can take three times its size in pages.
  void begin_batch(std::size_t first_row_size) {
    const std::size_t needed =
        staged_->used_size() + first_row_size + load_.max_manifest_size + 4 * kBatchSize;
    if (staged_->info().me_mapsize < needed) check(mdb_env_set_mapsize(staged_->get(), 2 * needed));
    batch_ = std::make_unique<Transaction>(*staged_, 0);
    batch_rows_ = std::make_unique<Range>(*batch_, kDataTable, "", MDB_CREATE);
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
          if (digest(current) != load_.previous) throw changed_meanwhile();
        }
        replace_rows(transaction);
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

  void replace_rows(const Transaction& transaction) const {
    Range target(transaction, kDataTable, load_.prefix, MDB_CREATE);
    target.clear();
    const unsigned flags = target.is_followed() ? MDB_NOOVERWRITE : MDB_APPEND;
    const Transaction reader(*staged_, MDB_RDONLY);
    Range rows(reader, kDataTable, "");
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
  std::size_t batch_size_ = 0;
};

}  // namespace

std::unique_ptr<Store> open_lmdb(const Target& target, Access access) {
  return std::make_unique<LmdbStore>(target.place(), access);
}

}  // namespace schottky::exporter
