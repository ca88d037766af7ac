// RocksDB: rows go into SST files, which one atomic ingestion adds together with the manifest.
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/file_system.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/options_util.h>
#include <rocksdb/version.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "export/base/handoff.h"
#include "export/stores/staging.h"
#include "export/stores/store.h"

namespace schottky::exporter {
namespace {

namespace fs = std::filesystem;
using Family = rocksdb::ColumnFamilyHandle;

// A directory is a database from the moment that it has this file.
constexpr const char* kCurrent = "CURRENT";

void check(const rocksdb::Status& status) {
  if (status.ok()) return;
  const std::string message = status.ToString();
  const bool locked = message.find("While lock file") != std::string::npos;
  throw Error("RocksDB failed: " + message,
              locked ? "RocksDB admits one writer: close the database in the other program." : "");
}

// When syncing its MANIFEST fails, an ingestion deletes files that the MANIFEST may already list,
// and the database never opens again. Files that are kept in vain go when it is next opened.
class CautiousFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  CautiousFileSystem() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}

  const char* Name() const override { return "CautiousFileSystem"; }

  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override {
    return keeps_files ? rocksdb::IOStatus::OK() : target()->DeleteFile(path, options, debug);
  }

  std::atomic<bool> keeps_files = false;
};

struct Settings {
  rocksdb::DBOptions options;
  std::vector<rocksdb::ColumnFamilyDescriptor> families;
};

Settings new_settings() {
  rocksdb::BlockBasedTableOptions table;
  table.format_version = 5;     // The reader's RocksDB may be older than ours.
  table.block_size = 16 << 10;  // Exports are read in ranges.
  rocksdb::ColumnFamilyOptions family;
  family.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  Settings settings{{}, {{rocksdb::kDefaultColumnFamilyName, family}, {kManifestTable, family}}};
  settings.options.create_if_missing = true;
  settings.options.create_missing_column_families = true;
  settings.options.keep_log_file_num = 3;
  return settings;
}

// An existing database is opened as its owner last configured it.
Settings saved_settings(const fs::path& directory) {
  rocksdb::ConfigOptions config;
  config.ignore_unknown_options = true;
  Settings settings;
  check(rocksdb::LoadLatestOptions(config, directory, &settings.options, &settings.families));

  // Adding the family ourselves would keep the owner's program from opening its database.
  if (std::ranges::count(settings.families, kManifestTable,
                         &rocksdb::ColumnFamilyDescriptor::name) == 0) {
    throw Error("\"" + directory.string() + "\" is a RocksDB database that holds no export",
                "Choose another directory, or let exports share this one by giving it a column "
                "family named \"schottky\".");
  }
  return settings;
}

class Database {
 public:
  Database(const fs::path& directory, Settings settings, Access access) {
#if ROCKSDB_MAJOR >= 10
    std::unique_ptr<rocksdb::DB> opened;
#else
    rocksdb::DB* opened = nullptr;
#endif
    std::vector<Family*> handles;
    if (access == Access::kWrite) {
      settings.options.env = environment_.get();
      check(rocksdb::DB::Open(settings.options, directory, settings.families, &handles, &opened));
    } else {
      check(rocksdb::DB::OpenForReadOnly(settings.options, directory, settings.families, &handles,
                                         &opened));
    }
    db_ = std::unique_ptr<rocksdb::DB>(std::move(opened));
    for (Family* handle : handles) families_[handle->GetName()].reset(handle);
    if (std::strcmp(data()->GetComparator()->Name(), rocksdb::BytewiseComparator()->Name()) != 0) {
      throw Error("\"" + directory.string() + "\" does not order its keys bytewise");
    }
  }

  rocksdb::DB* operator->() const { return db_.get(); }
  Family* data() const { return families_.at(rocksdb::kDefaultColumnFamilyName).get(); }
  Family* manifests() const { return families_.at(kManifestTable).get(); }

  std::unique_ptr<rocksdb::Iterator> iterator(Family* family) const {
    rocksdb::ReadOptions options;
    options.total_order_seek = true;
    options.fill_cache = false;
    return std::unique_ptr<rocksdb::Iterator>(db_->NewIterator(options, family));
  }

  void ingest(const std::vector<rocksdb::IngestExternalFileArg>& batches) const {
    file_system_->keeps_files = true;
    check(db_->IngestExternalFiles(batches));
    file_system_->keeps_files = false;
  }

 private:
  std::shared_ptr<CautiousFileSystem> file_system_ = std::make_shared<CautiousFileSystem>();
  std::unique_ptr<rocksdb::Env> environment_ = rocksdb::NewCompositeEnv(file_system_);
  std::unique_ptr<rocksdb::DB> db_;
  std::map<std::string, std::unique_ptr<Family>> families_;
};

class RocksCursor final : public Cursor {
 public:
  RocksCursor(std::unique_ptr<rocksdb::Iterator> iterator, std::string prefix)
      : iterator_(std::move(iterator)), prefix_(std::move(prefix)) {}

  std::optional<Row> next() override {
    std::exchange(started_, true) ? iterator_->Next() : iterator_->Seek(prefix_);
    if (iterator_->Valid() && iterator_->key().starts_with(prefix_)) {
      return Row{iterator_->key().ToStringView(), iterator_->value().ToStringView()};
    }
    check(iterator_->status());
    return std::nullopt;
  }

 private:
  std::unique_ptr<rocksdb::Iterator> iterator_;
  std::string prefix_;
  bool started_ = false;
};

class RocksStore final : public Store {
 public:
  RocksStore(const std::string& directory, Access access) : directory_(directory) {
    if (access == Access::kWrite) claim_directory();
    const bool exists = fs::exists(directory_ / kCurrent);
    settings_ = exists ? saved_settings(directory_) : new_settings();
    if (exists) database_ = std::make_unique<Database>(directory_, settings_, access);
  }

  std::string name() const override { return "rocksdb:" + directory_.string(); }

  Manifests manifests() override {
    if (!database_) return {};
    RocksCursor rows(database_->iterator(database_->manifests()), kManifestKey);
    return read_manifests(rows);
  }

  std::unique_ptr<Cursor> scan(const std::string& prefix) override {
    if (!database_) return std::make_unique<EmptyCursor>();
    return std::make_unique<RocksCursor>(database_->iterator(database_->data()), prefix);
  }

  void begin(const Load& load) override {
    staging_->sync_ahead();
    prefix_ = deleted_to_ = load.prefix;
    if (load.previous.rows > 0) previous_end_ = end_of_previous();
  }

  void put(const Row& row) override { rows_.add(row); }

  void commit(const std::string& manifest) override {
    rows_.finish();
    if (!file_ && deleted_to_ < previous_end_) open_file();
    if (file_) finish_file(previous_end_);

    const std::string manifest_path = *staging_ / "manifest.sst";
    const auto manifest_file = new_file(manifest_path, kManifestTable);
    check(manifest_file->Put(kManifestKey + prefix_, manifest));
    check(manifest_file->Finish());

    if (database_) {
      ingest(*database_, manifest_path);
      if (!previous_end_.empty()) reclaim_space();
    } else {
      ingest(Database(staged_database(), settings_, Access::kWrite), manifest_path);
      publish();
    }
  }

 private:
  // A file's index is held in memory until it is finished.
  static constexpr std::uint64_t kFileSize = 64 << 20;

  // RocksDB deletes files whose names look like its own, so it needs a directory to itself.
  void claim_directory() {
    staging_ = std::make_unique<Staging>(directory_ / kStagingName, [this] { undo_publishing(); });
    if (fs::exists(directory_ / kCurrent)) return;
    for (const auto& entry : fs::directory_iterator(directory_)) {
      const fs::path file = entry.path().filename();
      if (file == kStagingName || file == "lost+found") continue;
      throw Error("\"" + directory_.string() + "\" holds files but no RocksDB database",
                  "Choose a new or empty directory.");
    }
  }

  std::string end_of_previous() const {
    if (const auto end = end_of(prefix_)) return *end;
    const auto last = database_->iterator(database_->data());
    last->SeekToLast();
    check(last->status());
    return last->key().ToString() + '\0';
  }

  std::unique_ptr<rocksdb::SstFileWriter> new_file(const std::string& path,
                                                   const std::string& family_name) const {
    const auto family =
        std::ranges::find(settings_.families, family_name, &rocksdb::ColumnFamilyDescriptor::name);
    const rocksdb::Options options(settings_.options, family->options);
    auto file =
        std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(), options, nullptr, false);
    check(file->Open(path));
    return file;
  }

  // Runs on another thread, which has the files to itself until commit().
  void write(std::string_view chunk) {
    while (!chunk.empty()) {
      const Row row = Handoff::take_row(chunk);
      if (!file_) open_file();
      check(file_->Put(row.key, row.value));
      if (file_->FileSize() >= kFileSize) finish_file(std::string(row.key) + '\0');
    }
  }

  void open_file() {
    paths_.push_back(*staging_ / (std::to_string(paths_.size()) + ".sst"));
    file_ = new_file(paths_.back(), rocksdb::kDefaultColumnFamilyName);
  }

  // Each file deletes the old rows up to its own end. A range deletion spares the rows of its own
  // file, and reaches no other new file.
  void finish_file(const std::string& file_end) {
    const std::string& end = std::min(file_end, previous_end_);
    if (deleted_to_ < end) {
      check(file_->DeleteRange(deleted_to_, end));
      deleted_to_ = end;
    }
    check(file_->Finish());
    file_.reset();
  }

  void ingest(const Database& database, const std::string& manifest_path) const {
    std::vector<rocksdb::IngestExternalFileArg> batches;
    const auto add = [&](Family* family, const std::vector<std::string>& paths) {
      rocksdb::IngestExternalFileArg& batch = batches.emplace_back();
      batch.column_family = family;
      batch.external_files = paths;
      batch.options.move_files = true;
      batch.options.write_global_seqno = false;
    };
    add(database.manifests(), {manifest_path});
    if (!paths_.empty()) add(database.data(), paths_);
    database.ingest(batches);
  }

  // The export has been committed, so a failure here only leaves the work to a later compaction.
  void reclaim_space() const {
    const Database& database = *database_;
    const rocksdb::Slice start = prefix_;
    const rocksdb::Slice end = previous_end_;
    database->CompactRange({}, database.data(), &start, &end).PermitUncheckedError();
    database->CompactRange({}, database.manifests(), nullptr, nullptr).PermitUncheckedError();
  }

  fs::path staged_database() const { return directory_ / kStagingName / "database"; }

  // Moves a new database into place, CURRENT last.
  void publish() const {
    const fs::path staged = staged_database();
    if (fs::exists(directory_ / kCurrent)) throw changed_meanwhile();
    try {
      for (const auto& entry : fs::directory_iterator(staged)) {
        const fs::path file = entry.path().filename();
        if (file != kCurrent) fs::rename(entry, directory_ / file);
      }
      staging_->sync_parent();
      fs::rename(staged / kCurrent, directory_ / kCurrent);
    } catch (const std::exception&) {
      undo_publishing();
      throw;
    }
    staging_->sync_parent();
  }

  // Removes the files of a publish() that did not get as far as CURRENT.
  void undo_publishing() const {
    if (fs::exists(directory_ / kCurrent) || !fs::exists(staged_database() / kCurrent)) return;
    rocksdb::DestroyDB(directory_, rocksdb::Options()).PermitUncheckedError();
  }

  fs::path directory_;
  std::unique_ptr<Staging> staging_;
  Settings settings_;
  std::unique_ptr<Database> database_;

  std::string prefix_;
  std::string previous_end_;  // Above the rows to delete; empty if there are none.
  std::string deleted_to_;
  std::unique_ptr<rocksdb::SstFileWriter> file_;
  std::vector<std::string> paths_;
  Handoff rows_{[this](std::string_view chunk) { write(chunk); }};
};

}  // namespace

std::unique_ptr<Store> open_rocksdb(const std::string& location, Access access) {
  return std::make_unique<RocksStore>(location, access);
}

}  // namespace schottky::exporter
