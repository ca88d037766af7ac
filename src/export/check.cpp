// Compares an export with its source, and lists the rows that differ.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <thread>

#include "export/base/interrupt.h"
#include "export/base/text.h"
#include "export/commands.h"
#include "export/earlier.h"
#include "export/listing.h"
#include "export/progress.h"
#include "export/source/source.h"

namespace schottky::exporter {
namespace {

using namespace std::chrono_literals;

// A followed export is always a little behind. So a first pass only notes the differences, and a
// second lists those that are just the same once the follower has caught up.
class Suspects {
 public:
  bool is_first_pass() const { return is_first_pass_; }

  // Returns whether to list the difference.
  bool consider(const Row* ours, const Row* theirs) {
    const std::uint64_t mark = hash(ours) - 2 * hash(theirs);
    if (is_first_pass_) marks_.push_back(mark);
    return !is_first_pass_ && (!has_caught_up_ || std::ranges::binary_search(marks_, mark));
  }

  bool is_empty() const { return marks_.empty(); }

  void begin_second_pass(bool has_caught_up) {
    is_first_pass_ = false;
    has_caught_up_ = has_caught_up;
    std::ranges::sort(marks_);
  }

 private:
  std::uint64_t hash(const Row* row) { return row == nullptr ? 0 : row_hash_(*row); }

  RowHash row_hash_;
  std::vector<std::uint64_t> marks_;
  bool is_first_pass_ = true;
  bool has_caught_up_ = false;
};

// Returns whether the export reached the server's present position in time.
bool await_follower(const Options& options, Server& server) {
  constexpr auto kPatience = 10s;
  const Lsn present = parse_lsn(
      server
          .run(
              "SELECT CASE WHEN pg_catalog.pg_is_in_recovery() THEN "
              "pg_catalog.pg_last_wal_replay_lsn() ELSE pg_catalog.pg_current_wal_insert_lsn() END")
          .text());
  for (const auto deadline = std::chrono::steady_clock::now() + kPatience;
       std::chrono::steady_clock::now() < deadline;) {
    std::this_thread::sleep_for(200ms);
    check_for_interrupt();
    const Manifest stored =
        require_export(*open_store(options.target, Access::kRead), options.prefix);
    if (stored.following && stored.following->position >= present) return true;
  }
  std::fputs("the export's follower is stopped or far behind\n", stderr);
  return false;
}

// Returns the exit status, or nothing if a second pass is needed.
std::optional<int> compare(const Options& options, Server& server, Server& decoding,
                           Suspects& suspects) {
  const auto store = open_store(options.target, Access::kRead);
  const Manifest stored = require_export(*store, options.prefix);

  std::uint64_t rows = 0;
  std::uint64_t missing = 0;
  std::uint64_t extra = 0;
  std::uint64_t changed = 0;
  Progress progress;
  const auto differs = [&] { return missing + extra + changed > 0; };
  const Pulse reading(server, [&] {
    store->keep_alive();
    if (!differs()) progress.show(rows);
  });
  const Pulse listing_keys(decoding, [&] { store->keep_alive(); });

  Source source(server, options, &stored);
  require_same_layout(stored, source.manifest());
  progress.expect(source.estimated_rows());
  const KeyFields fields(decoding, source.manifest());
  Listing listing(fields, Listing::BadKeys::kShowAsHex);
  const auto report = [&](const char* label, std::uint64_t& count, const Row& row) {
    if (!differs()) progress.clear();  // The list may go to the same terminal.
    ++count;
    listing.add(label, row.key.substr(options.prefix.size()), "");
  };

  source.start(std::numeric_limits<std::size_t>::max());
  merge(source, *store->scan(options.prefix), [&](const Row* ours, const Row* theirs) {
    check_for_interrupt();
    if (ours != nullptr) ++rows;
    if (ours != nullptr && theirs != nullptr && ours->value == theirs->value) return;
    if (stored.following && !suspects.consider(ours, theirs)) return;
    if (ours == nullptr) {
      report("extra\t", extra, *theirs);
    } else if (theirs == nullptr) {
      report("missing\t", missing, *ours);
    } else {
      report("changed\t", changed, *ours);
    }
  });
  source.finish();
  progress.clear();
  listing.flush();
  store->confirm_reads();
  if (suspects.is_first_pass() && !suspects.is_empty()) return std::nullopt;

  std::fprintf(stderr,
               "checked %s against %s: %" PRIu64 " missing, %" PRIu64 " extra, %" PRIu64
               " changed\n",
               count_of_rows(rows).c_str(), store->name().c_str(), missing, extra, changed);
  return differs() ? 1 : 0;
}

}  // namespace

int run_check(Options& options) {
  Server server(options.login);
  Server decoding(options.login);  // The first session will be busy with the COPY.
  catch_interrupts();
  Suspects suspects;
  std::optional<int> status;
  while (!(status = compare(options, server, decoding, suspects))) {
    suspects.begin_second_pass(await_follower(options, server));
  }
  decoding.commit();
  return *status;
}

}  // namespace schottky::exporter
