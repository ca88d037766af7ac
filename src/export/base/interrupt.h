// Turns a request to stop into an exception, so that the query is cancelled and staged rows go.
#pragma once

#include <array>
#include <csignal>

#include "export/base/error.h"

namespace schottky::exporter {

// The signal that asked us to stop, or 0.
inline volatile std::sig_atomic_t stop_signal = 0;

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP};

// To be called once PostgreSQL is connected, since libpq waits on through a signal that is caught.
// A second signal ends the process at once, which every store survives.
inline void catch_interrupts() {
  // A closed socket or a limit on file size must be an error, which cleans up, and not a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  struct sigaction action = {};
  action.sa_handler = [](int number) { stop_signal = number; };
  action.sa_flags = SA_RESETHAND;
  for (const int number : kStopSignals) {
    struct sigaction inherited = {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);  // As under nohup.
  }
}

inline void check_for_interrupt() {
  if (stop_signal != 0) throw Error("interrupted");
}

// For a wait that a caught signal would not end. Until catch_interrupts(), one ends the process.
inline void die_of_interrupts() {
  for (const int number : kStopSignals) {
    if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  check_for_interrupt();
}

}  // namespace schottky::exporter
