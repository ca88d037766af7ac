// Preloaded into the exporter, counts the calls that change a file or send to Valkey. At call
// number KILL_AT the process is killed; from FULL_AT on, the disk is full; at CUT_AT, the
// connection is cut.
#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace {

long setting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? -1 : std::atol(text);
}

std::atomic<long> calls = 0;

long count_call() {
  const long call = ++calls;
  if (call == setting("KILL_AT")) std::raise(SIGKILL);
  return call;
}

// Of a run of calls to one function, only the first two count: the rest are more of the same.
bool disk_is_full(const char* function) {
  static thread_local std::array<const char*, 2> last{};
  const bool repeated = last[0] == function && last[1] == function;
  last = {last[1], function};
  const long call = repeated ? calls.load() : count_call();
  return setting("FULL_AT") > 0 && call >= setting("FULL_AT");
}

template <typename Result, typename... Arguments>
Result call_libc(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <typename Result, typename... Arguments>
Result change_disk(const char* name, Arguments... arguments) {
  if (!disk_is_full(name)) return call_libc<Result>(name, arguments...);
  errno = ENOSPC;
  return -1;
}

bool is_tcp(int descriptor) {
  sockaddr_storage address = {};
  socklen_t size = sizeof address;
  return getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
         address.ss_family == AF_INET;
}

}  // namespace

// The labels give these libc's names without clashing with its declarations.
ssize_t faulty_write(int, const void*, size_t) asm("write");
ssize_t faulty_pwrite(int, const void*, size_t, off_t) asm("pwrite");
ssize_t faulty_writev(int, const void*, int) asm("writev");
int faulty_fsync(int) asm("fsync");
int faulty_fdatasync(int) asm("fdatasync");
int faulty_rename(const char*, const char*) asm("rename");
int faulty_link(const char*, const char*) asm("link");

ssize_t faulty_write(int descriptor, const void* data, size_t size) {
  if (descriptor <= 2) return call_libc<ssize_t>("write", descriptor, data, size);
  if (!is_tcp(descriptor)) return change_disk<ssize_t>("write", descriptor, data, size);
  if (count_call() == setting("CUT_AT")) shutdown(descriptor, SHUT_RDWR);
  return call_libc<ssize_t>("write", descriptor, data, size);
}

ssize_t faulty_pwrite(int descriptor, const void* data, size_t size, off_t offset) {
  return change_disk<ssize_t>("pwrite", descriptor, data, size, offset);
}

ssize_t faulty_writev(int descriptor, const void* pieces, int count) {
  return change_disk<ssize_t>("writev", descriptor, pieces, count);
}

int faulty_fsync(int descriptor) { return change_disk<int>("fsync", descriptor); }
int faulty_fdatasync(int descriptor) { return change_disk<int>("fdatasync", descriptor); }
int faulty_rename(const char* from, const char* to) { return change_disk<int>("rename", from, to); }
int faulty_link(const char* from, const char* to) { return change_disk<int>("link", from, to); }
