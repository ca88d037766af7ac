// schottky_refresh: rebuilds the stores whose premises have changed.
#include "guard/store.h"

extern "C" {
#include <access/xact.h>
#include <catalog/namespace.h>
#include <commands/trigger.h>
#include <funcapi.h>
#include <storage/lmgr.h>
#include <tcop/utility.h>
#include <utils/lsyscache.h>
#include <utils/regproc.h>
#include <utils/tuplestore.h>
}

#include "pg/catalog.h"
#include "pg/extension.h"
#include "pg/run.h"
#include "pg/settings.h"
#include "premises/registry.h"

namespace schottky::guard {
namespace {

bool is_stale(const Store& store) {
  for (const premises::Premise* premise : pg::each<premises::Premise>(store.premises)) {
    if (premise->is_stale()) return true;
  }
  return false;
}

// A table's expressions are its owner's code, so they run as in REINDEX: as that owner, restricted.
// Row-level security must not hide a row from the rebuild.
template <class Work>
void as_owner_of(Oid relation, Work work) {
  Oid caller = InvalidOid;
  int context = 0;
  GetUserIdAndSecContext(&caller, &context);
  SetUserIdAndSecContext(pg::cached_row<FormData_pg_class>(RELOID, relation).relowner,
                         context | SECURITY_RESTRICTED_OPERATION | SECURITY_NOFORCE_RLS);
  pg::with_settings({pg::kCatalogSearchPath}, work);
  SetUserIdAndSecContext(caller, context);
}

const char* qualified_name(Oid relation) {
  return quote_qualified_identifier(get_namespace_name(get_rel_namespace(relation)),
                                    get_rel_name(relation));
}

// The statements that turn a table's own triggers and rules off, or back to how they are now.
char* switch_triggers(Oid table, bool on) {
  return pg::run_for_text(psprintf(
      R"(SELECT string_agg(format('ALTER TABLE ONLY %%s %%s %%s %%I;', %u::regclass, %s, kind, name), '')
         FROM (SELECT 'TRIGGER', tgname, tgenabled FROM pg_trigger
               WHERE tgrelid = %u AND NOT tgisinternal
               UNION ALL
               SELECT 'RULE', rulename, ev_enabled FROM pg_rewrite WHERE ev_class = %u
              ) AS own (kind, name, mode)
         WHERE mode <> 'D')",
      table,
      on ? "CASE mode WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE' "
           "END"
         : "'DISABLE'",
      table, table));
}

// An UPDATE, so that foreign keys hold and logical replication carries the new keys. It is not a
// change to the user's data, so their triggers and rules do not see it. A BEFORE trigger of our
// own makes the server recompute a column whose inputs have not changed.
void recompute(Oid table, AttrNumber column) {
  LockRelationOid(table, AccessExclusiveLock);
  const char* name = qualified_name(table);
  const char* restore_triggers = switch_triggers(table, true);
  pg::run(switch_triggers(table, false));
  pg::run(psprintf(
      "CREATE TRIGGER schottky_refresh BEFORE UPDATE ON %s FOR EACH ROW EXECUTE FUNCTION %s;"
      "UPDATE ONLY %s SET %s = DEFAULT;"
      "DROP TRIGGER schottky_refresh ON %s",
      name, format_procedure(pg::extension_function("schottky_keep_row", {})), name,
      quote_identifier(get_attname(table, column, false)), name));
  pg::run(restore_triggers);
}

void rebuild(const Store& store) {
  if (store.kind == Store::Kind::kPartitionKey) {
    ereport(
        ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
        errmsg("cannot rebuild %s", store.describe()),
        errdetail("A type that it encodes was changed while event triggers were off."),
        errhint("Copy its rows into a plain table, drop it, and run schottky_refresh() again."));
  }
  if (store.kind == Store::Kind::kDefinition) return;
  // Partitions are stores of their own, and another session's temporary table is out of reach.
  const char relkind = get_rel_relkind(store.object);
  if (!RELKIND_HAS_STORAGE(relkind) || isOtherTempNamespace(get_rel_namespace(store.object)))
    return;

  as_owner_of(store.object, [&] {
    if (store.kind == Store::Kind::kIndex) {
      pg::run(psprintf("REINDEX INDEX %s", qualified_name(store.object)));
    } else {
      recompute(store.object, store.column);
    }
  });
}

}  // namespace

SQL_FUNCTION(schottky_keep_row) {
  if (!CALLED_AS_TRIGGER(fcinfo)) elog(ERROR, "schottky_keep_row is a trigger function");
  return PointerGetDatum(castNode(TriggerData, fcinfo->context)->tg_newtuple);
}

SQL_FUNCTION(schottky_refresh) {
  PreventCommandIfReadOnly("schottky_refresh()");
  if (IsolationUsesXactSnapshot()) {
    ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
            errmsg("schottky_refresh() could miss rows under a snapshot for the whole transaction"),
            errhint("Run it after BEGIN ISOLATION LEVEL READ COMMITTED."));
  }
  InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
  const auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  // Keeps out DDL that would record a premise, and lets readers through.
  LockRelationOid(pg::extension().premises_table, ExclusiveLock);

  const List* stores = all_stores();
  List* stale = NIL;
  for (Store* store : pg::each<Store>(stores)) {
    if (is_stale(*store)) stale = lappend(stale, store);
  }
  premises::registry::forget(nullptr);
  for (const Store* store : pg::each<Store>(stores)) record_premises(*store);

  // Indexes come first, so no UPDATE meets a stale one.
  for (const Store* store : pg::each<Store>(stale)) {
    rebuild(*store);
    Datum description = CStringGetTextDatum(store->describe());
    bool is_null = false;
    tuplestore_putvalues(result->setResult, result->setDesc, &description, &is_null);
  }
  return 0;
}

}  // namespace schottky::guard
