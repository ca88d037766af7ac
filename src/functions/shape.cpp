#include "functions/shape.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_cast.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_language.h>
#include <catalog/pg_operator.h>
#include <catalog/pg_ts_config.h>
#include <catalog/pg_ts_config_map.h>
#include <catalog/pg_ts_dict.h>
#include <catalog/pg_type.h>
#include <common/hashfn.h>
#include <miscadmin.h>
#include <utils/catcache.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
}

#include "pg/catalog.h"

namespace schottky {
namespace {

bool is_compiled(const FormData_pg_proc& function) {
  return function.prolang == ClanguageId || function.prolang == INTERNALlanguageId;
}

// The catalogs show what a body calls only if it is written with RETURN or BEGIN ATOMIC.
bool hides_its_calls(HeapTuple function) {
  return !is_compiled(pg::form<FormData_pg_proc>(function)) &&
         heap_attisnull(function, Anum_pg_proc_prosqlbody, nullptr);
}

bool searches_text(Oid built_in) {
  const std::string_view name = get_func_name(built_in);
  return name.starts_with("ts_") || name.ends_with("to_tsvector") || name.ends_with("to_tsquery");
}

// Calls visit(row) for each object that is not built in. `index` is the catalog's index on `oid`.
template <class Visit>
void scan_users_objects(Oid catalog, Oid index, Visit visit) {
  constexpr AttrNumber kOidColumn = 1;
  ScanKeyData key;
  ScanKeyInit(&key, kOidColumn, BTGreaterEqualStrategyNumber, F_OIDGE,
              ObjectIdGetDatum(FirstNormalObjectId));
  pg::scan_catalog(catalog, index, {&key, 1}, [&](Relation, HeapTuple row) { visit(row); });
}

}  // namespace

void Shape::add_text(const char* text) {
  hash_ = hash_bytes_extended(reinterpret_cast<const unsigned char*>(text),
                              static_cast<int>(strlen(text)), hash_);
}

void Shape::add_setting(const char* name) {
  const char* value = GetConfigOptionByName(name, nullptr, true);
  add_number(value != nullptr ? 1 : 0);
  if (value != nullptr) add_text(value);
}

void Shape::add_session() {
  add_text(GetUserNameFromId(GetUserId(), false));
  add_text(GetUserNameFromId(GetSessionUserId(), false));
  add_setting("search_path");
}

void Shape::add_relation(Oid relation) {
  add_object(RELOID, relation);
  for (AttrNumber column = 1;; ++column) {
    HeapTuple row = SearchSysCache2(ATTNUM, ObjectIdGetDatum(relation), Int16GetDatum(column));
    if (row == nullptr) return;
    const Oid type = pg::form<FormData_pg_attribute>(row).atttypid;
    add_version(row);
    ReleaseSysCache(row);
    add_type(type);
  }
}

// An enum's labels and a composite's columns show in the text of values.
void Shape::add_type(Oid type) {
  if (type < FirstNormalObjectId || !is_first_visit(TypeRelationId, type)) return;
  if (!pg::exists(TYPEOID, type)) return;
  check_stack_depth();
  const auto form = pg::cached_row<FormData_pg_type>(TYPEOID, type);
  if (OidIsValid(form.typrelid)) add_relation(form.typrelid);
  for (const Oid part :
       {form.typbasetype, form.typelem, get_range_subtype(type), get_multirange_range(type)}) {
    add_type(part);
  }
  add_json_cast(type);
  if (form.typtype != TYPTYPE_ENUM) return;
  CatCList* labels = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
  for (int i = 0; i < labels->n_members; ++i) add_version(&labels->members[i]->tuple);
  ReleaseSysCacheList(labels);
}

void Shape::add_function(Oid function) {
  if (function < FirstNormalObjectId) {
    if (OidIsValid(function) && searches_text(function)) add_text_search();
    return;
  }
  if (!is_first_visit(ProcedureRelationId, function)) return;
  check_stack_depth();
  if (!add_object(PROCOID, function)) return;
  HeapTuple row = pg::find_cached(PROCOID, function);
  const bool may_call_any = hides_its_calls(row);
  ReleaseSysCache(row);
  if (may_call_any) add_all_definitions();
  add_dependencies(function);
}

bool Shape::is_first_visit(Oid catalog, Oid object) {
  return seen_.add({catalog, object, 0}) != nullptr;
}

void Shape::add_number(uint32 number) { hash_ = hash_bytes_uint32_extended(number, hash_); }

void Shape::add_version(HeapTuple row) { add_number(HeapTupleHeaderGetRawXmin(row->t_data)); }

// Returns false if it has just been dropped, which no lock of ours prevents.
bool Shape::add_object(SysCacheIdentifier cache, Oid object) {
  HeapTuple row = SearchSysCache1(cache, ObjectIdGetDatum(object));
  if (row == nullptr) return false;
  add_number(object);
  add_version(row);
  ReleaseSysCache(row);
  return true;
}

// What the function's signature, defaults and parsed body name.
void Shape::add_dependencies(Oid function) {
  std::array keys{pg::oid_key(Anum_pg_depend_classid, ProcedureRelationId),
                  pg::oid_key(Anum_pg_depend_objid, function)};
  pg::scan_catalog(DependRelationId, DependDependerIndexId, keys, [&](Relation, HeapTuple row) {
    const auto& used = pg::form<FormData_pg_depend>(row);
    if (used.refclassid == ProcedureRelationId) add_function(used.refobjid);
    if (used.refclassid == OperatorRelationId) add_function(get_opcode(used.refobjid));
    if (used.refclassid == TypeRelationId) add_type(used.refobjid);
    if (used.refclassid == TSConfigRelationId || used.refclassid == TSDictionaryRelationId) {
      add_text_search();
    }
  });
}

// to_json and its like look this cast up when they run.
void Shape::add_json_cast(Oid type) {
  HeapTuple row =
      SearchSysCache2(CASTSOURCETARGET, ObjectIdGetDatum(type), ObjectIdGetDatum(JSONOID));
  if (row == nullptr) return;
  const Oid function = pg::form<FormData_pg_cast>(row).castfunc;
  add_version(row);
  ReleaseSysCache(row);
  add_function(function);
}

// All configurations and dictionaries, since a column's value may choose among them.
void Shape::add_text_search() {
  if (std::exchange(has_text_search_, true)) return;
  const auto add_row = [&](Relation, HeapTuple row) { add_version(row); };
  pg::scan_catalog(TSConfigMapRelationId, TSConfigMapIndexId, {}, add_row);
  pg::scan_catalog(TSDictionaryRelationId, TSDictionaryOidIndexId, {}, add_row);
}

// All that a body may use if its names are looked up when it runs. No query can call a trigger
// function. Tables' row types are left out, since applications make and drop tables all the time.
void Shape::add_all_definitions() {
  if (std::exchange(has_all_definitions_, true)) return;
  add_session();
  add_text_search();
  scan_users_objects(ProcedureRelationId, ProcedureOidIndexId, [&](HeapTuple row) {
    const auto& function = pg::form<FormData_pg_proc>(row);
    if (function.prorettype != TRIGGEROID) add_if_reachable(row, function.pronamespace);
  });
  scan_users_objects(OperatorRelationId, OperatorOidIndexId, [&](HeapTuple row) {
    add_if_reachable(row, pg::form<FormData_pg_operator>(row).oprnamespace);
  });
  scan_users_objects(TypeRelationId, TypeOidIndexId, [&](HeapTuple row) {
    const auto& type = pg::form<FormData_pg_type>(row);
    if (IsTrueArrayType(&type)) return;
    if (OidIsValid(type.typrelid) && get_rel_relkind(type.typrelid) != RELKIND_COMPOSITE_TYPE) {
      return;
    }
    if (add_if_reachable(row, type.typnamespace)) add_type(type.oid);
  });
  scan_users_objects(CastRelationId, CastOidIndexId, [&](HeapTuple row) { add_version(row); });
}

// Another session's temporary objects are out of reach. The schema may just have been dropped.
bool Shape::add_if_reachable(HeapTuple row, Oid schema) {
  const char* schema_name = get_namespace_name(schema);
  if (schema_name == nullptr || isAnyTempNamespace(schema)) return false;
  add_text(schema_name);
  add_version(row);
  return true;
}

}  // namespace schottky
