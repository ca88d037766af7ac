#include "premises/memory.h"

extern "C" {
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/plancache.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
}

#include "pg/extension.h"

namespace schottky::premises {
namespace {

List* all_uses = NIL;

// The server does not know that a folded call rests on more than its arguments.
template <class Concerns>
void doubt(Concerns concerns) {
  bool any = false;
  for (Use* use : pg::each<Use>(all_uses)) {
    if (!concerns(*use)) continue;
    use->in_doubt = any = true;
    if (IsTransactionState() && FirstSnapshotSet) use->transaction.doubted = true;
  }
  if (any) discard_plans();
}

void on_enum_change(Datum, int, uint32) {
  doubt([](const Use& use) { return use.premise.kind == Premise::Kind::kEnum; });
}

// InvalidOid stands for every relation.
void on_relation_change(Datum, Oid relation) {
  doubt([&](const Use& use) {
    return OidIsValid(use.relation) && (!OidIsValid(relation) || relation == use.relation);
  });
  if (!OidIsValid(relation) || relation == pg::last_known_ledger()) discard_plans();
}

}  // namespace

void Use::move_to(Mark changed) {
  mark = changed;
  encoded = was_recorded = folded = false;
  ledger = {};
  stale_temporary_relations = pg::in_context(TopMemoryContext, [&] {
    return list_concat_unique_oid(stale_temporary_relations, temporary_relations);
  });
  list_free(std::exchange(temporary_relations, NIL));
}

const List* uses() { return all_uses; }

Use* find_use(const Premise& premise) {
  for (Use* use : pg::each<Use>(all_uses)) {
    if (use->premise == premise) return use;
  }
  return nullptr;
}

Use& add_use(const Premise& premise, Mark mark) {
  static bool listening = false;
  if (!std::exchange(listening, true)) {
    CacheRegisterSyscacheCallback(ENUMOID, on_enum_change, 0);
    CacheRegisterRelcacheCallback(on_relation_change, 0);
  }
  const bool is_composite = premise.kind == Premise::Kind::kComposite;
  const Oid relation = is_composite ? get_typ_typrelid(premise.oid) : InvalidOid;
  return *pg::in_context(TopMemoryContext, [&] {
    Use* use = pg::make<Use>(premise, mark, relation);
    all_uses = lappend(all_uses, use);
    return use;
  });
}

void remove_use(Use* use) {
  all_uses = list_delete_ptr(all_uses, use);
  list_free(use->temporary_relations);
  list_free(use->stale_temporary_relations);
  pfree(use);
}

void end_uses_of_transaction(bool committed) {
  for (Use* use : pg::each<Use>(all_uses)) {
    if (committed && use->transaction.dismissed_in != InvalidSubTransactionId) use->encoded = false;
    use->transaction = {};
  }
}

void abort_uses_of_subtransaction(SubTransactionId aborted) {
  for (Use* use : pg::each<Use>(all_uses)) {
    SubTransactionId& dismissed_in = use->transaction.dismissed_in;
    if (dismissed_in >= aborted) dismissed_in = InvalidSubTransactionId;
  }
}

void discard_plans() {
  ResetPlanCache();
  // This makes the type cache plan the CHECKs of domains again.
  CallSyscacheCallbacks(CONSTROID, 0);
}

}  // namespace schottky::premises
