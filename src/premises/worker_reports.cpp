#include "premises/worker_reports.h"

#include <unistd.h>

extern "C" {
#include <access/xact.h>
#include <common/file_utils.h>
#include <storage/fd.h>
#include <storage/proc.h>
}

namespace schottky::premises {
namespace {

// The server empties this folder when it starts.
constexpr const char* kFolder = "base/" PG_TEMP_FILES_DIR;

using Path = std::array<char, 64>;

Path path_of_reports() {
  Path path;
  snprintf(path.data(), path.size(), "%s/%s%d.schottky", kFolder, PG_TEMP_FILE_PREFIX,
           MyProc->lockGroupLeader->pid);
  return path;
}

// From its first parallel query on, so that other backends never look for the file.
bool is_leader() { return MyProc->lockGroupLeader == MyProc; }

[[noreturn]] void fail(const char* action, const Path& path) {
  ereport(ERROR, errcode_for_file_access(),
          errmsg("could not %s file \"%s\": %m", action, path.data()));
}

}  // namespace

void report_to_leader(const Premise& premise, Mark mark) {
  const WorkerReport report = {premise, mark, GetCurrentTransactionStartTimestamp()};
  const Path path = path_of_reports();
  MakePGDirectory(kFolder);  // if that fails, so does the next step
  const int file = OpenTransientFile(path.data(), O_WRONLY | O_CREAT | O_APPEND | PG_BINARY);
  errno = file < 0 ? errno : ENOSPC;  // a short write sets none
  if (file < 0 || write(file, &report, sizeof report) != sizeof report) fail("write to", path);
  CloseTransientFile(file);
}

std::span<WorkerReport> take_worker_reports() {
  if (!is_leader()) return {};
  const Path path = path_of_reports();
  const int file = OpenTransientFile(path.data(), O_RDONLY | PG_BINARY);
  if (file < 0 && errno == ENOENT) return {};
  if (file < 0) fail("open", path);

  pg::Vector<WorkerReport> reports;
  WorkerReport report;
  for (ssize_t size = 0; (size = read(file, &report, sizeof report)) != 0;) {
    if (size != sizeof report) fail("read", path);
    // The others were left while this library was not loaded, or for an earlier process.
    if (report.transaction_start == GetCurrentTransactionStartTimestamp()) reports.push(report);
  }
  CloseTransientFile(file);
  unlink(path.data());
  return reports.items();
}

void discard_worker_reports() {
  if (is_leader()) unlink(path_of_reports().data());
}

}  // namespace schottky::premises
