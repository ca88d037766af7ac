// Owners of LMDB's handles, which turn its failures into errors.
#pragma once

#include <lmdb.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "export/base/interrupt.h"
#include "export/stores/store.h"

namespace schottky::exporter::lmdb {

constexpr const char* kDataTable = "data";
constexpr const char* kDataFile = "data.mdb";
constexpr const char* kLockFile = "lock.mdb";

struct MapFull : Error {
  using Error::Error;
};

inline void check(int code) {
  if (code == MDB_SUCCESS) return;
  const std::string message = std::string("LMDB failed: ") + mdb_strerror(code);
  if (code == MDB_MAP_FULL) throw MapFull(message);
  // LMDB reports a short write as EIO.
  throw Error(message, code == EIO ? "The disk may be full." : "");
}

inline bool found(int code) {
  if (code == MDB_NOTFOUND) return false;
  check(code);
  return true;
}

inline MDB_val value_of(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}

inline std::string_view view_of(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

// LMDB does not say which of its two files it could not open.
inline Error denied(const std::filesystem::path& directory, bool reads) {
  const bool has_data = access((directory / kDataFile).c_str(), reads ? R_OK : R_OK | W_OK) == 0;
  Error error = system_failure("open", directory / (has_data ? kLockFile : kDataFile), EACCES);
  error.hint = has_data ? "Even a reader writes to this file: give the user's group write access."
                        : "Have its owner grant access, as with chgrp and chmod.";
  return error;
}

class Environment {
 public:
  // A `map_size` of 0 keeps the size that the environment has recorded.
  Environment(const std::filesystem::path& path, unsigned flags, std::size_t map_size = 0) {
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

  // These two take any key of the table.
  std::optional<std::string_view> find(std::string_view wanted) {
    MDB_val key = value_of(wanted);
    MDB_val value;
    if (!cursor_ || !found(mdb_cursor_get(cursor_.get(), &key, &value, MDB_SET)))
      return std::nullopt;
    return view_of(value);
  }

  void remove(std::string_view key) {
    if (find(key)) check(mdb_cursor_del(cursor_.get(), 0));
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
  bool has_later_key() {
    MDB_val key;
    MDB_val value;
    return found(mdb_cursor_get(cursor_.get(), &key, &value, MDB_LAST)) && view_of(key) >= prefix_;
  }

 private:
  std::unique_ptr<MDB_cursor, decltype(&mdb_cursor_close)> cursor_{nullptr, mdb_cursor_close};
  std::string prefix_;
  bool started_ = false;
};

}  // namespace schottky::exporter::lmdb
