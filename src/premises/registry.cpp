#include "premises/registry.h"

extern "C" {
#include <access/heapam.h>
#include <access/xact.h>
#include <utils/inval.h>
#include <utils/memutils.h>
}

#include "pg/catalog.h"
#include "pg/extension.h"

namespace schottky::premises::registry {
namespace {

enum Column : uint8_t { kSubject = 1, kState };

struct Row {
  const char* subject;
  char* state;
};

// Every statement that encodes collated text asks, so each backend keeps a copy.
Oid cached_table = InvalidOid;

char* text_of(Relation table, HeapTuple row, Column column) {
  bool is_null = false;
  const Datum value = heap_getattr(row, column, RelationGetDescr(table), &is_null);
  return is_null ? pstrdup("") : TextDatumGetCString(value);
}

const List* cached_rows() {
  static MemoryContext context = nullptr;
  static List* rows = NIL;
  static bool complete = false;
  if (context == nullptr) {
    context = AllocSetContextCreate(TopMemoryContext, "schottky premises", ALLOCSET_SMALL_SIZES);
    CacheRegisterRelcacheCallback(
        [](Datum, Oid relation) {
          if (!OidIsValid(relation) || relation == cached_table) cached_table = InvalidOid;
        },
        0);
  }

  const Oid table = pg::extension().premises_table;
  if (!OidIsValid(table)) return NIL;
  // An error leaves it incomplete, and an invalidation during the scan starts it again.
  while (!complete || cached_table != table) {
    complete = false;
    cached_table = table;
    MemoryContextReset(context);
    rows = NIL;
    pg::scan_catalog(table, InvalidOid, {}, [&](Relation relation, HeapTuple row) {
      rows = pg::in_context(context, [&] {
        return lappend(
            rows, pg::make<Row>(text_of(relation, row, kSubject), text_of(relation, row, kState)));
      });
    });
    complete = true;
  }
  return rows;
}

template <class Change>
void change_table(Change change) {
  Relation table = table_open(pg::extension().premises_table, RowExclusiveLock);
  change(table);
  CacheInvalidateRelcache(table);
  table_close(table, NoLock);
  CommandCounterIncrement();
}

}  // namespace

List* states_of(const char* subject) {
  List* states = NIL;
  for (const Row* row : pg::each<Row>(cached_rows())) {
    if (std::strcmp(row->subject, subject) == 0) states = lappend(states, pstrdup(row->state));
  }
  return states;
}

void record(const char* subject, const char* state) {
  Datum values[] = {CStringGetTextDatum(subject), CStringGetTextDatum(state)};
  bool nulls[] = {false, false};
  change_table([&](Relation table) {
    // A subscriber builds its own indexes, under its own libraries.
    heap_insert(table, heap_form_tuple(RelationGetDescr(table), values, nulls),
                GetCurrentCommandId(true), HEAP_INSERT_NO_LOGICAL, nullptr);
  });
}

void forget(const char* subject) {
  change_table([&](Relation table) {
    pg::scan_catalog(RelationGetRelid(table), InvalidOid, {}, [&](Relation, HeapTuple row) {
      if (subject == nullptr || std::strcmp(text_of(table, row, kSubject), subject) == 0) {
        simple_heap_delete(table, &row->t_self);
      }
    });
  });
}

}  // namespace schottky::premises::registry
