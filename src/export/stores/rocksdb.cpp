// RocksDB: rows go into SST files, which one atomic ingestion adds together with the manifest.
#include <rocksdb/sst_file_writer.h>

#include <algorithm>

#include "export/base/handoff.h"
#include "export/stores/rocksdb_database.h"
#include "export/stores/staging.h"

namespace schottky::exporter {
namespace {

namespace fs = std::filesystem;
using rocks::check;
using rocks::Database;
using rocks::Family;
using rocks::Settings;

// A directory is a database from the moment that it has this file.
constexpr const char* kCurrent = "CURRENT";

using Paths = std::vector<std::string>;

// The SST files whose rows replace a range of one column family. Another thread writes them.
class Files {
 public:
  // Nothing is deleted if `end` is empty.
  Files(rocksdb::Options options, std::string stem, std::string start, std::string end)
      : options_(std::move(options)),
        stem_(std::move(stem)),
        deleted_to_(std::move(start)),
        end_(std::move(end)) {}

  void add(const Row& row) { rows_.add(row); }

  Paths finish() {
    rows_.finish();
    if (!file_ && deleted_to_ < end_) open_file();
    if (file_) finish_file(end_);
    return paths_;
  }

 private:
  // A file's index is held in memory until it is finished.
  static constexpr std::uint64_t kFileSize = 64 << 20;

  void write(std::string_view chunk) {
    while (!chunk.empty()) {
      const Row row = Handoff::take_row(chunk);
      if (!file_) open_file();
      check(file_->Put(row.key, row.value));
      if (file_->FileSize() >= kFileSize) finish_file(std::string(row.key) + '\0');
    }
  }

  void open_file() {
    paths_.push_back(stem_ + std::to_string(paths_.size()) + ".sst");
    file_ =
        std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(), options_, nullptr, false);
    check(file_->Open(paths_.back()));
  }

  // Each file deletes the old rows up to its own end. A range deletion spares the rows of its own
  // file, and reaches no other new file.
  void finish_file(const std::string& file_end) {
    const std::string& end = std::min(file_end, end_);
    if (deleted_to_ < end) {
      check(file_->DeleteRange(deleted_to_, end));
      deleted_to_ = end;
    }
    check(file_->Finish());
    file_.reset();
  }

  rocksdb::Options options_;
  std::string stem_;
  std::string deleted_to_;
  std::string end_;
  std::unique_ptr<rocksdb::SstFileWriter> file_;
  Paths paths_;
  Handoff rows_{[this](std::string_view chunk) { write(chunk); }};
};

// The database is opened for writing only in commit(), when nothing is left to refuse.
class RocksStore final : public Store {
 public:
  RocksStore(const std::string& directory, Access access) : directory_(directory) {
    if (access == Access::kWrite) claim_directory();
    const bool exists = fs::exists(directory_ / kCurrent);
    if (access == Access::kWrite && exists) {
      lock_.emplace(directory_);
      settings_ = Settings::saved(directory_, access);
    } else if (access == Access::kWrite) {
      settings_ = Settings::create(staged_database());
    }
    if (exists) database_ = Database::read(directory_);
  }

  std::string name() const override { return "rocksdb:" + directory_.string(); }

  Manifests manifests() override {
    if (!database_) return {};
    return read_manifests(*database_->scan(database_->manifests(), kManifestKey));
  }

  std::unique_ptr<Cursor> scan(const std::string& prefix) override {
    if (!database_) return std::make_unique<EmptyCursor>();
    return database_->scan(database_->data(), prefix);
  }

  void begin(const Load& load) override {
    staging_->sync_ahead();
    prefix_ = load.prefix;
    if (load.previous.rows > 0) previous_end_ = end_of_previous();
    rows_ = std::make_unique<Files>(settings_.of_family(rocksdb::kDefaultColumnFamilyName),
                                    *staging_ / "rows", prefix_, previous_end_);
    const std::string start = kLocatorKey + prefix_;
    locators_ = std::make_unique<Files>(settings_.of_family(kManifestTable), *staging_ / "locators",
                                        start, load.was_followed ? end_of(start).value_or("") : "");
  }

  void put(const Row& row) override { rows_->add(row); }

  void put_locator(const Row& locator) override {
    locators_->add({(kLocatorKey + prefix_).append(locator.key), locator.value});
  }

  void commit(const std::string& manifest) override {
    Files manifest_file(settings_.of_family(kManifestTable), *staging_ / "manifest", "", "");
    manifest_file.add({kManifestKey + prefix_, manifest});
    const Paths rows = rows_->finish();
    Paths records = locators_->finish();
    records.push_back(manifest_file.finish().front());

    if (database_) {
      database_.reset();
      database_ = Database::write(directory_, settings_);
      ingest(*database_, rows, records);
      if (!previous_end_.empty()) reclaim_space();
    } else {
      ingest(*Database::write(staged_database(), settings_), rows, records);
      publish();
    }
  }

 private:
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
    return database_->last_key() + '\0';
  }

  static void ingest(const Database& database, const Paths& rows, const Paths& records) {
    std::vector<rocksdb::IngestExternalFileArg> batches;
    const auto add = [&](Family* family, const Paths& paths) {
      rocksdb::IngestExternalFileArg& batch = batches.emplace_back();
      batch.column_family = family;
      batch.external_files = paths;
      batch.options.move_files = true;
      batch.options.write_global_seqno = false;
    };
    add(database.manifests(), records);
    if (!rows.empty()) add(database.data(), rows);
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
  std::optional<rocks::WriterLock> lock_;
  Settings settings_;
  std::unique_ptr<Database> database_;

  std::string prefix_;
  std::string previous_end_;  // Above the rows to delete; empty if there are none.
  std::unique_ptr<Files> rows_;
  std::unique_ptr<Files> locators_;
};

}  // namespace

std::unique_ptr<Store> open_rocksdb(const Target& target, Access access) {
  return std::make_unique<RocksStore>(target.place(), access);
}

}  // namespace schottky::exporter
