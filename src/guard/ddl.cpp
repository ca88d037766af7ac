// The event triggers, which hand each object that DDL has touched to the guard's checks.
//
// The object access hook tells exactly what a command touched, through inheritance and CASCADE
// too. The work at its end is in proportion to that, so unrelated DDL pays next to nothing.
#include "guard/new_object.h"

extern "C" {
#include <access/xact.h>
#include <catalog/objectaccess.h>
#include <catalog/pg_attrdef.h>
#include <catalog/pg_class.h>
#include <catalog/pg_type.h>
#include <commands/event_trigger.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>
}

#include "guard/column_change.h"
#include "guard/publications.h"
#include "guard/type_change.h"
#include "premises/commit.h"
#include "premises/ledger.h"

namespace schottky::guard {
namespace {

using premises::Premise;

struct Touch {
  ObjectAccessType access;
  ObjectAddress object;
};

// Commands may run inside one another, so once one has started, the hook listens until the
// transaction ends.
struct {
  bool listening = false;
  CommandId first_command = InvalidCommandId;  // of those that the touches come from
  List* touches = NIL;                         // of Touch
} unchecked;

object_access_hook_type next_hook = nullptr;

void note_access(ObjectAccessType access, Oid catalog, Oid object, int column, void* argument) {
  if (next_hook != nullptr) next_hook(access, catalog, object, column, argument);
  if (!unchecked.listening) return;
  if (access != OAT_POST_CREATE && access != OAT_POST_ALTER && access != OAT_DROP) return;
  unchecked.touches = pg::in_context(TopTransactionContext, [&] {
    const ObjectAddress address = {catalog, object, column};
    return lappend(unchecked.touches, pg::make<Touch>(access, address));
  });
}

// A list of OIDs. A type that is new has no earlier keys.
List* altered_types(const List* touches) {
  List* altered = NIL;
  List* created = NIL;
  for (const Touch* touch : pg::each<Touch>(touches)) {
    const auto [catalog, object, column] = touch->object;
    if (catalog == TypeRelationId && touch->access == OAT_POST_CREATE) {
      created = lappend_oid(created, object);
    } else if (catalog == TypeRelationId && touch->access == OAT_POST_ALTER) {
      if (type_is_enum(object)) altered = lappend_oid(altered, object);
    } else if (catalog == RelationRelationId && column > 0) {
      altered = lappend_oid(altered, get_rel_type_id(object));
    }
  }
  list_sort(altered, list_oid_cmp);
  list_deduplicate_oid(altered);
  return list_difference_oid(altered, created);
}

void check_touch(const Touch& touch) {
  ObjectAddress object = touch.object;
  if (touch.access == OAT_DROP && object.classId == TypeRelationId) {
    forget_dropped_type(object.objectId);
  }
  if (touch.access != OAT_POST_CREATE) return;
  // For a default, the hook gives the table and the column.
  if (object.classId == AttrDefaultRelationId) {
    object.classId = RelationRelationId;
  } else if (object.objectSubId != 0) {
    return;
  }
  check_new_object(object);
}

// Some of the objects may be gone again, dropped or rolled back, and so may the extension.
void check_touches() {
  List* touches = std::exchange(unchecked.touches, NIL);
  if (touches != NIL && premises::ledger::exists()) {
    for (const Oid oid : pg::oids(altered_types(touches))) {
      if (const auto type = Premise::of_type(oid))
        check_type_change(*type, unchecked.first_command);
    }
    for (const Touch* touch : pg::each<Touch>(touches)) check_touch(*touch);
  }
  list_free_deep(touches);
  // The hook does not tell of a change of replica identity.
  unpublish_unwritable_tables();
  unchecked.first_command = GetCurrentCommandId(false);
}

void on_transaction(XactEvent event, void*) {
  // CREATE INDEX CONCURRENTLY commits its index long before the command ends, and leaves it behind
  // if the command fails.
  if (event == XACT_EVENT_PRE_COMMIT && unchecked.touches != NIL) {
    PushActiveSnapshot(GetTransactionSnapshot());
    CommandCounterIncrement();
    check_touches();
    PopActiveSnapshot();
  }
  if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_PREPARE || event == XACT_EVENT_ABORT) {
    unchecked = {};
  }
}

void require_event_trigger(FunctionCallInfo fcinfo) {
  if (CALLED_AS_EVENT_TRIGGER(fcinfo)) return;
  ereport(ERROR, errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
          errmsg("this function can only be called as an event trigger"));
}

}  // namespace

SQL_FUNCTION(schottky_ddl_start) {
  require_event_trigger(fcinfo);
  static bool installed = false;
  if (!std::exchange(installed, true)) {
    next_hook = std::exchange(object_access_hook, note_access);
    RegisterXactCallback(on_transaction, nullptr);
  }
  premises::record_uses_so_far();
  if (!std::exchange(unchecked.listening, true)) {
    unchecked.first_command = GetCurrentCommandId(false);
  }
  check_column_changes(reinterpret_cast<EventTriggerData*>(fcinfo->context)->parsetree);
  PG_RETURN_VOID();
}

SQL_FUNCTION(schottky_ddl_end) {
  require_event_trigger(fcinfo);
  check_touches();
  PG_RETURN_VOID();
}

}  // namespace schottky::guard
