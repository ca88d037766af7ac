// schottky-export: runs the job that the command line names, and reports its failure.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <tuple>

#include "export/base/interrupt.h"
#include "export/commands.h"

namespace schottky::exporter {
namespace {

constexpr int kFailure = 2;  // 1 means that --check found differences.

// A store or a connection would get a closed stream's number, and with it all that we print.
// Writing to these stand-ins fails, as it would have before.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) {
      throw system_failure("open", "/dev/null");
    }
  }
}

// LMDB and files are read through a memory map, whose only way to report a failure is SIGBUS.
// Every store survives an exit at any point.
void report_unreadable_map(int /*signal*/) {
  constexpr std::string_view kMessage =
      "schottky-export: error: the store's file is cut short, or its disk has failed\n"
      "schottky-export: hint: Restore it, or export to a new target.\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kFailure);
}

int run(int argc, char** argv) {
  occupy_closed_streams();
  std::signal(SIGBUS, report_unreadable_map);
  std::optional<Options> options = parse_options(argc, argv);
  if (!options) return 0;
  if (options->mode == Mode::kCheck) return run_check(*options);
  if (options->as_json) return run_json_scan(*options);
  if (options->mode == Mode::kScan) return run_scan(*options);
  if (options->mode == Mode::kDropSlot) return run_drop_slot(*options);
  if (options->follows) return run_follow(*options);
  return run_export(*options);
}

void report(const char* part, const std::string& text) {
  if (!text.empty()) std::fprintf(stderr, "schottky-export: %s: %s\n", part, text.c_str());
}

int fail(const Error& error) {
  if (stop_signal != SIGPIPE) {
    report("error", error.what());
    report("detail", error.detail);
    report("hint", error.hint);
  }
  // A shell stops a script only if the program dies of the signal.
  if (stop_signal != 0) {
    std::signal(stop_signal, SIG_DFL);
    std::raise(stop_signal);
  }
  return kFailure;
}

}  // namespace
}  // namespace schottky::exporter

int main(int argc, char** argv) {
  using namespace schottky::exporter;
  try {
    return run(argc, argv);
  } catch (const Error& error) {
    return fail(error);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(system_failure("access", error.path1(), error.code().value()));
  } catch (const std::exception& error) {
    return fail(Error(error.what()));
  }
}
