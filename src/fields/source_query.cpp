#include "fields/source_query.h"

extern "C" {
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <parser/analyze.h>
#include <parser/parse_node.h>
#include <utils/builtins.h>
#include <utils/typcache.h>
}

#include "fields/call.h"
#include "fields/parse.h"

namespace schottky::fields {
namespace {

ResTarget* make_target(Node* value) {
  auto* target = makeNode(ResTarget);
  target->val = value;
  target->location = -1;
  return target;
}

// In a select list, t.* is many columns. Inside COALESCE it is one row, as it is in ORDER BY.
ResTarget* make_single_target(Node* value) {
  if (IsA(value, ColumnRef) && IsA(linitial(castNode(ColumnRef, value)->fields), A_Star)) {
    ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("* is not one value"),
            errhint("For the whole row, write the name of the table, or \"source\" for a SELECT."));
  }
  // (row).* cannot stand in an expression, but is the same as the row.
  if (IsA(value, A_Indirection)) {
    List*& path = castNode(A_Indirection, value)->indirection;
    if (IsA(llast(path), A_Star)) path = list_delete_last(path);
    if (path == NIL) return make_single_target(castNode(A_Indirection, value)->arg);
  }
  if (!IsA(value, ColumnRef) || !IsA(llast(castNode(ColumnRef, value)->fields), A_Star)) {
    return make_target(value);
  }
  auto* row = makeNode(CoalesceExpr);
  row->args = list_make1(value);
  row->location = -1;
  return make_target(pg::node(row));
}

Node* make_column(Node* name) {
  auto* column = makeNode(ColumnRef);
  column->fields = list_make1(name);
  column->location = -1;
  return pg::node(column);
}

Node* make_position(int position) {
  auto* constant = makeNode(A_Const);
  constant->val.ival = *makeInteger(position);
  constant->location = -1;
  return pg::node(constant);
}

// To find the columns of an anonymous row, the parser follows it into a subquery, but loses sight
// of that subquery's WITH and raises an internal error. The same query fails when it is typed in.
Query* transform(RawStmt* statement) {
  MemoryContext caller = CurrentMemoryContext;
  Query* volatile query = nullptr;
  PG_TRY();
  {
    // The parts come from different texts, so there is none for an error to point into.
    query = transformTopLevelStmt(make_parsestate(nullptr), statement);
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(caller);
    const char* origin = CopyErrorData()->funcname;
    if (origin == nullptr || std::string_view(origin) != "GetCTEForRTE") PG_RE_THROW();
    FlushErrorState();
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("PostgreSQL cannot take a field of an anonymous row from a subquery's WITH"),
            errhint("Cast the row to a named composite type, or make the field a column of the "
                    "source."));
  }
  PG_END_TRY();
  return query;
}

Query* analyze(const Node* from, List* targets, List* sort) {
  auto* select = makeNode(SelectStmt);
  select->fromClause = list_make1(copyObjectImpl(from));
  select->targetList = targets;
  select->sortClause = sort;
  auto* statement = makeNode(RawStmt);
  statement->stmt = pg::node(select);
  return transform(statement);
}

// In ORDER BY, a number means a column, and any other constant is a mistake.
Node* sort_expression(const Node* from, Node* item) {
  if (!IsA(item, A_Const)) return item;
  const auto* constant = castNode(A_Const, item);
  const List* columns =
      analyze(from, list_make1(make_target(make_column(pg::node(makeNode(A_Star))))), NIL)
          ->targetList;
  const int position =
      !constant->isnull && IsA(&constant->val, Integer) ? constant->val.ival.ival : 0;
  if (position < 1 || position > list_length(columns)) {
    ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
            errmsg("a constant in order_by must be the position of one of the source's columns"),
            errhint("Write a column's name without single quotes."));
  }
  return make_column(
      pg::node(makeString(list_nth_node(TargetEntry, columns, position - 1)->resname)));
}

FieldExpr read_field(const TargetEntry* target, const SortGroupClause* sort) {
  const Oid type = exprType(pg::node(target->expr));
  const TypeCacheEntry* entry = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
  if (sort->sortop != entry->lt_opr && sort->sortop != entry->gt_opr) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("a key can only follow the default order of type %s", format_type_be(type)),
            errhint("Leave out USING. For the order of ~<~, write COLLATE \"C\"."));
  }
  const Order order = make_order(sort->sortop == entry->gt_opr, sort->nulls_first);
  const FieldSpec spec = FieldSpec::of(type, exprCollation(pg::node(target->expr)), order);
  refuse_encoded(spec);
  return {spec, target->expr, target->resname};
}

// Selects the targets, and then `extra` unless it is nullptr.
Query* analyze_values(const Node* from, List* targets, const char* extra, List* sort) {
  if (extra != nullptr) targets = lappend(targets, make_single_target(parse_expression(extra)));
  Query* query = analyze(from, targets, sort);
  if (query->hasAggs || query->hasWindowFuncs || query->hasTargetSRFs) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("aggregate, window and set-returning functions are only allowed in the source"),
            errhint("Make the source a SELECT that computes them."));
  }
  for (TargetEntry* target : pg::each<TargetEntry>(query->targetList)) {
    target->expr = without_lone_coalesce(target->expr);
  }
  return query;
}

Expr* last_value(const Query* query) { return llast_node(TargetEntry, query->targetList)->expr; }

}  // namespace

SourceQuery analyze_source(const char* source, const char* order_by, const char* extra) {
  const Node* from = parse_source(source);
  List* sort = parse_order_by(order_by);

  // Each item gets a column of its own, or the server would drop one that repeats another.
  List* targets = NIL;
  for (SortBy* item : pg::each<SortBy>(sort)) {
    targets = lappend(targets, make_single_target(sort_expression(from, item->node)));
    item->node = make_position(list_length(targets));
  }
  Query* query = analyze_values(from, targets, extra, sort);
  if (list_length(sort) > FUNC_MAX_ARGS) {
    ereport(ERROR, errcode(ERRCODE_TOO_MANY_ARGUMENTS),
            errmsg("a key can have at most %d fields", FUNC_MAX_ARGS),
            errhint("Group some of them in a composite type."));
  }

  const auto fields = pg::make_array<FieldExpr>(list_length(sort));
  for (int i = 0; i < list_length(sort); ++i) {
    fields[i] = read_field(list_nth_node(TargetEntry, query->targetList, i),
                           list_nth_node(SortGroupClause, query->sortClause, i));
  }
  return {query, fields, extra == nullptr ? nullptr : last_value(query)};
}

KeyQuery analyze_key(const char* source, const char* key, const char* extra) {
  Query* query = analyze_values(parse_source(source),
                                list_make1(make_single_target(parse_expression(key))), extra, NIL);
  Expr* value = linitial_node(TargetEntry, query->targetList)->expr;
  return {query, value, visible_key_of_all_rows(value, enter(query, NIL)),
          extra == nullptr ? nullptr : last_value(query)};
}

const char* text_argument(FunctionCallInfo fcinfo, int position, const char* required_name) {
  if (position < PG_NARGS() && !PG_ARGISNULL(position)) {
    return TextDatumGetCString(PG_GETARG_DATUM(position));
  }
  if (required_name == nullptr) return nullptr;
  ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
          errmsg("%s must not be NULL", required_name));
}

SourceQuery analyze_arguments(FunctionCallInfo fcinfo) {
  const char* source = text_argument(fcinfo, 0, "source and order_by");
  return analyze_source(source, text_argument(fcinfo, 1, "source and order_by"),
                        text_argument(fcinfo, 2));
}

}  // namespace schottky::fields
