#include "fields/field_spec.h"

extern "C" {
#include <access/tupdesc.h>
#include <catalog/pg_type.h>
#include <funcapi.h>
#include <nodes/nodeFuncs.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/ruleutils.h>
}

#include "fields/ordering.h"
#include "pg/extension.h"

namespace schottky::fields {
namespace {

// The typmod of an anonymous record, or of an array of them, names its columns. -1 if the
// expression does not show them.
int32 record_typmod(Expr* value) {
  check_stack_depth();
  if (IsA(value, ArrayExpr)) {
    const List* elements = castNode(ArrayExpr, value)->elements;
    return elements == NIL ? -1 : record_typmod(static_cast<Expr*>(linitial(elements)));
  }
  if (exprType(pg::node(value)) != RECORDOID) return -1;
  TupleDesc columns = get_expr_result_tupdesc(pg::node(value), true);
  if (columns == nullptr) return -1;

  columns = CreateTupleDescCopy(columns);
  columns->tdtypmod = -1;
  if (IsA(value, RowExpr)) {
    int index = 0;
    for (Expr* column : pg::each<Expr>(castNode(RowExpr, value)->args)) {
      const int32 typmod = record_typmod(column);
      if (typmod >= 0) TupleDescAttr(columns, index)->atttypmod = typmod;
      ++index;
    }
  }
  return BlessTupleDesc(columns)->tdtypmod;
}

}  // namespace

FieldSpec FieldSpec::of(Oid type, Oid collation, Order order) {
  const auto width = pg::width_of(type);
  type = width ? pg::extension().width_domains[*width] : getBaseType(type);
  return {type, type_is_collatable(type) ? collation : InvalidOid, order};
}

bool FieldSpec::is_encoded_already() const {
  return type >= FirstNormalObjectId && type == pg::extension().field_type;
}

Oid FieldSpec::value_type() const { return type < FirstNormalObjectId ? type : getBaseType(type); }

codec::Field resolve(codec::Resolver& resolver, const FieldExpr& field) {
  const auto& [type, collation, order, padding] = field.spec;
  if (field.spec.is_encoded_already()) return {nullptr, order, type};
  const bool anonymous = field.value != nullptr && (type == RECORDOID || type == RECORDARRAYOID);
  return {resolver.resolve({type, anonymous ? record_typmod(field.value) : -1, collation}), order,
          type};
}

std::span<codec::Field> resolve(codec::Resolver& resolver, std::span<const FieldExpr> fields) {
  const auto resolved = pg::make_array<codec::Field>(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) resolved[i] = resolve(resolver, fields[i]);
  return resolved;
}

char* spell_type(const codec::Type& type) {
  char* name = format_type_with_typemod(type.oid, type.typmod);
  if (!OidIsValid(type.collation)) return name;
  return psprintf("%s COLLATE %s", name, generate_collation_name(type.collation));
}

char* spell_field(const codec::Type& type, Order order) {
  return with_order(spell_type(type), order);
}

}  // namespace schottky::fields
