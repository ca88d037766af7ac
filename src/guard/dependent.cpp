#include "guard/dependent.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_attrdef.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_index.h>
#include <catalog/pg_partitioned_table.h>
#include <catalog/pg_rewrite.h>
#include <catalog/pg_type.h>
#include <utils/lsyscache.h>
}

#include "fields/definition.h"
#include "fields/stored_sql.h"
#include "pg/catalog.h"
#include "pg/object_set.h"

namespace schottky::guard {
namespace {

using Kind = Dependent::Kind;

Dependent* make(Kind kind, const ObjectAddress& address, Oid table, Node* expression) {
  return expression == nullptr ? nullptr : pg::make<Dependent>(kind, address, table, expression);
}

// The expressions are read as the user wrote them. The relcache's have had their constants folded.
Dependent* of_index(const ObjectAddress& address) {
  const Oid index = address.objectId;
  Node* columns = pg::cached_tree(INDEXRELID, index, Anum_pg_index_indexprs);
  Node* predicate = pg::cached_tree(INDEXRELID, index, Anum_pg_index_indpred);
  if (columns == nullptr && predicate == nullptr) return nullptr;
  return make(Kind::kIndex, address, pg::cached_row<FormData_pg_index>(INDEXRELID, index).indrelid,
              pg::node(list_make2(columns, predicate)));
}

Dependent* of_default(Oid table, const fields::ColumnDefault& column) {
  const bool generated = get_attgenerated(table, column.number) == ATTRIBUTE_GENERATED_STORED;
  return make(generated ? Kind::kGeneratedColumn : Kind::kDefault,
              {RelationRelationId, table, column.number}, table, column.expression);
}

Dependent* of_column(const ObjectAddress& address) {
  for (const fields::ColumnDefault& column : fields::column_defaults(address.objectId)) {
    if (column.number == address.objectSubId) return of_default(address.objectId, column);
  }
  return nullptr;
}

Dependent* of_relation(const ObjectAddress& address) {
  const Oid relation = address.objectId;
  switch (get_rel_relkind(relation)) {
    case RELKIND_INDEX:
    case RELKIND_PARTITIONED_INDEX: return of_index(address);
    case RELKIND_MATVIEW:
      return make(Kind::kMaterializedView, address, relation,
                  pg::node(fields::query_of_view(relation)));
    case RELKIND_PARTITIONED_TABLE:
      return make(Kind::kPartitionKey, address, relation,
                  pg::cached_tree(PARTRELID, relation, Anum_pg_partitioned_table_partexprs));
    default: return nullptr;
  }
}

Dependent* of_constraint(const ObjectAddress& address) {
  Node* check = pg::cached_tree(CONSTROID, address.objectId, Anum_pg_constraint_conbin);
  if (check == nullptr) return nullptr;
  return make(Kind::kCheck, address,
              pg::cached_row<FormData_pg_constraint>(CONSTROID, address.objectId).conrelid, check);
}

Dependent* of_definition(const fields::Definition* definition) {
  if (definition == nullptr) return nullptr;
  return make(Kind::kDefinition, {ProcedureRelationId, definition->key_function, 0}, InvalidOid,
              fields::parsed_body(definition->key_function));
}

void add(List*& dependents, Dependent* dependent) {
  CHECK_FOR_INTERRUPTS();
  if (dependent != nullptr) dependents = lappend(dependents, dependent);
}

// pg_depend names a default or a view's rule, where we go by the column or the view.
ObjectAddress bearer_of(const FormData_pg_depend& dependency) {
  if (dependency.classid == AttrDefaultRelationId) {
    return GetAttrDefaultColumnAddress(dependency.objid);
  }
  ObjectAddress address = {dependency.classid, dependency.objid, dependency.objsubid};
  if (dependency.classid != RewriteRelationId) return address;
  ScanKeyData key = pg::oid_key(Anum_pg_rewrite_oid, dependency.objid);
  pg::scan_catalog(RewriteRelationId, RewriteOidIndexId, {&key, 1}, [&](Relation, HeapTuple row) {
    address = {RelationRelationId, pg::form<FormData_pg_rewrite>(row).ev_class, 0};
  });
  return address;
}

// The schema and the owner.
std::pair<Oid, Oid> home_of(const Dependent& dependent) {
  if (OidIsValid(dependent.table)) {
    const auto table = pg::cached_row<FormData_pg_class>(RELOID, dependent.table);
    return {table.relnamespace, table.relowner};
  }
  Oid object = dependent.address.objectId;
  if (dependent.kind == Kind::kDefinition) {
    const auto function = pg::cached_row<FormData_pg_proc>(PROCOID, object);
    return {function.pronamespace, function.proowner};
  }
  if (dependent.kind == Kind::kCheck) {
    object = pg::cached_row<FormData_pg_constraint>(CONSTROID, object).contypid;
  }
  const auto domain = pg::cached_row<FormData_pg_type>(TYPEOID, object);
  return {domain.typnamespace, domain.typowner};
}

}  // namespace

const char* Dependent::describe() const {
  if (kind == Kind::kDefinition) {
    return psprintf("definition %s",
                    fields::Definition{address.objectId, InvalidOid, InvalidOid, {}}.name());
  }
  const char* lead = kind == Kind::kPartitionKey      ? "the partition key of "
                     : kind == Kind::kDefault         ? "the default of "
                     : kind == Kind::kGeneratedColumn ? "generated "
                                                      : "";
  return psprintf("%s%s", lead, getObjectDescription(&address, false));
}

Oid Dependent::schema() const { return home_of(*this).first; }
Oid Dependent::owner() const { return home_of(*this).second; }
bool Dependent::is_temporary() const { return isAnyTempNamespace(schema()); }

Dependent* dependent_at(const ObjectAddress& address) {
  switch (address.classId) {
    case RelationRelationId:
      return address.objectSubId == 0 ? of_relation(address) : of_column(address);
    case ConstraintRelationId: return of_constraint(address);
    case ProcedureRelationId: return of_definition(fields::definition_decoded_by(address.objectId));
    case TypeRelationId:
      return make(Kind::kDefault, address, InvalidOid,
                  pg::cached_tree(TYPEOID, address.objectId, Anum_pg_type_typdefaultbin));
    default: return nullptr;
  }
}

List* dependents_of_table(Oid table) {
  List* found = NIL;
  ScanKeyData key = pg::oid_key(Anum_pg_index_indrelid, table);
  pg::scan_catalog(IndexRelationId, IndexIndrelidIndexId, {&key, 1}, [&](Relation, HeapTuple row) {
    add(found, of_index({RelationRelationId, pg::form<FormData_pg_index>(row).indexrelid, 0}));
  });
  add(found, of_relation({RelationRelationId, table, 0}));
  for (const fields::ColumnDefault& column : fields::column_defaults(table)) {
    add(found, of_default(table, column));
  }
  key = pg::oid_key(Anum_pg_constraint_conrelid, table);
  pg::scan_catalog(ConstraintRelationId, ConstraintRelidTypidNameIndexId, {&key, 1},
                   [&](Relation, HeapTuple row) {
                     const Oid constraint = pg::form<FormData_pg_constraint>(row).oid;
                     add(found, of_constraint({ConstraintRelationId, constraint, 0}));
                   });
  return found;
}

List* dependents_reached_from(const ObjectAddress& start) {
  pg::ObjectSet seen;
  List* queue = NIL;
  const auto reach = [&](const ObjectAddress& address) {
    if (!OidIsValid(address.objectId)) return;
    if (ObjectAddress* added = seen.add(address)) queue = lappend(queue, added);
  };

  List* found = NIL;
  reach(start);
  for (const ObjectAddress* object : pg::each<ObjectAddress>(queue)) {
    add(found, dependent_at(*object));
    const auto [catalog, oid, column] = *object;
    // A column, its relation and the relation's row type all lead to one another's dependents.
    if (catalog == TypeRelationId) reach({RelationRelationId, get_typ_typrelid(oid), 0});
    if (catalog == RelationRelationId) reach({TypeRelationId, get_rel_type_id(oid), 0});
    if (column != 0) {
      reach({catalog, oid, 0});
      continue;
    }
    std::array keys = {pg::oid_key(Anum_pg_depend_refclassid, catalog),
                       pg::oid_key(Anum_pg_depend_refobjid, oid)};
    pg::scan_catalog(DependRelationId, DependReferenceIndexId, keys, [&](Relation, HeapTuple row) {
      reach(bearer_of(pg::form<FormData_pg_depend>(row)));
    });
  }
  return found;
}

List* all_dependents() {
  List* found = NIL;
  pg::scan_catalog(RelationRelationId, InvalidOid, {}, [&](Relation, HeapTuple row) {
    const auto& relation = pg::form<FormData_pg_class>(row);
    const bool is_table = relation.relkind == RELKIND_RELATION ||
                          relation.relkind == RELKIND_PARTITIONED_TABLE ||
                          relation.relkind == RELKIND_MATVIEW;
    if (is_table && relation.oid >= FirstNormalObjectId &&
        !isOtherTempNamespace(relation.relnamespace)) {
      found = list_concat(found, dependents_of_table(relation.oid));
    }
  });
  for (const auto* definition : pg::each<fields::Definition>(fields::all_definitions())) {
    add(found, of_definition(definition));
  }
  return found;
}

}  // namespace schottky::guard
