// schottky_describe, schottky_expression and schottky_query, and their forms for a ready key.
#include "fields/descriptor.h"

extern "C" {
#include <catalog/pg_type.h>
#include <miscadmin.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/plannodes.h>
#include <parser/parsetree.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/ruleutils.h>
}

#include <string_view>

#include "fields/call.h"
#include "fields/source_query.h"
#include "fields/stored_sql.h"
#include "pg/compat.h"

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

// Whether an aggregate or window function returns its first argument, as one of the rows has it.
bool picks_from_rows(Oid function) {
  constexpr std::string_view kNames[] = {"min",  "max",         "any_value",  "lag",
                                         "lead", "first_value", "last_value", "nth_value"};
  return std::ranges::count(kNames, std::string_view(get_func_name(function))) > 0;
}

// The query of a view, subquery or CTE, or null. Drops the scopes that it cannot see.
const Query* query_behind(const RangeTblEntry* source, const List*& scopes) {
  if (source->rtekind == RTE_RELATION) return fields::query_of_view(source->relid);
  if (source->rtekind != RTE_CTE) return source->subquery;
  scopes = list_copy_tail(scopes, static_cast<int>(source->ctelevelsup));
  if (scopes == NIL || source->self_reference) return nullptr;
  const List* ctes = static_cast<fields::Scope*>(linitial(scopes))->ctes;
  for (auto* cte : pg::each<CommonTableExpr>(ctes)) {
    if (std::strcmp(cte->ctename, source->ctename) == 0) return castNode(Query, cte->ctequery);
  }
  return nullptr;
}

// The expressions among whose values this one picks its own.
List* candidates_of(Expr* value) {
  switch (nodeTag(value)) {
    case T_CoalesceExpr: return castNode(CoalesceExpr, value)->args;
    case T_MinMaxExpr: return castNode(MinMaxExpr, value)->args;
    case T_NullIfExpr: return list_copy_head(castNode(NullIfExpr, value)->args, 1);
    case T_RelabelType: return lappend(NIL, castNode(RelabelType, value)->arg);
    case T_CaseExpr: {
      List* results = lappend(NIL, castNode(CaseExpr, value)->defresult);
      for (auto* branch : pg::each<CaseWhen>(castNode(CaseExpr, value)->args)) {
        results = lappend(results, branch->result);
      }
      return results;
    }
    case T_Aggref: {
      const auto* call = castNode(Aggref, value);
      if (call->args == NIL || !picks_from_rows(call->aggfnoid)) return NIL;
      return lappend(NIL, linitial_node(TargetEntry, call->args)->expr);
    }
    case T_WindowFunc: {
      const auto* call = castNode(WindowFunc, value);
      return picks_from_rows(call->winfnoid) ? list_copy_head(call->args, 1) : NIL;
    }
    default: return NIL;
  }
}

// Also true of coalesce(key, ...), min(key) and the like, whose fields cannot be told.
bool gives_key(Expr* value, const List* scopes) {
  check_stack_depth();
  CHECK_FOR_INTERRUPTS();
  if (value == nullptr) return false;
  if (!fields::visible_key(value, scopes).fields.empty()) return true;
  if (!IsA(value, Var)) {
    for (auto* candidate : pg::each<Expr>(candidates_of(value))) {
      if (gives_key(candidate, scopes)) return true;
    }
    return false;
  }

  const auto* column = castNode(Var, value);
  if (column->varlevelsup > 0 || column->varattno <= 0) return false;
  const List* range_table = static_cast<fields::Scope*>(linitial(scopes))->range_table;
  const RangeTblEntry* source = rt_fetch(column->varno, range_table);
  if (const List* expressions = pg::computed_columns(source)) {
    return gives_key(static_cast<Expr*>(list_nth(expressions, column->varattno - 1)), scopes);
  }
  const Query* query = query_behind(source, scopes);
  if (query == nullptr || query->commandType != CMD_SELECT) return false;
  const TargetEntry* output = get_tle_by_resno(query->targetList, column->varattno);
  return output != nullptr && gives_key(output->expr, fields::enter(query, scopes));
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
    field.is_key = gives_key(field.value, scopes);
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
