#include "export/follower.h"

#include "export/base/interrupt.h"
#include "export/earlier.h"
#include "export/follow/step.h"
#include "export/progress.h"

namespace schottky::exporter {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 100ms;
constexpr auto kSyncInterval = 1s;  // DDL alone sends nothing, so this is also when we look for it.
constexpr auto kPositionInterval = 200ms;  // While only other tables are written.

struct TooManyChanges : NeedsExport {
  TooManyChanges() : NeedsExport("that is quicker than to apply so many changes") {}
};

std::string short_hash(std::initializer_list<std::string> parts) {
  Sha256 hash;
  for (const std::string& part : parts) hash.add(part).add({"\0", 1});
  return to_hex(hash.finish().substr(0, 8));
}

std::string text_of(const std::optional<Manifest>& manifest) {
  return manifest ? manifest->to_json() : "";
}

}  // namespace

Follower::Follower(Options& options, History& history)
    : options_(options), history_(history), server_(options.login) {
  catch_interrupts();
  server_.require_updated_extension("--follow");
  Catalog(server_).check_settings();
  if (history.is_set_up) server_.keep_settings(kShortLockWaits);
  stream_ = std::make_unique<Stream>(options.login);
  examine();
  provide_publication();
  following().shape = source_->watch(publication_);
  server_.keep_settings(kShortLockWaits);
}

void Follower::examine() {
  const auto store = open_store(options_.target, Access::kRead);
  store_name_ = store->name();
  max_key_size_ = store->max_key_size();
  earlier_ = find_export(*store, options_.prefix);
  stored_ = text_of(earlier_);

  Following ours;
  ours.system = stream_->system();
  ours.timeline = stream_->timeline();
  ours.database = stream_->database();
  ours.selection =
      short_hash({options_.source, options_.order_by, options_.key, options_.value.value_or("")});
  ours.slot = options_.slot;
  ours.follower = history_.started_at;
  history_.name = publication_for(
      ours.slot.empty() ? short_hash({ours.selection, store_name_, options_.prefix}) : ours.slot);

  const Manifest* continued = nullptr;
  if (options_.mode != Mode::kReplace && earlier_ && earlier_->following) {
    if (history_.has_written && earlier_->following->follower > ours.follower) {
      throw Error("another follower has taken over " + store_name_);
    }
    if (earlier_->following->has_source_of(ours)) continued = &*earlier_;
  }
  const Source source(server_, options_, continued);
  manifest_ = source.manifest();
  manifest_.following = ours;
  refuse_second_encoding(earlier_, manifest_);
  if (continued != nullptr) {
    require_same_layout(*continued, manifest_);
  } else {
    check_mode(*store, earlier_, manifest_, options_.mode);
  }
  source_ = std::make_unique<TracedSource>(server_, source.select(), manifest_, options_.prefix);
}

void Follower::provide_publication() {
  Catalog catalog(server_);
  publication_ = options_.publication.empty() ? history_.name : options_.publication;
  const bool is_published = catalog.publishes(publication_, source_->table(), source_->leaves());
  // If the store has lost its manifest, our own publication still shows whose slot it is.
  const bool is_our_slot =
      history_.has_written || (is_published && options_.publication.empty()) ||
      (earlier_ && earlier_->following && earlier_->following->slot == options_.slot);
  if (!options_.slot.empty() && !is_our_slot && catalog.has_slot(options_.slot)) {
    throw Error("slot \"" + options_.slot + "\" exists, and does not belong to this export",
                "Choose another name. If nothing needs that slot, remove it with --drop-slot.");
  }
  if (is_published && (!options_.publication.empty() || catalog.is_safe(publication_))) return;
  if (!options_.publication.empty()) {
    throw Error(
        "publication \"" + publication_ + "\" does not exist, or lacks changes to the table",
        "It must publish insert, update and delete for all partitions, with no row filter.");
  }
  try {
    catalog.publish(publication_, source_->table());
  } catch (const ServerError&) {
    // The same command on another machine may have just made it.
    if (!catalog.is_safe(publication_) ||
        !catalog.publishes(publication_, source_->table(), source_->leaves())) {
      throw;
    }
  }
}

void Follower::run() {
  if (can_resume()) {
    history_.is_set_up = true;
    start_stream(options_.slot);
    note_writing();
  } else {
    const std::string slot = start_temporary_slot();
    export_afresh();
    // Made only now, the named slot is never left behind by an export that failed.
    if (!options_.slot.empty()) {
      Catalog(server_).copy_slot(slot, options_.slot);
      history_.is_stream_broken = false;
      return;
    }
  }
  while (true) {
    try {
      follow(*open_live(options_.target, {options_.prefix, manifest_.values != ValueKind::kNone}));
    } catch (const NeedsExport& reason) {
      history_.report.say(std::string("exporting afresh: ") + reason.what());
      // The server takes longer to send the rest than to export, and a new slot starts after it.
      if (dynamic_cast<const TooManyChanges*>(&reason) != nullptr &&
          Catalog(server_).can_make_slot_promptly()) {
        history_.is_stream_broken = true;
        return;
      }
    }
    export_afresh();
  }
}

bool Follower::can_resume() {
  if (options_.slot.empty() || options_.mode == Mode::kReplace || history_.is_stream_broken ||
      !earlier_ || !earlier_->following) {
    return false;
  }
  const Following& stored = *earlier_->following;
  const Contents& contents = earlier_->contents;
  if (stored.slot != options_.slot || stored.timeline != following().timeline ||
      stored.shape != following().shape ||
      !Catalog(server_).slot_reaches(stored.slot, stored.position)) {
    return false;
  }
  following().position = stored.position;
  manifest_.contents = contents;
  backlog_.size_for(manifest_.contents.rows);
  return true;
}

std::string Follower::start_temporary_slot() {
  Catalog catalog(server_);
  const bool is_named = !options_.slot.empty();
  if (is_named && catalog.has_slot(options_.slot)) {
    history_.is_set_up = true;  // The slot may be in use for a moment, after a kill.
    catalog.drop_slot(options_.slot);
  }
  catalog.require_free_slots(is_named ? 2 : 1);

  auto patient_until = Clock::now() + 3s;
  const auto explain_wait = [&] {
    if (Clock::now() < patient_until) return;
    patient_until = Clock::time_point::max();
    history_.report.say("waiting for the transactions that are open on the server to end");
  };
  std::string slot = history_.slot_stem() + std::to_string(++history_.slots_made);
  following().position = stream_->create_slot(slot, explain_wait);
  history_.is_set_up = true;
  catalog.await_writers(explain_wait);
  start_stream(slot);
  return slot;
}

void Follower::start_stream(const std::string& slot) {
  std::set<std::uint32_t> tables = source_->leaves();
  tables.insert(source_->table());
  stream_->start(slot, publication_, source_->settings(), following().position,
                 PgOutput(backlog_, std::move(tables), source_->identity()));
}

// The position stays, since the stream may yet bring a commit that this snapshot does not see.
void Follower::export_afresh() {
  const auto started = Clock::now();
  const auto store = open_store(options_.target, Access::kWrite);
  const std::optional<Manifest> earlier = find_export(*store, options_.prefix);
  if (text_of(earlier) != stored_) throw changed_meanwhile(store_name_);

  std::uint64_t exported = 0;
  Progress progress;
  const Pulse pulse(server_, [&] {
    store->keep_alive();
    progress.show(exported);
  });
  Source rows(server_, options_, &manifest_);
  source_->confirm_shape();
  if (rows.select() != source_->select()) {
    throw Error("a source with a constant such as 'now' or 'today' cannot be followed");
  }
  const Moment moment = source_->moment();
  progress.expect(rows.estimated_rows());
  rows.start(max_key_size_);
  store->begin(plan_load(*store, options_, earlier, manifest_));
  for (; const auto row = rows.next(); ++exported) store->put(*row);

  RowHash row_hash;
  manifest_.contents = {exported, Checksum::kSum, "", 0};
  source_->read_all([&](std::string_view identity, const Row& row) {
    const std::uint64_t hash = row_hash(row);
    manifest_.contents.sum += hash;
    store->put_locator({identity, make_locator(hash, row.key)});
  });
  source_->confirm_shape();
  rows.finish();
  progress.clear();

  manifest_.exported_at = moment.time;
  backlog_.forget(moment.snapshot);
  backlog_.size_for(exported);
  if (const auto staged = store->staged()) catch_up(*staged);
  stored_ = manifest_.to_json();
  store->commit(stored_);
  note_writing();
  history_.report.say(outcome_of_export(exported, exported, store_name_, started));
}

// Otherwise the changes made during a long export could be too many for a step, every time.
void Follower::catch_up(LiveExport& staged) try {
  constexpr int kMaxSteps = 20;
  constexpr std::size_t kFewRows = 500;
  for (int i = 0; i < kMaxSteps && step(staged) > kFewRows; ++i) continue;
} catch (const NeedsExport&) {
  server_.roll_back();
  return;  // The rows are those of a snapshot, and the next step will meet the same trouble.
}

void Follower::follow(LiveExport& live) {
  history_.report.say("following into " + store_name_ + " from " +
                      format_lsn(following().position));
  auto next_sync = Clock::now();
  auto next_position = next_sync;
  auto patience = 0ms;
  while (true) {
    check_for_interrupt();
    stream_->read(backlog_.has_work() ? patience : kTick);
    live.keep_alive();
    const auto now = Clock::now();
    const bool is_behind = stream_->received() > following().position && now >= next_position;
    if (!backlog_.has_work() && !is_behind && now < next_sync) continue;

    // A commit that no snapshot sees yet may be waiting for a standby.
    const bool is_stuck = step(live) == 0 && backlog_.has_work();
    patience = is_stuck ? std::min(2 * patience + 1ms, kTick) : 0ms;
    next_position = now + kPositionInterval;
    if (now < next_sync) continue;
    next_sync = now + kSyncInterval;
    live.sync(stored_);
    stream_->confirm(following().position);
    history_.report.show(following().position);
    history_.failures = 0;
  }
}

// Returns how many rows had changed.
std::size_t Follower::step(LiveExport& store) try {
  const Moment moment = source_->begin_step();
  while (!backlog_.lacks_changes(moment.snapshot) && stream_->received() < moment.flushed) {
    if (!stream_->read(kTick)) stream_->ask();
    store.keep_alive();
  }
  if (backlog_.lacks_changes(moment.snapshot)) throw TooManyChanges();
  const StepLimits limits = store.limits();
  Changes changes = source_->read_changes(backlog_, moment.snapshot, limits.rows, limits.bytes);

  const std::size_t changed = changes.size();
  const auto committed_at = backlog_.first_commit_time(moment.snapshot);
  Contents contents = manifest_.contents;
  Step step;
  source_->end_step([&] { step = plan_step(std::move(changes), store, max_key_size_, contents); });
  backlog_.forget(moment.snapshot);
  const Lsn position = std::max(following().position, backlog_.start(moment.next_record));
  if (changed == 0 && position == following().position) return 0;

  following().position = position;
  manifest_.contents = contents;
  manifest_.exported_at = moment.time;
  step.previous_manifest = stored_;
  step.manifest = manifest_.to_json();
  store.apply(step);
  stored_ = std::move(step.manifest);
  if (committed_at)
    history_.report.count_step(changed, std::chrono::system_clock::now() - *committed_at);
  return changed;
} catch (const ServerError& error) {
  if (error.is_outage() && !error.is_lock_timeout()) throw;
  server_.roll_back();
  if (error.is_lock_timeout()) return 0;
  throw NeedsExport(error.what());
}

void Follower::note_writing() {
  history_.has_written = true;
  options_.mode = Mode::kCreate;
  options_.is_forced = false;
}

}  // namespace schottky::exporter
