// Keeps an export current, for as long as its connections last and its source keeps its shape.
//
// The replication stream tells only which rows changed. Each step takes a snapshot, waits until the
// stream has delivered all that it sees, has the server compute those rows in it, and applies them
// in one atomic write. So the store always equals the source as of one snapshot. Where the stream
// cannot tell, the follower exports afresh, which is atomic too.
#pragma once

#include "export/follow/catalog.h"
#include "export/follow/report.h"
#include "export/follow/stream.h"
#include "export/follow/traced_source.h"
#include "export/options.h"

namespace schottky::exporter {

// What outlasts a follower's connections.
struct History {
  // The start of the names of this program's temporary slots.
  std::string slot_stem() const { return name + "_" + std::to_string(started_at) + "_"; }

  std::uint64_t started_at = 0;  // As in Following::follower.
  std::string name;              // Of the publication that is ours to make and drop.
  int slots_made = 0;
  int failures = 0;               // Since the last step.
  bool is_set_up = false;         // From here on, an outage is waited out.
  bool has_written = false;       // From here on, --replace has done its job.
  bool is_stream_broken = false;  // The named slot must be made anew.
  Report report;
};

// The name of the publication that goes with a named slot.
inline std::string publication_for(const std::string& slot) { return "schottky_" + slot; }

class Follower {
 public:
  // Connects and checks everything, and only then makes the publication.
  Follower(Options& options, History& history);

  // Returns if it has made the named slot, from which a new Follower is to resume.
  void run();

 private:
  using Clock = std::chrono::steady_clock;

  void examine();
  void provide_publication();
  bool can_resume();
  std::string start_temporary_slot();
  void start_stream(const std::string& slot);
  void export_afresh();
  void catch_up(LiveExport& staged);
  [[noreturn]] void follow(LiveExport& live);
  std::size_t step(LiveExport& store);
  void note_writing();

  Following& following() { return *manifest_.following; }  // NOLINT(*-optional-access): always set

  Options& options_;
  History& history_;
  Server server_;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<TracedSource> source_;
  Backlog backlog_;
  std::string publication_;

  std::string store_name_;
  std::size_t max_key_size_ = 0;
  std::optional<Manifest> earlier_;  // What the store had when we connected.
  Manifest manifest_;
  std::string stored_;  // The text of the store's manifest, or empty.
};

}  // namespace schottky::exporter
