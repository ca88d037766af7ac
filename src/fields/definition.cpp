#include "fields/definition.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_type.h>
#include <utils/lsyscache.h>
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

Definition* read_definition(Oid function, const FuncExpr* decode) {
  const Oid key_function = DatumGetObjectId(llast_node(Const, decode->args)->constvalue);
  const FuncExpr* key = returned_call(key_function);
  if (key == nullptr || !pg::is_key_function(key->funcid)) return nullptr;

  const std::span<char*> names = parameter_names(key_function);
  const std::span<FieldExpr> fields = key_fields(key);
  if (fields.size() != names.size()) return nullptr;
  codec::Resolver resolver(codec::Purpose::kInspect);
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i] = unwrap(fields[i]).value_or(fields[i]);
    fields[i].name = names[i];
    if (resolve(resolver, fields[i]).codec == nullptr) return nullptr;
  }
  return pg::make<Definition>(key_function, function, decode->funcresulttype, fields);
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
  if (decode == nullptr || decode->funcid < FirstNormalObjectId || decode->funcid != marker() ||
      !IsA(llast(decode->args), Const)) {
    return nullptr;
  }
  Definition* definition = nullptr;
  pg::attempt([&] {
    if (isOtherTempNamespace(get_func_namespace(function))) return;
    definition = read_definition(function, decode);
  });
  return definition;
}

List* all_definitions() {
  List* definitions = NIL;
  std::array keys = {pg::oid_key(Anum_pg_depend_refclassid, ProcedureRelationId),
                     pg::oid_key(Anum_pg_depend_refobjid, marker())};
  pg::scan_catalog(DependRelationId, DependReferenceIndexId, keys, [&](Relation, HeapTuple row) {
    const auto& dependency = pg::form<FormData_pg_depend>(row);
    if (dependency.classid != ProcedureRelationId) return;
    if (Definition* found = definition_decoded_by(dependency.objid)) {
      definitions = lappend(definitions, found);
    }
  });
  return definitions;
}

}  // namespace schottky::fields
