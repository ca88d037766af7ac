// Where an export to the file system is put together, and the few system calls that publish it.
#include "export/stores/staging.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>

#include "export/base/error.h"

namespace schottky::exporter {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::milliseconds kSyncInterval{50};
constexpr mode_t kPrivate = 0700;
constexpr mode_t kByUmask = 0777;
constexpr mode_t kFileByUmask = 0666;

// Returns false if it was there already.
bool make_directory(const fs::path& path, mode_t mode) {
  if (mkdir(path.c_str(), mode) == 0) return true;
  if (errno != EEXIST) throw system_failure("create directory", path);
  return false;
}

File open_private_directory(const fs::path& path) {
  make_directory(path, kPrivate);
  return {path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW};
}

}  // namespace

File::File(const fs::path& path, int flags)
    : path_(path), descriptor_(open(path.c_str(), flags | O_CLOEXEC, kFileByUmask)) {
  if (descriptor_ < 0) throw system_failure("open", path_);
}

File::~File() { close(descriptor_); }

void File::sync() const {
  if (fsync(descriptor_) != 0) throw system_failure("sync", path_);
}

Staging::Staging(const fs::path& directory, const std::function<void()>& recover)
    : directory_(fs::absolute(directory)),
      made_parent_(make_directory(directory_.parent_path(), kByUmask)),
      lock_(open_private_directory(directory_)) {
  // The holder may have removed the directory between our opening and locking it.
  struct stat locked = {};
  struct stat named = {};
  if (flock(lock_.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw system_failure("lock", directory_);
  } else if (fstat(lock_.descriptor(), &locked) == 0 && lstat(directory_.c_str(), &named) == 0 &&
             locked.st_ino == named.st_ino) {
    if (recover) recover();
    for (const auto& leftover : fs::directory_iterator(directory_)) fs::remove_all(leftover);
    return;
  }
  throw Outage("another export is writing to this target", "Wait until it has finished.",
               "It holds the lock on \"" + directory_.string() + "\".");
}

Staging::~Staging() {
  syncer_ = {};
  std::error_code ignored;
  fs::remove_all(directory_, ignored);
  if (made_parent_) rmdir(directory_.parent_path().c_str());
}

void Staging::sync_ahead() {
  syncer_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, kSyncInterval, [&] { return stop.stop_requested(); })) {
      try {
        for (const auto& entry : fs::directory_iterator(directory_)) File(entry, O_RDONLY).sync();
      } catch (const std::exception&) {
        return;  // The writer has its own descriptor, on which it is told of any failure too.
      }
    }
  });
}

void Staging::sync_parent() const {
  File(directory_.parent_path(), O_RDONLY).sync();
  if (made_parent_) File(directory_.parent_path() / "..", O_RDONLY).sync();
}

}  // namespace schottky::exporter
