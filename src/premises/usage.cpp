#include "premises/usage.h"

extern "C" {
#include <access/parallel.h>
#include <utils/lsyscache.h>
#include <utils/portal.h>
#include <utils/snapmgr.h>
}

#include "pg/locks.h"
#include "premises/ledger.h"
#include "premises/memory.h"
#include "premises/records.h"
#include "premises/worker_reports.h"

namespace schottky::premises {
namespace {

using records::Verdict;

uint64 encodings = 0;

// Whether the running statement is blind to what a finished transaction, or our own, has written.
bool is_after_snapshot(TransactionId writer) {
  if (!TransactionIdIsNormal(writer) || !ActiveSnapshotSet()) return false;
  Snapshot snapshot = GetActiveSnapshot();
  if (snapshot->snapshot_type != SNAPSHOT_MVCC || !XidInMVCCSnapshot(writer, snapshot))
    return false;
  // An ID that was copied two billion transactions ago seems to lie in the future.
  return !TransactionIdIsCurrentTransactionId(writer) &&
         TransactionIdPrecedes(writer, ReadNextTransactionId());
}

// All processes of a statement share its snapshot, so this makes them agree on the ranks.
void require_ranks_of_snapshot(const Premise& premise, const State& state) {
  if (std::ranges::none_of(state.labels(), is_after_snapshot, &EnumLabel::written_by)) return;
  if (!state.continues(State(enum_labels(premise.oid, GetActiveSnapshot())).mark())) {
    refuse_concurrent_change(premise);
  }
}

// The caller's state comes from caches, which may not have heard of the latest change.
State present_state_after(const Premise& premise, Mark seen) {
  const State present = premise.state();
  if (!present.continues(seen)) refuse_concurrent_change(premise);
  return present;
}

void follow(Use& use, const State& state) {
  const Mark mark = state.mark();
  if (mark.hash == use.mark.hash) return;
  if (state.continues(use.mark)) {
    use.mark = mark;
    use.ledger = {};
  } else if (!present_state_after(use.premise, mark).continues(use.mark)) {
    // Even with no use so far, the transaction may be running a plan with a folded key.
    const auto& [used, encoded, doubted, altered, dismissed_in] = use.transaction;
    if (!altered && (used || doubted)) refuse_concurrent_change(use.premise);
    use.move_to(mark);
  }
}

void read_ledger(Use& use, const State& state) {
  const uint64 version = ledger::version();
  if (use.ledger.version == version) return;
  const Premise& premise = use.premise;
  Verdict verdict = records::compare(premise, state);
  if (verdict == Verdict::kStale) {
    verdict = records::compare(premise, present_state_after(premise, state.mark()));
  }
  if (verdict == Verdict::kStale) refuse_stale(premise);
  use.ledger = {version, verdict == Verdict::kPresent, records::stale_relations(premise) != NIL,
                records::last_repair()};
  use.was_recorded = use.was_recorded || use.ledger.recorded;
}

// There is no telling which relation a key is meant for, so any that is in use counts.
void refuse_stale_relations(const Premise& premise, const List* relations, const char* remedy) {
  for (const Oid relation : pg::oids(relations)) {
    const char* name = pg::is_in_use(relation) ? get_rel_name(relation) : nullptr;
    if (name == nullptr) continue;
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("keys stored in \"%s\" are stale", name),
            errdetail_internal("%s", premise.explain_change()), errhint("%s", remedy));
  }
}

void require_fresh_keys(Use& use, const State& state) {
  read_ledger(use, state);
  if (is_after_snapshot(use.ledger.last_repair)) {
    ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
            errmsg("stored keys were rebuilt after this transaction took its snapshot"),
            errhint("Run the transaction again."));
  }
  if (use.ledger.has_stale_relations) {
    refuse_stale_relations(use.premise, records::stale_relations(use.premise),
                           "Run SELECT schottky_refresh() as a superuser. It rebuilds them, or "
                           "says why it cannot.");
  }
  refuse_stale_relations(use.premise, use.stale_temporary_relations,
                         "Drop the temporary table and make it again.");
}

}  // namespace

void use(const Premise& premise, const State& state, Direction direction) {
  Use* known = find_use(premise);
  Use& use = known == nullptr ? add_use(premise, state.mark()) : *known;
  const uint64 reported = use.transaction.encoded ? use.mark.hash : 0;
  follow(use, state);
  if (!use.transaction.altered) require_ranks_of_snapshot(premise, state);
  use.transaction.used = true;
  if (direction == Direction::kDecode) return;

  require_fresh_keys(use, state);
  use.encoded = use.transaction.encoded = true;
  use.last_encoding = ++encodings;
  use.transaction.dismissed_in = InvalidSubTransactionId;
  if (IsParallelWorker() && reported != use.mark.hash) report_to_leader(premise, use.mark);
}

void adopt_uses_of_workers() {
  for (const WorkerReport& report : take_worker_reports()) {
    if (!report.premise.exists()) continue;
    use(report.premise, present_state_after(report.premise, report.mark), Direction::kEncode);
  }
}

bool was_used(const Premise& premise) { return find_use(premise) != nullptr; }

bool was_dismissed(const Premise& premise) {
  const Use* known = find_use(premise);
  return known != nullptr && known->transaction.dismissed_in != InvalidSubTransactionId;
}

uint64 count_encodings() { return encodings; }

void note_folded_since(uint64 count) {
  if (count == encodings) return;
  for (Use* use : pg::each<Use>(uses())) {
    if (use->premise.is_type() && use->last_encoding > count) use->folded = true;
  }
}

void note_own_change(const Premise& premise, const State& before) {
  // The transaction may go on to use the type and then roll back to a savepoint.
  Use* known = find_use(premise);
  Use& use = known == nullptr ? add_use(premise, before.mark()) : *known;
  auto& transaction = use.transaction;
  if (transaction.used && !transaction.altered && !before.continues(use.mark)) {
    refuse_concurrent_change(premise);
  }
  transaction.altered = true;
}

void dismiss(const Premise& premise) {
  Use* known = find_use(premise);
  if (known == nullptr) known = &add_use(premise, premise.state().mark());
  if ((known->encoded || known->transaction.used) && !ThereAreNoReadyPortals()) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
            errmsg("cannot change %s while a cursor may be using its keys", premise.describe()),
            errhint("Close this connection's cursors first."));
  }
  known->transaction.dismissed_in = GetCurrentSubTransactionId();
  discard_plans();
}

void refuse_concurrent_change(const Premise& premise) {
  ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
          errmsg("%s changed while its keys were in use", premise.describe()),
          errhint("Run the transaction again."));
}

void refuse_stale(const Premise& premise) {
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("keys stored in this database are stale"),
          errdetail_internal("%s", premise.explain_change()),
          errhint("Run SELECT schottky_refresh() as a superuser to rebuild them. If that is done, "
                  "connect again. A standby needs the same ICU and glibc locales as its primary."));
}

}  // namespace schottky::premises
