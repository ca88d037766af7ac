#include "premises/ledger.h"

extern "C" {
#include <access/heapam.h>
#include <access/xact.h>
#include <storage/lmgr.h>
#include <utils/inval.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>
}

#include "pg/catalog.h"
#include "pg/extension.h"

namespace schottky::premises::ledger {
namespace {

enum Column : uint8_t { kSubject = 1, kState };

// Each backend keeps a copy of the rows.
Oid copied_relation = InvalidOid;
uint64 present_version = 1;

Row read_row(Relation relation, HeapTuple row) {
  const auto text_of = [&](Column column) {
    const char* text = pg::text_in(relation, row, column);
    return text == nullptr ? "" : text;
  };
  return {text_of(kSubject), text_of(kState), HeapTupleHeaderGetXmin(row->t_data)};
}

// Sees all that is committed. SERIALIZABLE takes no predicate lock under such a snapshot.
template <class Visit>
void scan(Oid relation, Visit visit) {
  pg::scan_catalog(relation, InvalidOid, {}, visit, SnapshotSelf);
}

const List* copied_rows() {
  static MemoryContext context =
      AllocSetContextCreate(TopMemoryContext, "schottky premises", ALLOCSET_SMALL_SIZES);
  static List* copy = NIL;
  static uint64 copied_version = 0;

  // An invalidation during the scan starts it again.
  while (copied_version != version()) {
    const Oid locked = lock(AccessShareLock);
    const uint64 started_at = version();
    MemoryContextReset(context);
    copy = NIL;
    if (OidIsValid(locked)) {
      scan(locked, [&](Relation relation, HeapTuple row) {
        copy = pg::in_context(
            context, [&] { return lappend(copy, pg::make<Row>(read_row(relation, row))); });
      });
      UnlockRelationOid(locked, AccessShareLock);
    }
    copied_version = started_at;
  }
  return copy;
}

// change() returns whether it wrote anything.
template <class Change>
void change_rows(Change change) {
  const Oid locked = lock(RowExclusiveLock);
  if (!OidIsValid(locked)) return;
  Relation relation = table_open(locked, NoLock);
  // A long row goes to the TOAST table, which needs a snapshot even at commit.
  PushActiveSnapshot(GetTransactionSnapshot());
  if (change(relation)) CacheInvalidateRelcache(relation);
  PopActiveSnapshot();
  table_close(relation, NoLock);
  CommandCounterIncrement();
}

}  // namespace

bool exists() { return OidIsValid(pg::extension().ledger); }

Oid lock(LOCKMODE mode) {
  Oid locked = InvalidOid;
  while (exists() && locked != pg::extension().ledger) {
    locked = pg::extension().ledger;
    LockRelationOid(locked, mode);
  }
  return pg::extension().ledger;
}

uint64 version() {
  static bool listening = false;
  if (!std::exchange(listening, true)) {
    CacheRegisterRelcacheCallback(
        [](Datum, Oid relation) {
          if (!OidIsValid(relation) || relation == copied_relation) ++present_version;
        },
        0);
  }
  const Oid relation = pg::extension().ledger;
  if (std::exchange(copied_relation, relation) != relation) ++present_version;
  return present_version;
}

List* rows(const char* subject) {
  List* found = NIL;
  for (const Row* row : pg::each<Row>(copied_rows())) {
    if (subject != nullptr && std::strcmp(row->subject, subject) != 0) continue;
    found =
        lappend(found, pg::make<Row>(pstrdup(row->subject), pstrdup(row->state), row->written_by));
  }
  return found;
}

void add(const char* subject, const char* state) {
  Datum values[] = {CStringGetTextDatum(subject), CStringGetTextDatum(state)};
  bool nulls[] = {false, false};
  change_rows([&](Relation relation) {
    heap_insert(relation, heap_form_tuple(RelationGetDescr(relation), values, nulls),
                GetCurrentCommandId(true), HEAP_INSERT_NO_LOGICAL, nullptr);
    return true;
  });
}

void remove(const char* subject, const char* state) {
  change_rows([&](Relation relation) {
    bool removed = false;
    scan(RelationGetRelid(relation), [&](Relation, HeapTuple tuple) {
      const Row row = read_row(relation, tuple);
      if (std::strcmp(row.subject, subject) != 0) return;
      if (state != nullptr && std::strcmp(row.state, state) != 0) return;
      simple_heap_delete(relation, &tuple->t_self);
      removed = true;
    });
    return removed;
  });
}

}  // namespace schottky::premises::ledger
