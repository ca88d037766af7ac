// Opens a RocksDB database that may belong to another program, without harm to it.
#pragma once

#include <rocksdb/db.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "export/stores/store.h"

namespace schottky::exporter::rocks {

using Family = rocksdb::ColumnFamilyHandle;

void check(const rocksdb::Status& status);

struct Settings {
  // The options that the owner last saved. For writing, all of them must be reproducible here.
  static Settings saved(const std::filesystem::path& directory, Access access);

  // Makes the directory for a new database, and saves our own options in it.
  static Settings create(const std::filesystem::path& directory);

  rocksdb::Options of_family(const std::string& name) const;

  rocksdb::DBOptions options;
  std::vector<rocksdb::ColumnFamilyDescriptor> families;
};

// RocksDB's lock against other writers. Taking it changes nothing in the database.
class WriterLock {
 public:
  explicit WriterLock(const std::filesystem::path& directory);
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock();

 private:
  rocksdb::FileLock* lock_ = nullptr;
};

class CautiousFileSystem;

class Database {
 public:
  // One state of the database, even while another process writes to it. Changes no file.
  static std::unique_ptr<Database> read(const std::filesystem::path& directory);

  // Replays the log, which changes files. The caller must hold the WriterLock.
  static std::unique_ptr<Database> write(const std::filesystem::path& directory, Settings settings);

  rocksdb::DB* operator->() const { return db_.get(); }
  Family* data() const { return families_.at(rocksdb::kDefaultColumnFamilyName).get(); }
  Family* manifests() const { return families_.at(kManifestTable).get(); }

  std::unique_ptr<Cursor> scan(Family* family, const std::string& prefix) const;
  std::string last_key() const;
  void ingest(const std::vector<rocksdb::IngestExternalFileArg>& batches) const;

 private:
  Database(const std::filesystem::path& directory, Settings settings, Access access);

  std::shared_ptr<CautiousFileSystem> file_system_;
  std::unique_ptr<rocksdb::Env> environment_;
  std::unique_ptr<rocksdb::DB> db_;
  std::map<std::string, std::unique_ptr<Family>> families_;
};

}  // namespace schottky::exporter::rocks
