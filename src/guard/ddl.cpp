// The event triggers that record what new stores rest on, and refuse DDL that would change it.
//
// The object access hook tells exactly what a command touched, through inheritance and CASCADE
// too. The work at its end is in proportion to that, so unrelated DDL pays next to nothing.
#include "guard/store.h"

extern "C" {
#include <access/xact.h>
#include <catalog/objectaccess.h>
#include <catalog/objectaddress.h>
#include <catalog/pg_attrdef.h>
#include <catalog/pg_class.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>
}

#include "pg/extension.h"
#include "premises/registry.h"

namespace schottky::guard {
namespace {

using premises::Premise;
namespace registry = premises::registry;

struct Touch {
  ObjectAccessType access;
  ObjectAddress object;
};

bool ddl_is_running = false;
List* touches = NIL;  // of Touch
object_access_hook_type next_hook = nullptr;

void note_access(ObjectAccessType access, Oid catalog, Oid object, int column, void* argument) {
  if (next_hook != nullptr) next_hook(access, catalog, object, column, argument);
  if (!ddl_is_running) return;
  if (access != OAT_POST_CREATE && access != OAT_POST_ALTER && access != OAT_DROP) return;
  touches = pg::in_context(TopMemoryContext, [&] {
    return lappend(touches, pg::make<Touch>(access, ObjectAddress{catalog, object, column}));
  });
}

[[noreturn]] void refuse_change(const Premise& premise, const Store& store) {
  const bool is_enum = premise.kind == Premise::Kind::kEnum;
  ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
          errmsg("cannot change the %s of type %s because %s depends on their keys",
                 is_enum ? "ranks of the labels" : "columns", format_type_be(premise.oid),
                 store.describe()),
          is_enum ? errhint("Add the label at the end, or drop that object and make it again "
                            "afterwards.")
                  : errhint("Drop that object and make it again afterwards."));
}

void check_changed_type(const Premise& premise) {
  const List* recorded = registry::states_of(premise.subject());
  if (recorded == NIL) return;
  const char* state = premise.state();
  if (std::strcmp(static_cast<char*>(linitial(recorded)), state) == 0) return;

  const bool changes_keys = premise.is_stale();
  if (changes_keys) {
    for (const Store* store : pg::each<Store>(all_stores())) {
      if (premise.is_among(store->premises)) refuse_change(premise, *store);
    }
  }
  registry::forget(premise.subject());
  // A label was added at the end, and from now on has a rank to keep.
  if (!changes_keys) registry::record(premise.subject(), state);
}

void check_new_store(const Store* store) {
  if (store == nullptr) return;
  for (const Premise* premise : pg::each<Premise>(store->premises)) {
    if (store->kind != Store::Kind::kPartitionKey || premise->is_type()) continue;
    ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
            errmsg("a partition key cannot hold collation weights or case-folded text"),
            errdetail("They change with ICU and glibc, and partition bounds cannot be rebuilt."),
            errhint("Use text with COLLATE \"C\", or partition by the fields before it."));
  }
  record_premises(*store);
}

void check_for_change(const Touch& touch) {
  const auto [catalog, object, column] = touch.object;
  if (catalog == TypeRelationId && touch.access == OAT_POST_ALTER && type_is_enum(object)) {
    check_changed_type({Premise::Kind::kEnum, object});
  } else if (catalog == TypeRelationId && touch.access == OAT_DROP) {
    const char* subject = Premise{Premise::Kind::kComposite, object}.subject();
    if (registry::states_of(subject) != NIL) registry::forget(subject);
  } else if (catalog == RelationRelationId && column > 0) {
    const Oid row_type = get_rel_type_id(object);
    if (OidIsValid(row_type)) check_changed_type({Premise::Kind::kComposite, row_type});
  }
}

void check_for_store(const Touch& touch) {
  const auto [catalog, object, column] = touch.object;
  if (touch.access != OAT_POST_CREATE) return;
  if (catalog == RelationRelationId && column == 0) check_new_store(store_of_relation(object));
  if (catalog == ProcedureRelationId) check_new_store(store_of_function(object));
  // For a default, the hook gives the table and the column.
  if (catalog == AttrDefaultRelationId) {
    check_new_store(store_of_column(object, static_cast<AttrNumber>(column)));
  }
}

// Some of the objects may be gone again, dropped or rolled back, and so may the extension.
void check_touches() {
  if (OidIsValid(pg::extension().premises_table)) {
    for (const Touch* touch : pg::each<Touch>(touches)) check_for_change(*touch);
    for (const Touch* touch : pg::each<Touch>(touches)) check_for_store(*touch);
  }
  list_free_deep(std::exchange(touches, NIL));
}

// Commands may run inside one another, so the hook listens until the transaction ends.
void end_transaction(XactEvent event, void*) {
  // CREATE INDEX CONCURRENTLY commits its index long before the command ends, and leaves it behind
  // if the command fails.
  if (event == XACT_EVENT_PRE_COMMIT && touches != NIL) {
    PushActiveSnapshot(GetTransactionSnapshot());
    CommandCounterIncrement();
    check_touches();
    PopActiveSnapshot();
  }
  if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_PREPARE || event == XACT_EVENT_ABORT) {
    list_free_deep(std::exchange(touches, NIL));
    ddl_is_running = false;
    premises::note_transaction_end();
  }
}

}  // namespace

SQL_FUNCTION(schottky_ddl_start) {
  static bool listening = false;
  if (!std::exchange(listening, true)) {
    next_hook = std::exchange(object_access_hook, note_access);
    RegisterXactCallback(end_transaction, nullptr);
  }
  ddl_is_running = true;
  premises::note_command_start();
  PG_RETURN_VOID();
}

SQL_FUNCTION(schottky_ddl_end) {
  check_touches();
  PG_RETURN_VOID();
}

}  // namespace schottky::guard
