// Runs one follower after another until it is stopped, and then leaves nothing on the server.
#include <thread>

#include "export/base/interrupt.h"
#include "export/commands.h"
#include "export/follower.h"

namespace schottky::exporter {
namespace {

using namespace std::chrono_literals;

void back_off(History& history, const Error& cause) {
  constexpr auto kFirstDelay = 50ms;
  constexpr int kMaxDoublings = 7;
  const auto delay = kFirstDelay * (1 << std::min(history.failures++, kMaxDoublings));
  history.report.say("starting over in " + std::to_string(delay.count()) + " ms: " + cause.what());
  for (auto waited = 0ms; waited < delay; waited += kFirstDelay) {
    check_for_interrupt();
    std::this_thread::sleep_for(kFirstDelay);
  }
}

[[noreturn]] void keep_following(Options& options, History& history) {
  while (true) {
    try {
      Follower(options, history).run();
    } catch (const BrokenStream& error) {
      history.is_stream_broken = true;
      back_off(history, error);
    } catch (const Outage& error) {
      if (!history.is_set_up) throw;
      back_off(history, error);
    } catch (const ServerError& error) {
      if (!history.is_set_up || !error.is_outage()) throw;
      back_off(history, error);
    }
  }
}

// Our publication stays as long as another slot reads it.
void drop_publication(Options& options, const History& history) try {
  if (!options.publication.empty() || history.name.empty()) return;
  Server server(options.login);
  Catalog catalog(server);
  const bool is_needed = options.slot.empty()
                             ? catalog.has_slot_like(history.name + "_", history.slot_stem())
                             : catalog.has_slot(options.slot);
  if (!is_needed) catalog.drop_publication(history.name);
} catch (const Error& error) {
  history.report.say("could not drop publication " + history.name + ": " + error.what());
}

}  // namespace

int run_follow(Options& options) {
  require_live_kind(options.target);
  // A server that has vanished must not hold us up for long.
  for (const auto& [keyword, value] : {std::pair{"connect_timeout", "10"},
                                       {"keepalives_idle", "30"},
                                       {"keepalives_interval", "10"},
                                       {"keepalives_count", "6"}}) {
    options.login.settings.emplace(keyword, value);
  }
  History history;
  history.started_at = std::chrono::system_clock::now().time_since_epoch() / 1us;
  try {
    keep_following(options, history);
  } catch (const std::exception&) {
    const bool was_stopped = stop_signal != 0;
    stop_signal = 0;
    drop_publication(options, history);
    if (!was_stopped) throw;
  }
  history.report.say("stopped after applying " + count_of_rows(history.report.rows()));
  return 0;
}

int run_drop_slot(Options& options) {
  Server server(options.login);
  Catalog catalog(server);
  const bool had_slot = catalog.drop_slot(options.slot);
  if (!had_slot && catalog.has_slot(options.slot)) {
    throw Error("slot \"" + options.slot + "\" is not a follower's, or is in another database");
  }
  catalog.drop_publication(publication_for(options.slot));
  Report().say((had_slot ? "dropped slot " : "there is no slot ") + options.slot);
  return 0;
}

}  // namespace schottky::exporter
