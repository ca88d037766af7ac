// schottky_refresh and schottky_refresh_by_table, which rebuild the keys that have gone stale.
#include "guard/repair/marking.h"

extern "C" {
#include <catalog/objectaddress.h>
#include <catalog/pg_class.h>
#include <executor/spi.h>
#include <funcapi.h>
#include <tcop/pquery.h>
#include <tcop/utility.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>
#include <utils/tuplestore.h>
}

#include "guard/repair/rebuild.h"
#include "pg/attempt.h"
#include "pg/locks.h"
#include "premises/ledger.h"
#include "premises/records.h"

namespace schottky::guard {
namespace {

using premises::Premise;
namespace records = premises::records;

void require_fit_caller() {
  if (!superuser()) {
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("must be superuser to rebuild stored keys"));
  }
  PreventCommandIfReadOnly("a refresh of stored keys");
  if (IsolationUsesXactSnapshot()) {
    ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
            errmsg("a refresh could miss rows under a snapshot for the whole transaction"),
            errhint("Run it at the isolation level READ COMMITTED."));
  }
}

// Runs work() as the only repair in the database, and after all that others have committed.
template <class Work>
void exclusively(Work work) {
  premises::ledger::lock(ShareUpdateExclusiveLock);
  PushActiveSnapshot(GetTransactionSnapshot());
  work();
  PopActiveSnapshot();
}

// A list of OIDs. Materialized views come last, since they read the others.
List* stale_relations(const List* premises) {
  List* tables = NIL;
  List* views = NIL;
  for (const Premise* premise : pg::each<Premise>(premises)) {
    for (const Oid relation : pg::oids(records::stale_relations(*premise))) {
      List*& kind = get_rel_relkind(relation) == RELKIND_MATVIEW ? views : tables;
      kind = list_append_unique_oid(kind, relation);
    }
  }
  return list_concat(tables, views);
}

// Nothing can be encoded while a stale table is in use, so these must be rebuilt first, and as one.
List* tables_in_use(const List* relations) {
  List* tables = NIL;
  for (const Oid relation : pg::oids(relations)) {
    if (pg::is_in_use(relation) && get_rel_relkind(relation) != RELKIND_MATVIEW) {
      tables = lappend_oid(tables, relation);
    }
  }
  return tables;
}

// It may have been rebuilt along with another one.
bool is_still_stale(Oid relation, const List* premises) {
  bool stale = false;
  for (const Premise* premise : pg::each<Premise>(premises)) {
    premise->hold();
    stale = stale || list_member_oid(records::stale_relations(*premise), relation);
  }
  return stale;
}

void warn_of_failure(Oid relation, const ErrorData& error) {
  const ObjectAddress address = {RelationRelationId, relation, 0};
  const char* name = getObjectDescription(&address, true);
  if (name == nullptr) return;
  ereport(WARNING, errcode(error.sqlerrcode),
          errmsg("could not rebuild the keys of %s: %s", name, error.message),
          errdetail("Statements that use it cannot compute such keys until it is rebuilt."),
          errhint("%s", error.hint != nullptr ? error.hint
                                              : "Remove the cause, and run the refresh again."));
}

// Calls report(description) for what it rebuilds, and end_step() whenever the work so far is whole.
template <class Report, class EndStep>
void refresh(Report report, EndStep end_step) {
  const List* definitions = NIL;
  const List* premises = NIL;
  exclusively([&] {
    definitions = mark_stale_relations();
    premises = premises_under_repair();
  });
  end_step();

  const List* stale = stale_relations(premises);
  const List* in_use = tables_in_use(stale);
  MemoryContext scratch =
      AllocSetContextCreate(CurrentMemoryContext, "schottky refresh", ALLOCSET_DEFAULT_SIZES);
  const auto try_to_rebuild = [&](Oid relation) {
    MemoryContextReset(scratch);
    const List* rebuilt = NIL;
    const ErrorData* error = pg::in_context(scratch, [&] {
      const ErrorData* failure = pg::attempt([&] {
        exclusively([&] {
          if (!is_still_stale(relation, premises)) return;
          rebuilt = rebuild(list_member_oid(in_use, relation) ? in_use : list_make1_oid(relation),
                            premises);
          records::note_repair();
        });
      });
      end_step();
      return failure;
    });
    for (const char* description : pg::each<char>(error == nullptr ? rebuilt : NIL)) {
      report(description);
    }
    return error;
  };

  // One relation may need another to be rebuilt first, so those that fail get another turn. In the
  // last round, none has a new reason to succeed.
  List* waiting = list_union_oid(in_use, stale);
  for (bool is_last_round = false; waiting != NIL;) {
    List* failed = NIL;
    for (const Oid relation : pg::oids(waiting)) {
      const ErrorData* error = try_to_rebuild(relation);
      if (error == nullptr) continue;
      if (is_last_round) warn_of_failure(relation, *error);
      failed = lappend_oid(failed, relation);
    }
    if (is_last_round) break;
    is_last_round = list_length(failed) == list_length(waiting);
    waiting = failed;
  }
  for (const char* description : pg::each<char>(definitions)) report(description);
}

}  // namespace

SQL_FUNCTION(schottky_refresh) {
  require_fit_caller();
  InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
  const auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  const auto add_row = [&](const char* description) {
    Datum value = CStringGetTextDatum(description);
    bool is_null = false;
    tuplestore_putvalues(result->setResult, result->setDesc, &value, &is_null);
  };
  refresh(add_row, [] {});
  return 0;
}

SQL_FUNCTION(schottky_refresh_by_table) {
  require_fit_caller();
  const Node* call = fcinfo->context;
  if (call == nullptr || !IsA(call, CallContext) ||
      castNode(CallContext, fcinfo->context)->atomic) {
    ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_TERMINATION),
            errmsg("schottky_refresh_by_table() commits, and cannot run inside a transaction"),
            errhint("Call it on its own, or use SELECT schottky_refresh()."));
  }
  SPI_connect_ext(SPI_OPT_NONATOMIC);
  refresh([](const char* description) { ereport(NOTICE, errmsg("rebuilt %s", description)); },
          [] {
            SPI_commit();
            EnsurePortalSnapshotExists();
          });
  SPI_finish();
  PG_RETURN_VOID();
}

// sql/schottky--1.0.0.sql names this function, so it must exist for that script to run.
SQL_FUNCTION(schottky_keep_row) {
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("schottky_keep_row is not in use"));
}

}  // namespace schottky::guard
