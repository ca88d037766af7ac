#include "premises/commit.h"

#include "premises/memory.h"

extern "C" {
#include <access/parallel.h>
#include <catalog/pg_class.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
}

#include "pg/catalog.h"
#include "pg/extension.h"
#include "pg/locks.h"
#include "premises/ledger.h"
#include "premises/records.h"
#include "premises/usage.h"
#include "premises/worker_reports.h"

namespace schottky::premises {
namespace {

using records::Verdict;

// Where the transaction may have put keys. Any role can write temporary tables, and must not
// thereby hold up the DDL of others.
class Writes {
 public:
  bool any_lasting() { return found().any_lasting_; }
  const List* temporary() { return found().temporary_; }

 private:
  Writes& found() {
    if (std::exchange(found_, true)) return *this;
    for (const Oid relation : pg::oids(pg::written_relations())) {
      const char kind = get_rel_relkind(relation);
      const bool holds_rows = RELKIND_HAS_STORAGE(kind) || RELKIND_HAS_PARTITIONS(kind);
      if (!holds_rows || kind == RELKIND_SEQUENCE || relation == pg::extension().ledger) continue;
      if (get_rel_persistence(relation) != RELPERSISTENCE_TEMP) {
        any_lasting_ = true;
      } else if (kind != RELKIND_INDEX && kind != RELKIND_TOASTVALUE) {
        temporary_ = lappend_oid(temporary_, relation);
      }
    }
    return *this;
  }

  bool found_ = false;
  bool any_lasting_ = false;
  List* temporary_ = NIL;
};

bool is_recorded(const Use& use) {
  return use.ledger.recorded && use.ledger.version == ledger::version();
}

void note_temporary_relations(Use& use, Writes& writes) {
  if (!use.premise.is_type() || !use.transaction.encoded ||
      (MyXactFlags & XACT_FLAGS_ACCESSEDTEMPNAMESPACE) == 0) {
    return;
  }
  List* relations = list_copy(writes.temporary());
  for (const Oid earlier : pg::oids(use.temporary_relations)) {
    if (pg::exists(RELOID, earlier)) relations = list_append_unique_oid(relations, earlier);
  }
  list_free(std::exchange(use.temporary_relations,
                          pg::in_context(TopMemoryContext, [&] { return list_copy(relations); })));
}

// Another transaction has changed the premise, or is about to, and knew nothing of our keys.
void give_way(Use& use, bool announced_in_time) {
  // A key that was folded into a plan is stored with no call that we could notice. If the type had
  // a record, the change needed schottky_release or a dropped dependent, which answers for earlier
  // keys.
  const bool may_have_stored_folded_key =
      use.premise.is_type() && (use.folded || !use.was_recorded) && !announced_in_time;
  if (!use.transaction.encoded && !may_have_stored_folded_key) return;
  discard_plans();
  use.encoded = use.folded = false;
  refuse_concurrent_change(use.premise);
}

void record(Use& use) {
  const Premise& premise = use.premise;
  if (!premise.try_to_hold()) return give_way(use, false);
  if (!premise.exists()) return remove_use(&use);

  const uint64 version = ledger::version();
  use.in_doubt = false;
  const State present = premise.state();
  if (!present.continues(use.mark) && !use.transaction.altered) {
    use.in_doubt = true;
    give_way(use, !use.transaction.doubted);
    return use.move_to(present.mark());
  }

  const Verdict verdict = records::compare(premise, present);
  if (verdict == Verdict::kStale && use.transaction.encoded) refuse_stale(premise);
  if (verdict == Verdict::kMissing && !premise.is_temporary()) records::add_use(premise, present);
  if (verdict == Verdict::kPresent) {
    use.was_recorded = true;
    use.mark = present.mark();
    use.ledger = {version, true, records::stale_relations(premise) != NIL, records::last_repair()};
  }
}

void record_uses(bool committing) {
  adopt_uses_of_workers();
  if (uses() == NIL || !TransactionIdIsValid(GetTopTransactionIdIfAny()) || !ledger::exists()) {
    return;
  }
  Writes writes;
  for (Use* use : pg::each<Use>(list_copy(uses()))) {
    if (!use->encoded || use->transaction.dismissed_in != InvalidSubTransactionId) continue;
    note_temporary_relations(*use, writes);
    const bool may_store = use->transaction.encoded || use->folded;
    const bool undisturbed = !committing || !may_store || use->premise.try_to_hold();
    if (undisturbed && !use->in_doubt && is_recorded(*use)) continue;
    if (writes.any_lasting()) record(*use);
  }
}

void on_transaction(XactEvent event, void*) {
  switch (event) {
    case XACT_EVENT_PRE_COMMIT:
    case XACT_EVENT_PRE_PREPARE: return record_uses(true);
    case XACT_EVENT_COMMIT:
    case XACT_EVENT_PREPARE: return end_uses_of_transaction(true);
    case XACT_EVENT_ABORT: discard_worker_reports(); return end_uses_of_transaction(false);
    default: return;
  }
}

void on_subtransaction(SubXactEvent event, SubTransactionId id, SubTransactionId, void*) {
  if (event == SUBXACT_EVENT_ABORT_SUB) abort_uses_of_subtransaction(id);
}

}  // namespace

void install_transaction_callbacks() {
  RegisterXactCallback(on_transaction, nullptr);
  RegisterSubXactCallback(on_subtransaction, nullptr);
}

void record_uses_so_far() { record_uses(false); }

}  // namespace schottky::premises
