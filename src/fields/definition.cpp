#include "fields/definition.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_type.h>
#include <utils/catcache.h>
#include <utils/lsyscache.h>
#include <utils/varlena.h>
}

#include "fields/call.h"
#include "fields/stored_sql.h"
#include "pg/attempt.h"
#include "pg/catalog.h"

namespace schottky::fields {
namespace {

Oid marker() {
  return pg::extension_function(
      "schottky_decode_defined",
      {ANYELEMENTOID, BYTEAOID, pg::extension().ordering_type, REGPROCEDUREOID});
}

// The call that is a function's whole body, or nullptr.
const FuncExpr* returned_call(Oid function) {
  Expr* value = returned_expression(function);
  return value != nullptr && IsA(value, FuncExpr) ? castNode(FuncExpr, value) : nullptr;
}

// A list of OIDs.
List* functions_named(const char* name, Oid schema) {
  List* found = NIL;
  CatCList* rows = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
  for (CatCTup* row : std::span(&rows->members[0], rows->n_members)) {
    const auto& function = pg::form<FormData_pg_proc>(&row->tuple);
    if (function.pronamespace == schema) found = lappend_oid(found, function.oid);
  }
  ReleaseSysCacheList(rows);
  return found;
}

}  // namespace

const char* Definition::name() const {
  const char* schema = FunctionIsVisible(key_function)
                           ? nullptr
                           : get_namespace_name_or_temp(get_func_namespace(key_function));
  return quote_qualified_identifier(schema, get_func_name(key_function));
}

// Its owner may have replaced either function with anything at all, and that must not
// stop others from listing or dropping theirs.
Definition* definition_decoded_by(Oid function) {
  const FuncExpr* decode = returned_call(function);
  if (decode == nullptr || decode->funcid < FirstNormalObjectId || decode->funcid != marker()) {
    return nullptr;
  }
  Definition* definition = nullptr;
  pg::attempt([&] {
    if (isOtherTempNamespace(get_func_namespace(function))) return;
    const Oid key_function = key_function_named_by(function);
    const std::span<FieldExpr> fields = defined_fields(key_function);
    if (fields.empty()) return;
    codec::Resolver resolver(codec::Purpose::kInspect);
    resolve(resolver, fields);
    definition = pg::make<Definition>(key_function, function, decode->funcresulttype, fields);
  });
  return definition;
}

List* all_definitions() {
  List* definitions = NIL;
  for (const Oid function : pg::oids(functions_depending_on(marker()))) {
    if (Definition* found = definition_decoded_by(function)) {
      definitions = lappend(definitions, found);
    }
  }
  return definitions;
}

// Anyone can write a decode function that names the key function, so its owner's comes first.
Definition* definition_in(Oid schema, const char* name) {
  Definition* of_another_owner = nullptr;
  for (const Oid key_function : pg::oids(functions_named(name, schema))) {
    for (const Oid function : pg::oids(functions_depending_on(key_function))) {
      Definition* found = definition_decoded_by(function);
      if (found == nullptr || found->key_function != key_function) continue;
      if (owner_of_function(function) == owner_of_function(key_function)) return found;
      of_another_owner = found;
    }
  }
  return of_another_owner;
}

Definition* definition_named(text* name, bool missing_ok) {
  List* parts = textToQualifiedNameList(name);
  char* schema = nullptr;
  char* bare_name = nullptr;
  DeconstructQualifiedName(parts, &schema, &bare_name);
  const List* schemas = schema == nullptr
                            ? fetch_search_path(true)
                            : list_make1_oid(LookupExplicitNamespace(schema, missing_ok));
  for (const Oid candidate : pg::oids(schemas)) {
    if (Definition* found = definition_in(candidate, bare_name)) return found;
  }
  if (missing_ok) return nullptr;
  ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
          errmsg("definition \"%s\" does not exist", NameListToString(parts)),
          errhint("The view schottky_definitions lists them."));
}

std::span<FieldExpr> defined_fields(Oid key_function) {
  const FuncExpr* key = returned_call(key_function);
  if (key == nullptr || !pg::is_key_function(key->funcid)) return {};

  const std::span<char*> names = parameter_names(key_function);
  const std::span<FieldExpr> fields = key_fields(key);
  if (fields.size() != names.size()) return {};
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i] = unwrap(fields[i]).value_or(fields[i]);
    fields[i].name = names[i];
    if (fields[i].spec.is_encoded_already()) return {};
  }
  return fields;
}

char* spell_fields(std::span<const FieldExpr> fields) {
  StringInfo list = makeStringInfo();
  for (const auto& [spec, value, name, is_key] : fields) {
    appendStringInfo(list, "%s%s %s", list->len > 0 ? ", " : "", quote_identifier(name),
                     spell_field({spec.type, -1, spec.collation}, spec.order));
  }
  return list->data;
}

pg::Role role_of_body(Oid function) {
  const FuncExpr* call = function < FirstNormalObjectId ? nullptr : returned_call(function);
  return call == nullptr ? pg::Role::kOther : pg::role_of(call->funcid);
}

Oid key_function_named_by(Oid function) {
  const FuncExpr* call = returned_call(function);
  if (call == nullptr || call->args == NIL || !IsA(llast(call->args), Const)) return InvalidOid;
  const auto* named = llast_node(Const, call->args);
  return named->consttype == REGPROCEDUREOID ? DatumGetObjectId(named->constvalue) : InvalidOid;
}

List* functions_depending_on(Oid function) {
  List* found = NIL;
  std::array keys = {pg::oid_key(Anum_pg_depend_refclassid, ProcedureRelationId),
                     pg::oid_key(Anum_pg_depend_refobjid, function)};
  pg::scan_catalog(DependRelationId, DependReferenceIndexId, keys, [&](Relation, HeapTuple row) {
    const auto& dependency = pg::form<FormData_pg_depend>(row);
    if (dependency.classid == ProcedureRelationId) found = lappend_oid(found, dependency.objid);
  });
  return found;
}

Oid owner_of_function(Oid function) {
  return pg::cached_row<FormData_pg_proc>(PROCOID, function).proowner;
}

}  // namespace schottky::fields
