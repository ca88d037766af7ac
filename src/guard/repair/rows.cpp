#include "guard/repair/rows.h"

extern "C" {
#include <access/table.h>
#include <access/tableam.h>
#include <commands/tablecmds.h>
#include <executor/executor.h>
#include <executor/nodeModifyTable.h>
#include <utils/datum.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
}

#include "pg/attempt.h"
#include "pg/compat.h"

namespace schottky::guard {
namespace {

// A subscriber would stop at an UPDATE that does not say which row it is about.
bool is_published_without_identity(Relation table) {
  return table->rd_rel->relreplident != REPLICA_IDENTITY_FULL &&
         !OidIsValid(RelationGetReplicaIndex(table)) &&
         pg::attempt([&] { CheckCmdReplicaIdentity(table, CMD_UPDATE); }) != nullptr;
}

class Recomputation {
 public:
  Recomputation(Relation table, const List* tied, Pass pass)
      : table_(table), columns_(RelationGetDescr(table)), pass_(pass) {
    for (TiedColumn* column : pg::each<TiedColumn>(tied)) {
      if (column->column.table == RelationGetRelid(table)) tied_ = lappend(tied_, column);
    }
    InitResultRelInfo(target_, table, 0, nullptr, 0);
  }

  bool run() {
    bool any_changed = false;
    TableScanDesc scan = table_beginscan(table_, GetActiveSnapshot(), 0, nullptr);
    while (table_scan_getnextslot(scan, ForwardScanDirection, old_row_)) {
      CHECK_FOR_INTERRUPTS();
      ResetPerTupleExprContext(state_);
      any_changed |= pg::in_context(GetPerTupleMemoryContext(state_), [&] { return recompute(); });
    }
    table_endscan(scan);
    ExecDropSingleTupleTableSlot(old_row_);
    ExecDropSingleTupleTableSlot(new_row_);
    ExecResetTupleTable(state_->es_tupleTable, false);
    FreeExecutorState(state_);
    return any_changed;
  }

 private:
  bool recompute() {
    slot_getallattrs(old_row_);
    ExecCopySlot(new_row_, old_row_);
    if (pass_ == Pass::kTranslate) translate_plain_columns();
    if (columns_->constr != nullptr && columns_->constr->has_generated_stored) {
      ExecComputeStoredGenerated(target_, state_, new_row_, CMD_INSERT);
    }
    if (table_->rd_rel->relispartition) ExecPartitionCheck(target_, new_row_, state_, true);
    report_generated_columns();

    bool changed = false;
    for (int i = 0; i < columns_->natts; ++i) changed = changed || has_changed(i);
    if (changed) write();
    return changed;
  }

  void translate_plain_columns() {
    for (const TiedColumn* tied : pg::each<TiedColumn>(tied_)) {
      const int i = tied->column.number - 1;
      if (tied->generated || old_row_->tts_isnull[i] || !is_varlena(i)) continue;
      new_row_->tts_values[i] = tied->translation->translate(old_row_->tts_values[i]);
    }
  }

  void report_generated_columns() {
    for (const TiedColumn* tied : pg::each<TiedColumn>(tied_)) {
      const int i = tied->column.number - 1;
      if (!tied->generated) continue;
      if (has_changed(i)) tied->translation->require_changeable();
      if (pass_ == Pass::kLearn && is_varlena(i) && !old_row_->tts_isnull[i] &&
          !new_row_->tts_isnull[i]) {
        tied->translation->learn(old_row_->tts_values[i], new_row_->tts_values[i]);
      }
    }
  }

  bool is_varlena(int i) const { return TupleDescAttr(columns_, i)->attlen == -1; }

  bool has_changed(int i) const {
    const FormData_pg_attribute& column = *TupleDescAttr(columns_, i);
    if (column.attisdropped) return false;
    const bool was_null = old_row_->tts_isnull[i];
    if (was_null || new_row_->tts_isnull[i]) return was_null != new_row_->tts_isnull[i];
    const Datum before = old_row_->tts_values[i];
    const Datum after = new_row_->tts_values[i];
    // The first test spares fetching a toasted value that was only copied.
    return !datumIsEqual(before, after, column.attbyval, column.attlen) &&
           !datum_image_eq(before, after, column.attbyval, column.attlen);
  }

  void write() {
    ItemPointerData place = old_row_->tts_tid;
    if (!hide_from_subscribers_) return pg::update_row(table_, &place, new_row_);
    // Neither of these is sent: the first is marked so, and the second names no row.
    table_tuple_insert(table_, new_row_, GetCurrentCommandId(true), TABLE_INSERT_NO_LOGICAL,
                       nullptr);
    simple_table_tuple_delete(table_, &place, GetActiveSnapshot());
  }

  Relation table_;
  TupleDesc columns_;
  Pass pass_;
  List* tied_ = NIL;
  bool hide_from_subscribers_ = is_published_without_identity(table_);
  EState* state_ = CreateExecutorState();
  ResultRelInfo* target_ = pg::make<ResultRelInfo>();
  TupleTableSlot* old_row_ = table_slot_create(table_, nullptr);
  TupleTableSlot* new_row_ = MakeSingleTupleTableSlot(columns_, &TTSOpsVirtual);
};

}  // namespace

bool recompute_rows(Oid table, const List* tied, Pass pass) {
  Relation relation = table_open(table, NoLock);
  CheckTableNotInUse(relation, "rebuild keys in");
  PushCopiedSnapshot(GetLatestSnapshot());
  const bool changed = Recomputation(relation, tied, pass).run();
  PopActiveSnapshot();
  table_close(relation, NoLock);
  CommandCounterIncrement();
  return changed;
}

}  // namespace schottky::guard
