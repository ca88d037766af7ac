#include "guard/repair/rebuild.h"

extern "C" {
#include <catalog/partition.h>
#include <catalog/pg_index.h>
#include <storage/lmgr.h>
#include <utils/lsyscache.h>
}

#include "guard/dependent.h"
#include "guard/repair/rows.h"
#include "guard/survey.h"
#include "pg/catalog.h"
#include "pg/extension.h"
#include "pg/locks.h"
#include "pg/run.h"
#include "pg/settings.h"
#include "premises/records.h"

namespace schottky::guard {
namespace {

using Kind = Dependent::Kind;
using premises::Premise;
namespace records = premises::records;

const char* schema_name(Oid schema) { return get_namespace_name_or_temp(schema); }

const char* qualified_name(Oid relation) {
  return quote_qualified_identifier(schema_name(get_rel_namespace(relation)),
                                    get_rel_name(relation));
}

// A table's expressions are its owner's code, so they run as in VACUUM: as that owner, restricted,
// and with every setting put back afterwards.
template <class Work>
void as_owner_of(Oid relation, Work work) {
  const auto row = pg::cached_row<FormData_pg_class>(RELOID, relation);
  const char* path = psprintf("pg_catalog, %s, %s", quote_identifier(schema_name(row.relnamespace)),
                              quote_identifier(schema_name(pg::extension().schema)));
  Oid caller = InvalidOid;
  int context = 0;
  GetUserIdAndSecContext(&caller, &context);
  SetUserIdAndSecContext(row.relowner, context | SECURITY_RESTRICTED_OPERATION);
  pg::with_settings({{"search_path", psprintf("%s, pg_temp", path)}}, work);
  SetUserIdAndSecContext(caller, context);
}

// REINDEX would revive an invalid index, or fail as its build did.
List* valid_indexes_of(Oid table) {
  List* indexes = NIL;
  ScanKeyData key = pg::oid_key(Anum_pg_index_indrelid, table);
  pg::scan_catalog(IndexRelationId, IndexIndrelidIndexId, {&key, 1}, [&](Relation, HeapTuple row) {
    const auto& index = pg::form<FormData_pg_index>(row);
    if (index.indisvalid) indexes = lappend_oid(indexes, index.indexrelid);
  });
  return indexes;
}

struct Table {
  Oid oid;
  List* stale_indexes = NIL;
  bool has_stale_query = false;
  bool needs_learning = false;
  bool needs_translating = false;
  bool rows_changed = false;
};

class Rebuild {
 public:
  explicit Rebuild(const List* premises) : premises_(premises) {}

  List* starting_from(const List* relations) {
    for (const Oid relation : pg::oids(relations)) include(relation);
    for (Table* table : pg::each<Table>(tables_)) plan(*table);

    for (Table* table : pg::each<Table>(tables_)) {
      if (table->needs_learning) recompute(*table, Pass::kLearn);
    }
    for (Translation* translation : pg::each<Translation>(translations_)) {
      translation->finish_learning();
    }
    for (Table* table : pg::each<Table>(tables_)) {
      if (table->needs_translating) recompute(*table, Pass::kTranslate);
      table->has_stale_query ? refresh_view(*table) : reindex(*table);
    }
    return rebuilt_;
  }

 private:
  Table& include(Oid relation) {
    for (Table* table : pg::each<Table>(tables_)) {
      if (table->oid == relation) return *table;
    }
    LockRelationOid(relation, AccessExclusiveLock);
    // Or else the rebuild itself could not encode.
    for (const Premise* premise : pg::each<Premise>(premises_)) {
      records::remove_stale_relation(*premise, relation);
    }
    tables_ = lappend(tables_, pg::make<Table>(relation));
    return *static_cast<Table*>(llast(tables_));
  }

  void plan(Table& table) {
    if (!pg::exists(RELOID, table.oid)) return;
    plan_partition(table);
    for (const Dependent* dependent : pg::each<Dependent>(dependents_of_table(table.oid))) {
      if (!survey_leniently(dependent->expression).may_rest_on_any(premises_)) continue;
      if (plan_dependent(table, *dependent)) note(dependent->describe());
    }
  }

  // Returns whether it is going to be rebuilt.
  bool plan_dependent(Table& table, const Dependent& dependent) {
    const auto [catalog, object, column] = dependent.address;
    switch (dependent.kind) {
      case Kind::kIndex:
        table.stale_indexes = lappend_oid(table.stale_indexes, object);
        return list_member_oid(valid_indexes_of(table.oid), object);
      case Kind::kGeneratedColumn:
        table.needs_learning = true;
        include_family({object, static_cast<AttrNumber>(column)});
        return true;
      case Kind::kMaterializedView:
        table.has_stale_query = pg::cached_row<FormData_pg_class>(RELOID, object).relispopulated;
        return table.has_stale_query;
      default: return false;
    }
  }

  // Bounds are stored as bytes. Where a key only may be stale, each row is checked against them.
  void plan_partition(Table& table) const {
    if (!get_rel_relispartition(table.oid)) return;
    for (const Oid ancestor : pg::oids(get_partition_ancestors(table.oid))) {
      const Dependent* key = dependent_at({RelationRelationId, ancestor, 0});
      if (key == nullptr) continue;
      const Findings findings = survey_leniently(key->expression);
      table.needs_learning = table.needs_learning || findings.opaque;
      if (!findings.rests_on_any(premises_)) continue;
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("the bounds under %s are stale", key->describe()),
              errhint("Copy its rows into a plain table, make it again, and copy them back."));
    }
  }

  void include_family(TableColumn column) {
    for (const TiedColumn* tied : pg::each<TiedColumn>(tied_)) {
      if (tied->column == column) return;
    }
    List* family = family_of(column);
    if (family == NIL) return;
    tied_ = list_concat(tied_, family);
    translations_ = lappend(translations_, static_cast<TiedColumn*>(linitial(family))->translation);
    for (const TiedColumn* tied : pg::each<TiedColumn>(family)) {
      Table& table = include(tied->column.table);
      (tied->generated ? table.needs_learning : table.needs_translating) = true;
      const ObjectAddress address = {RelationRelationId, table.oid, tied->column.number};
      if (!tied->generated) note(getObjectDescription(&address, false));
    }
  }

  void recompute(Table& table, Pass pass) const {
    as_owner_of(table.oid, [&] { table.rows_changed |= recompute_rows(table.oid, tied_, pass); });
  }

  static void reindex(const Table& table) {
    for (const Oid index : pg::oids(valid_indexes_of(table.oid))) {
      if (!table.rows_changed && !list_member_oid(table.stale_indexes, index)) continue;
      as_owner_of(table.oid, [&] { pg::run(psprintf("REINDEX INDEX %s", qualified_name(index))); });
    }
  }

  void refresh_view(const Table& view) const {
    as_owner_of(view.oid, [&] {
      pg::run(psprintf("REFRESH MATERIALIZED VIEW %s", qualified_name(view.oid)));
    });
    // It may have copied stale keys without encoding any.
    for (const Premise* premise : pg::each<Premise>(premises_)) {
      for (const Oid stale : pg::oids(records::stale_relations(*premise))) {
        if (!pg::is_in_use(stale)) continue;
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("it reads \"%s\", whose keys are stale", get_rel_name(stale)));
      }
    }
  }

  void note(const char* description) { rebuilt_ = lappend(rebuilt_, pstrdup(description)); }

  const List* premises_;
  List* tables_ = NIL;
  List* tied_ = NIL;
  List* translations_ = NIL;
  List* rebuilt_ = NIL;
};

}  // namespace

List* rebuild(const List* relations, const List* premises) {
  return Rebuild(premises).starting_from(relations);
}

}  // namespace schottky::guard
