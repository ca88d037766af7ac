#include "functions/shape.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_language.h>
#include <catalog/pg_operator.h>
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
  if (type < FirstNormalObjectId) return;
  check_stack_depth();
  const auto form = pg::cached_row<FormData_pg_type>(TYPEOID, type);
  if (OidIsValid(form.typrelid)) add_relation(form.typrelid);
  for (const Oid part :
       {form.typbasetype, form.typelem, get_range_subtype(type), get_multirange_range(type)}) {
    add_type(part);
  }
  if (form.typtype != TYPTYPE_ENUM) return;
  CatCList* labels = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
  for (int i = 0; i < labels->n_members; ++i) add_version(&labels->members[i]->tuple);
  ReleaseSysCacheList(labels);
}

void Shape::add_function(Oid function) {
  if (function < FirstNormalObjectId || list_member_oid(functions_, function)) return;
  check_stack_depth();
  functions_ = lappend_oid(functions_, function);
  add_object(PROCOID, function);
  HeapTuple row = pg::find_cached(PROCOID, function);
  const bool may_call_any = hides_its_calls(row);
  ReleaseSysCache(row);
  if (may_call_any) add_all_functions();
  add_dependencies(function);
}

void Shape::add_number(uint32 number) { hash_ = hash_bytes_uint32_extended(number, hash_); }

void Shape::add_version(HeapTuple row) { add_number(HeapTupleHeaderGetRawXmin(row->t_data)); }

void Shape::add_object(SysCacheIdentifier cache, Oid object) {
  HeapTuple row = pg::find_cached(cache, object);
  add_number(object);
  add_version(row);
  ReleaseSysCache(row);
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
  });
}

// No query can call a trigger function, or a temporary function of another session.
void Shape::add_all_functions() {
  if (std::exchange(has_all_functions_, true)) return;
  ScanKeyData key;
  ScanKeyInit(&key, Anum_pg_proc_oid, BTGreaterEqualStrategyNumber, F_OIDGE,
              ObjectIdGetDatum(FirstNormalObjectId));
  pg::scan_catalog(ProcedureRelationId, ProcedureOidIndexId, {&key, 1},
                   [&](Relation, HeapTuple row) {
                     const auto& function = pg::form<FormData_pg_proc>(row);
                     if (function.prorettype == TRIGGEROID) return;
                     if (!isAnyTempNamespace(function.pronamespace)) add_version(row);
                   });
}

}  // namespace schottky
