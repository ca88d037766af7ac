// Opens a RocksDB database that may belong to another program, without harm to it.
#include "export/stores/rocksdb_database.h"

#include <rocksdb/convenience.h>
#include <rocksdb/file_system.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/utilities/options_util.h>
#include <rocksdb/version.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "export/base/interrupt.h"

namespace schottky::exporter::rocks {

namespace fs = std::filesystem;

namespace {

bool is_options_file(const fs::path& path) {
  return path.filename().string().starts_with("OPTIONS-") && !path.has_extension();
}

bool is_ours(const rocksdb::ColumnFamilyDescriptor& family) {
  return family.name == rocksdb::kDefaultColumnFamilyName || family.name == kManifestTable;
}

// RocksDB would save every option that it knows, and an older reader rejects the file for any that
// it does not. These are the formats that every build since 6.6 reads. Large blocks suit ranges.
std::string portable_options() {
  std::string text =
      "[Version]\n rocksdb_version=6.6.0\n options_file_version=1.1\n"
      "[DBOptions]\n keep_log_file_num=3\n";
  for (const std::string family : {rocksdb::kDefaultColumnFamilyName.c_str(), kManifestTable}) {
    text.append("[CFOptions \"").append(family).append("\"]\n compression=kSnappyCompression\n");
    text.append("[TableOptions/BlockBasedTable \"").append(family).append("\"]\n");
    text.append(" format_version=5\n checksum=kCRC32c\n block_size=16384\n");
  }
  return text;
}

// Lets a reader replay a log that has the owner's merges. Reading a merged key fails.
class UnknownMerge final : public rocksdb::MergeOperator {
 public:
  const char* Name() const override { return "UnknownMerge"; }
  bool FullMergeV2(const MergeOperationInput& /*input*/,
                   MergeOperationOutput* /*output*/) const override {
    return false;
  }
};

// Spares a reader the directory that it would need for a log of its own.
class NoLog final : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// A writer appends to a MANIFEST before it deletes any file that a reader could need.
std::map<fs::path, std::uintmax_t> manifest_sizes(const fs::path& directory) {
  std::map<fs::path, std::uintmax_t> sizes;
  for (const auto& entry : fs::directory_iterator(directory)) {
    std::error_code deleted;
    if (entry.path().filename().string().starts_with("MANIFEST-")) {
      sizes[entry.path()] = entry.file_size(deleted);
    }
  }
  return sizes;
}

rocksdb::ReadOptions scan_options() {
  rocksdb::ReadOptions options;
  options.total_order_seek = true;
  options.fill_cache = false;
  return options;
}

// Of options that we can reproduce, those with which an export would cost somebody rows.
void refuse_harmful(const Settings& settings, const fs::path& directory) {
  const char* const way_out = "Export to a directory of its own.";
  for (const auto& family : settings.families) {
    if (family.options.compaction_style != rocksdb::kCompactionStyleFIFO) continue;
    if (!is_ours(family)) continue;
    throw Error("\"" + directory.string() + "\" drops its oldest rows to make room", way_out,
                "Column family \"" + family.name + "\" has FIFO compaction.");
  }
  // A copy or checkpoint still names the original's logs, which opening it would replay and delete.
  const std::string& logs = settings.options.wal_dir;
  if (std::error_code missing; !logs.empty() && !fs::equivalent(logs, directory, missing)) {
    throw Error("the write-ahead log of \"" + directory.string() + "\" may be another database's",
                way_out, "Its saved options have wal_dir=" + logs + ".");
  }
}

class RocksCursor final : public Cursor {
 public:
  RocksCursor(rocksdb::DB& db, Family* family, const std::string& prefix)
      : prefix_(prefix), end_(end_of(prefix).value_or("")), bound_(end_) {
    rocksdb::ReadOptions options = scan_options();
    // The key after our last may be one that only the owner can merge.
    if (!end_.empty()) options.iterate_upper_bound = &bound_;
    iterator_.reset(db.NewIterator(options, family));
  }

  std::optional<Row> next() override {
    std::exchange(started_, true) ? iterator_->Next() : iterator_->Seek(prefix_);
    if (iterator_->Valid()) {
      return Row{iterator_->key().ToStringView(), iterator_->value().ToStringView()};
    }
    check(iterator_->status());
    return std::nullopt;
  }

 private:
  std::string prefix_;
  std::string end_;
  rocksdb::Slice bound_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  bool started_ = false;
};

}  // namespace

// Keeps a writer from three things that RocksDB has no options against.
class CautiousFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  explicit CautiousFileSystem(const fs::path& directory)
      : FileSystemWrapper(rocksdb::FileSystem::Default()) {
    std::string name;
    check(rocksdb::GetLatestOptionsFileName(directory, rocksdb::Env::Default(), &name));
    saved_options_ = directory / name;
  }

  ~CautiousFileSystem() override {
    std::error_code ignored;
    for (const std::string& link : links_) fs::remove(link, ignored);
  }

  const char* Name() const override { return "CautiousFileSystem"; }

  // Our caller has held the lock since before it first read the database.
  rocksdb::IOStatus LockFile(const std::string& /*path*/, const rocksdb::IOOptions& /*options*/,
                             rocksdb::FileLock** lock,
                             rocksdb::IODebugContext* /*debug*/) override {
    *lock = nullptr;
    return rocksdb::IOStatus::OK();
  }

  // Opening saves the options anew, in words that the owner's version may not know. A link to the
  // owner's file takes the place of that one until we are done.
  rocksdb::IOStatus RenameFile(const std::string& from, const std::string& to,
                               const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override {
    if (!is_options_file(to)) return target()->RenameFile(from, to, options, debug);
    target()->DeleteFile(from, options, debug).PermitUncheckedError();
    if (fs::path(to).filename() == saved_options_.filename()) return rocksdb::IOStatus::OK();
    rocksdb::IOStatus status = target()->LinkFile(saved_options_, to, options, debug);
    if (status.ok()) links_.push_back(to);
    return status;
  }

  // When syncing its MANIFEST fails, an ingestion deletes files that the MANIFEST may already list,
  // and the database never opens again. Files that are kept in vain go when it is next opened.
  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override {
    if (is_ingesting || is_options_file(path)) return rocksdb::IOStatus::OK();
    return target()->DeleteFile(path, options, debug);
  }

  std::atomic<bool> is_ingesting = false;

 private:
  fs::path saved_options_;
  std::vector<std::string> links_;
};

void check(const rocksdb::Status& status) {
  if (!status.ok()) throw Error("RocksDB failed: " + status.ToString());
}

Settings Settings::saved(const fs::path& directory, Access access) {
  rocksdb::ConfigOptions config;
  config.ignore_unknown_options = config.ignore_unsupported_options = access == Access::kRead;
  Settings settings;
  const rocksdb::Status status =
      rocksdb::LoadLatestOptions(config, directory, &settings.options, &settings.families);
  if (status.IsIOError()) check(status);
  if (!status.ok()) {
    throw Error(
        "the options of RocksDB database \"" + directory.string() + "\" cannot be reproduced",
        "Export to a directory of its own. Without its owner's merge operator, comparator "
        "or filter, or with an older RocksDB, writing to this one could lose data.",
        status.ToString());
  }
  // Adding the family ourselves would keep the owner's program from opening its database.
  if (std::ranges::count_if(settings.families, is_ours) < 2) {
    throw Error("\"" + directory.string() + "\" is a RocksDB database that holds no export",
                "Choose another directory, or let exports share this one by giving it a column "
                "family named \"schottky\".");
  }
  if (access == Access::kWrite) refuse_harmful(settings, directory);
  // By default, a log record that cannot be replayed is dropped with all that follow. This way only
  // a last record that was never finished is, and any other fails the opening.
  settings.options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  settings.options.paranoid_checks = true;
  settings.options.best_efforts_recovery = false;
  settings.options.error_if_exists = false;  // Saved by an owner that made sure it was the first.
  return settings;
}

Settings Settings::create(const fs::path& directory) {
  fs::create_directory(directory);
  check(rocksdb::WriteStringToFile(rocksdb::Env::Default(), portable_options(),
                                   directory / "OPTIONS-000001", true));
  Settings settings = saved(directory, Access::kWrite);
  settings.options.create_if_missing = true;
  settings.options.create_missing_column_families = true;
  return settings;
}

rocksdb::Options Settings::of_family(const std::string& name) const {
  return {options,
          std::ranges::find(families, name, &rocksdb::ColumnFamilyDescriptor::name)->options};
}

WriterLock::WriterLock(const fs::path& directory) {
  const rocksdb::Status status = rocksdb::Env::Default()->LockFile(directory / "LOCK", &lock_);
  if (status.ToString().find("While lock file") != std::string::npos) {
    throw Error("another program has \"" + directory.string() + "\" open for writing",
                "RocksDB admits one writer: close the database in the other program.");
  }
  check(status);
}

WriterLock::~WriterLock() { rocksdb::Env::Default()->UnlockFile(lock_).PermitUncheckedError(); }

// A secondary keeps its files open, but a writer can delete one before it has got that far. It then
// fails, or falls back to an older state for each column family.
std::unique_ptr<Database> Database::read(const fs::path& directory) {
  constexpr int kMaxAttempts = 50;
  for (int attempt = 1, quiet_failures = 0;; ++attempt) {
    check_for_interrupt();
    const auto before = manifest_sizes(directory);
    try {
      std::unique_ptr<Database> database(
          new Database(directory, Settings::saved(directory, Access::kRead), Access::kRead));
      if (manifest_sizes(directory) == before) return database;
    } catch (const Error&) {
      // One failure proves nothing: a log or options file goes some time after its replacement.
      if (manifest_sizes(directory) == before && ++quiet_failures == 3) throw;
    }
    if (attempt == kMaxAttempts) {
      throw Error("\"" + directory.string() + "\" kept changing while it was being opened",
                  "Run the command again, or read a checkpoint of the database.");
    }
  }
}

std::unique_ptr<Database> Database::write(const fs::path& directory, Settings settings) {
  return std::unique_ptr<Database>(new Database(directory, std::move(settings), Access::kWrite));
}

Database::Database(const fs::path& directory, Settings settings, Access access) {
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> opened;
#else
  rocksdb::DB* opened = nullptr;
#endif
  std::vector<Family*> handles;
  auto& [options, families] = settings;
  if (access == Access::kWrite) {
    file_system_ = std::make_shared<CautiousFileSystem>(directory);
    environment_ = rocksdb::NewCompositeEnv(file_system_);
    options.env = environment_.get();
    check(rocksdb::DB::Open(options, directory, families, &handles, &opened));
  } else {
    std::erase_if(families, std::not_fn(is_ours));
    for (auto& family : families) {
      auto& merge = family.options.merge_operator;
      if (!merge) merge = std::make_shared<UnknownMerge>();
    }
    options.max_open_files = -1;
    options.info_log = std::make_shared<NoLog>();
    check(rocksdb::DB::OpenAsSecondary(options, directory, "", families, &handles, &opened));
  }
  db_ = std::unique_ptr<rocksdb::DB>(std::move(opened));
  for (Family* handle : handles) families_[handle->GetName()].reset(handle);
  for (Family* family : {data(), manifests()}) {
    if (std::strcmp(family->GetComparator()->Name(), rocksdb::BytewiseComparator()->Name()) != 0) {
      throw Error("\"" + directory.string() + "\" does not order its keys bytewise");
    }
  }
}

std::unique_ptr<Cursor> Database::scan(Family* family, const std::string& prefix) const {
  return std::make_unique<RocksCursor>(*db_, family, prefix);
}

// There must be one.
std::string Database::last_key() const {
  const std::unique_ptr<rocksdb::Iterator> last(db_->NewIterator(scan_options(), data()));
  last->SeekToLast();
  check(last->status());
  return last->key().ToString();
}

void Database::ingest(const std::vector<rocksdb::IngestExternalFileArg>& batches) const {
  file_system_->is_ingesting = true;
  check(db_->IngestExternalFiles(batches));
  file_system_->is_ingesting = false;
}

}  // namespace schottky::exporter::rocks
