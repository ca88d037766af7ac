// schottky-export: runs the job that the command line names, and reports its failure.
#include <csignal>
#include <cstdio>

#include "export/base/interrupt.h"
#include "export/commands.h"

namespace schottky::exporter {
namespace {

constexpr int kFailure = 2;  // 1 means that --check found differences.

int run(int argc, char** argv) {
  std::optional<Options> options = parse_options(argc, argv);
  if (!options) return 0;
  Server server(options->login);

  // A closed socket or a limit on file size must be an error, which cleans up, and not a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  catch_interrupts();

  const Mode mode = options->mode;
  const bool reads = mode == Mode::kCheck || mode == Mode::kScan;
  const auto store = open_store(options->target, reads ? Access::kRead : Access::kWrite);
  if (mode == Mode::kCheck) return run_check(server, *store, *options);
  if (mode == Mode::kScan) return run_scan(server, *store, *options);
  return run_export(server, *store, *options);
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
  } catch (const std::exception& error) {
    return fail(Error(error.what()));
  }
}
