// schottky_describe, schottky_expression and schottky_query, and their forms for a ready key.
#include "fields/descriptor.h"

extern "C" {
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/plannodes.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/ruleutils.h>
}

#include "fields/call.h"
#include "fields/source_query.h"

namespace schottky {
namespace {

// Refuses now what the call would refuse when it ran.
Expr* checked_key_call(const fields::SourceQuery& source) {
  codec::Resolver resolver(codec::Purpose::kCompare);
  fields::resolve(resolver, source.fields);
  return fields::make_key_call(source.fields);
}

// A SELECT of the key, the value and the fields.
Datum spell_query(Query* query, Expr* key, Expr* value, std::span<const fields::FieldExpr> parts) {
  List* targets = NIL;
  const auto select = [&](Expr* column, const char* name) {
    const auto position = static_cast<AttrNumber>(list_length(targets) + 1);
    targets = lappend(targets, makeTargetEntry(column, position, pstrdup(name), false));
  };

  select(key, "key");
  if (value != nullptr) select(value, "value");
  for (size_t i = 0; i < parts.size(); ++i) select(parts[i].value, psprintf("field_%zu", i + 1));
  query->targetList = targets;
  query->sortClause = NIL;
  return CStringGetTextDatum(pg_get_querydef(query, false));
}

fields::KeyQuery analyze_key_arguments(FunctionCallInfo fcinfo) {
  const char* source = fields::text_argument(fcinfo, 0, "source");
  return fields::analyze_key(source, fields::text_argument(fcinfo, 1, "key"),
                             fields::text_argument(fcinfo, 2));
}

}  // namespace

SQL_FUNCTION(schottky_describe) {
  const fields::SourceQuery source = fields::analyze_arguments(fcinfo);
  const List* scopes = fields::enter(source.query, NIL);
  for (fields::FieldExpr& field : source.fields) {
    field.is_key = !fields::visible_key(field.value, scopes).fields.empty();
  }
  return fields::describe(source.fields);
}

SQL_FUNCTION(schottky_describe_key) {
  const fields::VisibleKey key = analyze_key_arguments(fcinfo).visible;
  if (!key.is_whole()) PG_RETURN_NULL();
  for (size_t i = 0; i < key.fields.size(); ++i) {
    if (key.fields[i].name == nullptr) key.fields[i].name = psprintf("field_%zu", i + 1);
  }
  return fields::describe(key.fields);
}

SQL_FUNCTION(schottky_expression) {
  const fields::SourceQuery source = fields::analyze_arguments(fcinfo);
  // The only public way to name the columns of a subquery is the one made for EXPLAIN.
  auto* holder = makeNode(PlannedStmt);
  holder->rtable = source.query->rtable;
  List* names = select_rtable_names_for_explain(holder->rtable, bms_make_singleton(1));
  return CStringGetTextDatum(deparse_expression(pg::node(checked_key_call(source)),
                                                deparse_context_for_plan_tree(holder, names), false,
                                                false));
}

SQL_FUNCTION(schottky_query) {
  const fields::SourceQuery source = fields::analyze_arguments(fcinfo);
  return spell_query(source.query, checked_key_call(source), source.extra, source.fields);
}

SQL_FUNCTION(schottky_key_query) {
  const auto [query, key, visible, value] = analyze_key_arguments(fcinfo);
  if (!visible.is_whole()) {
    ereport(
        ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
        errmsg("the fields of key \"%s\" cannot be told", fields::text_argument(fcinfo, 1)),
        errhint("Give a call of schottky_key or of a definition, or a generated column of one."));
  }
  for (fields::FieldExpr& field : visible.fields) {
    if (!visible.values_in_scope) {
      field.value = &makeNullConst(field.spec.value_type(), -1, InvalidOid)->xpr;
    }
    // A client learns each field's collation from its column.
    if (OidIsValid(field.spec.collation) && type_is_collatable(exprType(pg::node(field.value)))) {
      auto* collated = makeNode(CollateExpr);
      collated->arg = field.value;
      collated->collOid = field.spec.collation;
      field.value = &collated->xpr;
    }
  }
  auto* bytes = makeRelabelType(key, BYTEAOID, -1, InvalidOid, COERCE_EXPLICIT_CAST);
  return spell_query(query, exprType(pg::node(key)) == BYTEAOID ? key : &bytes->xpr, value,
                     visible.fields);
}

}  // namespace schottky
