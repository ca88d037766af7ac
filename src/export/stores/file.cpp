// Sorted hex lines: in a file, which a rename replaces whole, or on standard output.
#include "export/stores/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "export/base/output.h"
#include "export/base/text.h"
#include "export/stores/staging.h"
#include "export/stores/store.h"

namespace schottky::exporter {
namespace {

namespace fs = std::filesystem;

// Starts a line that holds a manifest. It sorts before every hex digit.
constexpr std::string_view kHeader = "#manifest:";

void write_row(Output& output, const Row& row, bool has_values) {
  append_hex(output.text(), row.key);
  if (has_values) append_hex(output.text() += '\t', row.value);
  output.end_line();
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

class Mapping {
 public:
  explicit Mapping(const File& file) {
    const off_t size = lseek(file.descriptor(), 0, SEEK_END);
    if (size == 0) return;
    void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (data == MAP_FAILED) throw system_failure("map", file.path());
    text_ = {static_cast<const char*>(data), static_cast<std::size_t>(size)};
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(const_cast<char*>(text_.data()), text_.size()); }

  std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

// The offset of the first line whose key is not below `key`, by binary search.
std::size_t offset_of(std::string_view lines, std::string_view key) {
  const std::string digits = to_hex(key);
  std::size_t low = 0;
  std::size_t high = lines.size();
  while (low < high) {
    const std::size_t middle = low + (high - low) / 2;
    const std::size_t start = lines.substr(0, middle).rfind('\n') + 1;
    if (lines.substr(start, digits.size()) >= digits) {
      high = start;
    } else {
      low = std::min(lines.find('\n', middle), lines.size() - 1) + 1;
    }
  }
  return low;
}

class LineCursor final : public Cursor {
 public:
  explicit LineCursor(std::string_view lines) : lines_(lines) {}

  std::optional<Row> next() override {
    if (lines_.empty()) return std::nullopt;
    const std::string_view line = take_until(lines_, '\n');
    std::string_view rest = line;
    if (rest.ends_with('\r')) rest.remove_suffix(1);
    key_.swap(previous_key_);
    if (!from_hex(take_until(rest, '\t'), key_) || !from_hex(rest, value_) ||
        key_ <= previous_key_) {
      throw DamagedLine("the file has a line that is not hex or is out of order",
                        "Export to a new file, or if there is no --prefix, use --replace --force.",
                        "The line starts with \"" + std::string(line.substr(0, 60)) + "\".");
    }
    return Row{key_, value_};
  }

 private:
  std::string_view lines_;
  std::string previous_key_;
  std::string key_;
  std::string value_;
};

class FileStore final : public Store {
 public:
  FileStore(const std::string& path, Access access)
      : name_("file:" + path), path_(fs::weakly_canonical(fs::absolute(path))) {
    if (path.ends_with('/') || !path_.has_filename() || fs::is_directory(path_)) {
      throw Error(name_ + " names a directory", "Add the name of a file in it.");
    }
    if (fs::exists(path_) && !fs::is_regular_file(path_)) {
      throw Error(name_ + " is not a regular file", "Use --to - to write to a pipe or device.");
    }
    if (access == Access::kWrite)
      staging_ = std::make_unique<Staging>(path_.string() + "." + kStagingName);
    opened_ = status();
    if (opened_.st_nlink == 0) return;
    mapping_ = std::make_unique<Mapping>(File(path_, O_RDONLY));
    lines_ = mapping_->text();
    read_header();
  }

  std::string name() const override { return name_; }
  Manifests manifests() override { return manifests_; }

  std::unique_ptr<Cursor> scan(const std::string& prefix) override {
    const auto [start, end] = range_of(prefix);
    return std::make_unique<LineCursor>(lines_.substr(start, end - start));
  }

  std::optional<std::uint64_t> count(const std::string& prefix, bool /*has_values*/) override {
    const auto [start, end] = range_of(prefix);
    std::uint64_t rows = 0;
    for (auto rest = lines_.substr(start, end - start); !rest.empty(); ++rows)
      take_until(rest, '\n');
    return rows;
  }

  // The header is written twice, first with blanks where the new manifest will be.
  void begin(const Load& load) override {
    load_ = load;
    staging_->sync_ahead();
    file_ = std::make_unique<File>(*staging_ / "rows", O_WRONLY | O_CREAT | O_EXCL);
    output_ = std::make_unique<Output>(file_->descriptor(), file_->path());
    manifests_[load.prefix].assign(load.max_manifest_size, ' ');
    write_header();
    output_->write(lines_.substr(0, range_of(load.prefix).first));
  }

  void put(const Row& row) override { write_row(*output_, row, load_.has_values); }

  void commit(const std::string& manifest) override {
    output_->flush();
    output_->write(lines_.substr(range_of(load_.prefix).second));
    manifests_[load_.prefix].replace(0, manifest.size(), manifest);
    if (lseek(file_->descriptor(), 0, SEEK_SET) != 0)
      throw system_failure("seek in", file_->path());
    write_header();
    if (opened_.st_nlink > 0) keep_permissions();
    file_->sync();

    const struct stat now = status();
    if (now.st_ino != opened_.st_ino || now.st_size != opened_.st_size ||
        now.st_mtime != opened_.st_mtime) {
      throw changed_meanwhile();
    }
    fs::rename(file_->path(), path_);
    staging_->sync_parent();
  }

 private:
  // All zeros if there is no file.
  struct stat status() const {
    struct stat status = {};
    if (stat(path_.c_str(), &status) != 0 && errno != ENOENT) throw system_failure("stat", path_);
    return status;
  }

  void read_header() {
    const Error foreign(name_ + " holds something other than an export", "Choose another path.");
    if (!lines_.empty() && !lines_.starts_with(kHeader)) throw foreign;
    if (!lines_.empty() && !lines_.ends_with('\n')) {
      throw Error(name_ + " is cut short within a line", "Remove it, and export again.");
    }
    while (lines_.starts_with(kHeader)) {
      std::string_view line = take_until(lines_, '\n').substr(kHeader.size());
      std::string prefix;
      if (!from_hex(take_until(line, '\t'), prefix)) throw foreign;
      manifests_[prefix] = line;
    }
  }

  void write_header() {
    for (const auto& [prefix, manifest] : manifests_) {
      output_->write(std::string(kHeader) + to_hex(prefix) + '\t' + manifest + '\n');
    }
  }

  std::pair<std::size_t, std::size_t> range_of(const std::string& prefix) const {
    const std::size_t start = offset_of(lines_, prefix);
    const auto end = end_of(prefix);
    return {start, end ? start + offset_of(lines_.substr(start), *end) : lines_.size()};
  }

  // Only root can keep the owner. Rights of a group that cannot be kept must not pass to another.
  void keep_permissions() const {
    const int descriptor = file_->descriptor();
    const bool same_group = fchown(descriptor, opened_.st_uid, opened_.st_gid) == 0 ||
                            fchown(descriptor, -1, opened_.st_gid) == 0;
    if (fchmod(descriptor, opened_.st_mode & (same_group ? 0777 : 0707)) != 0) {
      throw system_failure("set the permissions of", file_->path());
    }
  }

  std::string name_;
  fs::path path_;
  std::unique_ptr<Staging> staging_;
  struct stat opened_ = {};
  std::unique_ptr<Mapping> mapping_;
  std::string_view lines_;  // Those after the header.
  Manifests manifests_;

  Load load_;
  std::unique_ptr<File> file_;
  std::unique_ptr<Output> output_;
};

// Holds the lines back in a temporary file, so that a failed export feeds its loader nothing.
class StandardOutput final : public Store {
 public:
  std::string name() const override { return "standard output"; }
  Manifests manifests() override { return {}; }

  std::unique_ptr<Cursor> scan(const std::string& /*prefix*/) override {
    return std::make_unique<EmptyCursor>();
  }

  void begin(const Load& load) override {
    has_values_ = load.has_values;
    std::string path = fs::temp_directory_path() / "schottky-export.XXXXXX";
    const int created = mkstemp(path.data());
    if (created < 0) throw system_failure("create", path);
    file_ = std::make_unique<File>(path, O_RDWR);
    close(created);
    fs::remove(path);
    output_ = std::make_unique<Output>(file_->descriptor(), path);
  }

  void put(const Row& row) override { write_row(*output_, row, has_values_); }

  void commit(const std::string& /*manifest*/) override {
    output_->flush();
    Output().write(Mapping(*file_).text());
  }

 private:
  bool has_values_ = false;
  std::unique_ptr<File> file_;
  std::unique_ptr<Output> output_;
};

}  // namespace

std::unique_ptr<Store> open_file(const Target& target, Access access) {
  return std::make_unique<FileStore>(target.place(), access);
}

std::unique_ptr<Store> open_standard_output() { return std::make_unique<StandardOutput>(); }

}  // namespace schottky::exporter
