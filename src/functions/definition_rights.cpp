#include "functions/definition_rights.h"

extern "C" {
#include <access/xact.h>
#include <catalog/dependency.h>
#include <catalog/indexing.h>
#include <catalog/pg_type.h>
#include <utils/lsyscache.h>
}

#include "functions/definition_objects.h"
#include "pg/catalog.h"

namespace schottky {
namespace {

const Acl* grants_on(Oid function) {
  HeapTuple row = pg::find_cached(PROCOID, function);
  bool is_default = false;
  const Datum value = SysCacheGetAttr(PROCOID, row, Anum_pg_proc_proacl, &is_default);
  const Acl* grants = is_default ? nullptr : DatumGetAclPCopy(value);
  ReleaseSysCache(row);
  return grants;
}

// Not through GRANT, which could not keep who granted what.
void set_grants(Oid function, Oid owner, const Acl* grants) {
  Oid* old_roles = nullptr;
  Oid* new_roles = nullptr;
  const int old_count = aclmembers(grants_on(function), &old_roles);
  const int new_count = aclmembers(grants, &new_roles);
  updateAclDependencies(ProcedureRelationId, function, 0, owner, old_count, old_roles, new_count,
                        new_roles);

  Relation catalog = table_open(ProcedureRelationId, RowExclusiveLock);
  int column = Anum_pg_proc_proacl;
  Datum value = PointerGetDatum(grants);
  bool is_default = grants == nullptr;
  HeapTuple row =
      heap_modify_tuple_by_cols(SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function)),
                                RelationGetDescr(catalog), 1, &column, &value, &is_default);
  CatalogTupleUpdate(catalog, &row->t_self, row);
  table_close(catalog, RowExclusiveLock);
  CommandCounterIncrement();
}

}  // namespace

Rights::Rights(const fields::Definition& definition)
    : key_(read(definition.key_function)), row_type_(definition.row_type) {
  for (const Oid function : pg::oids(functions_of(definition))) functions_.push(read(function));
}

void Rights::pass_on_to(const fields::Definition& definition) const {
  const Oid owner = key_.owner;
  for (const Oid oid : pg::oids(functions_of(definition))) {
    const Function function = read(oid);
    const Function& predecessor = predecessor_of(function);
    if (predecessor.oid == oid) continue;
    if (function.owner != owner) give_to(owner, {ProcedureRelationId, oid, 0});
    // Grants name their function's owner, so those of another owner would not fit.
    set_grants(oid, owner, (predecessor.owner == owner ? predecessor : key_).grants);
  }
  if (definition.row_type != row_type_) give_to(owner, {TypeRelationId, definition.row_type, 0});
}

Rights::Function Rights::read(Oid function) {
  return {function, fields::owner_of_function(function), get_func_name(function),
          get_func_nargs(function), grants_on(function)};
}

const Rights::Function& Rights::predecessor_of(const Function& function) const {
  const Function* found = &key_;
  for (const Function& old : functions_.items()) {
    if (old.oid == function.oid) return old;
    if (old.arguments == function.arguments && std::strcmp(old.name, function.name) == 0) {
      found = &old;
    }
  }
  return *found;
}

}  // namespace schottky
