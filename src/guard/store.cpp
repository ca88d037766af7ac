#include "guard/store.h"

extern "C" {
#include <catalog/objectaddress.h>
#include <catalog/pg_attrdef.h>
#include <catalog/pg_index.h>
#include <catalog/pg_partitioned_table.h>
#include <utils/lsyscache.h>
}

#include "fields/definition.h"
#include "fields/stored_sql.h"
#include "guard/survey.h"
#include "pg/catalog.h"
#include "premises/registry.h"

namespace schottky::guard {
namespace {

using premises::Premise;

Store* make_store(Store::Kind kind, Oid object, AttrNumber column, Node* expression) {
  const List* premises = premises_of(expression);
  return premises == NIL ? nullptr : pg::make<Store>(kind, object, column, premises);
}

// As the user wrote it. The relcache's copy has had its constants folded.
void* stored_expression(SysCacheIdentifier cache, Oid key, AttrNumber column) {
  const char* stored = pg::cached_text(cache, key, column);
  return stored == nullptr ? nullptr : stringToNode(stored);
}

Store* store_of_default(Relation catalog, HeapTuple row) {
  const auto& column = pg::form<FormData_pg_attrdef>(row);
  if (get_attgenerated(column.adrelid, column.adnum) != ATTRIBUTE_GENERATED_STORED) return nullptr;
  bool is_null = false;
  const Datum stored =
      heap_getattr(row, Anum_pg_attrdef_adbin, RelationGetDescr(catalog), &is_null);
  return make_store(Store::Kind::kGeneratedColumn, column.adrelid, column.adnum,
                    static_cast<Node*>(stringToNode(TextDatumGetCString(stored))));
}

Store* store_of_definition(const fields::Definition* definition) {
  if (definition == nullptr) return nullptr;
  return make_store(Store::Kind::kDefinition, definition->key_function, 0,
                    fields::parsed_body(definition->key_function));
}

}  // namespace

const char* Store::describe() const {
  if (kind == Kind::kDefinition) {
    return psprintf("definition %s", fields::Definition{object, InvalidOid, InvalidOid, {}}.name());
  }
  const ObjectAddress address = {RelationRelationId, object, column};
  const char* lead = kind == Kind::kPartitionKey      ? "the partition key of "
                     : kind == Kind::kGeneratedColumn ? "generated "
                                                      : "";
  return psprintf("%s%s", lead, getObjectDescription(&address, false));
}

Store* store_of_relation(Oid relation) {
  switch (get_rel_relkind(relation)) {
    case RELKIND_INDEX:
    case RELKIND_PARTITIONED_INDEX:
      return make_store(
          Store::Kind::kIndex, relation, 0,
          pg::node(list_make2(stored_expression(INDEXRELID, relation, Anum_pg_index_indexprs),
                              stored_expression(INDEXRELID, relation, Anum_pg_index_indpred))));
    case RELKIND_PARTITIONED_TABLE:
      return make_store(Store::Kind::kPartitionKey, relation, 0,
                        static_cast<Node*>(stored_expression(PARTRELID, relation,
                                                             Anum_pg_partitioned_table_partexprs)));
    default: return nullptr;
  }
}

Store* store_of_column(Oid relation, AttrNumber column) {
  Store* store = nullptr;
  ScanKeyData key = pg::oid_key(Anum_pg_attrdef_adrelid, relation);
  pg::scan_catalog(AttrDefaultRelationId, AttrDefaultIndexId, {&key, 1},
                   [&](Relation catalog, HeapTuple row) {
                     if (pg::form<FormData_pg_attrdef>(row).adnum != column) return;
                     store = store_of_default(catalog, row);
                   });
  return store;
}

Store* store_of_function(Oid function) {
  return store_of_definition(fields::definition_decoded_by(function));
}

List* all_stores() {
  List* stores = NIL;
  const auto add = [&](Store* store) {
    CHECK_FOR_INTERRUPTS();
    if (store != nullptr) stores = lappend(stores, store);
  };
  pg::scan_catalog(IndexRelationId, InvalidOid, {}, [&](Relation, HeapTuple row) {
    if (heap_attisnull(row, Anum_pg_index_indexprs, nullptr) &&
        heap_attisnull(row, Anum_pg_index_indpred, nullptr)) {
      return;
    }
    add(store_of_relation(pg::form<FormData_pg_index>(row).indexrelid));
  });
  pg::scan_catalog(AttrDefaultRelationId, InvalidOid, {},
                   [&](Relation catalog, HeapTuple row) { add(store_of_default(catalog, row)); });
  pg::scan_catalog(PartitionedRelationId, InvalidOid, {}, [&](Relation, HeapTuple row) {
    add(store_of_relation(pg::form<FormData_pg_partitioned_table>(row).partrelid));
  });
  for (const fields::Definition* definition :
       pg::each<fields::Definition>(fields::all_definitions())) {
    add(store_of_definition(definition));
  }
  return stores;
}

void record_premises(const Store& store) {
  for (const Premise* premise : pg::each<Premise>(store.premises)) {
    if (premises::registry::states_of(premise->subject()) != NIL) continue;
    premises::registry::record(premise->subject(), premise->state());
  }
}

}  // namespace schottky::guard
