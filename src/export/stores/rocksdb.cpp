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
      database_.reset();
      database_ = Database::write(directory_, settings_);
      ingest(*database_, manifest_path);
      if (!previous_end_.empty()) reclaim_space();
    } else {
      ingest(*Database::write(staged_database(), settings_), manifest_path);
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
    return database_->last_key() + '\0';
  }

  std::unique_ptr<rocksdb::SstFileWriter> new_file(const std::string& path,
                                                   const std::string& family_name) const {
    const rocksdb::Options options = settings_.of_family(family_name);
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
  std::optional<rocks::WriterLock> lock_;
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

std::unique_ptr<Store> open_rocksdb(const Target& target, Access access) {
  return std::make_unique<RocksStore>(target.place(), access);
}

}  // namespace schottky::exporter
