// The SQL functions that schottky-export --follow needs of the server.
#include "functions/traced_table.h"

extern "C" {
#include <access/xlog.h>
#include <access/xlog_internal.h>
#include <catalog/pg_type.h>
#include <funcapi.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <parser/analyze.h>
#include <parser/parsetree.h>
#include <rewrite/rewriteHandler.h>
#include <tcop/tcopprot.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/pg_lsn.h>
#include <utils/ruleutils.h>
#include <utils/typcache.h>
}

#include "fields/source_query.h"

namespace schottky {
namespace {

Query* analyze_select(const char* text) {
  const List* statements = pg_parse_query(text);
  if (list_length(statements) == 1 && IsA(linitial_node(RawStmt, statements)->stmt, SelectStmt)) {
    Query* query =
        parse_analyze_fixedparams(linitial_node(RawStmt, statements), text, nullptr, 0, nullptr);
    if (query->commandType == CMD_SELECT) return query;
  }
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("query must be one SELECT"));
}

Query* expand(Query* query) { return linitial_node(Query, QueryRewrite(query)); }

RangeTblEntry* source_of(const Query* query) { return rt_fetch(sole_source(query), query->rtable); }

// Whether a column of a table, or of an expanded subquery, is the table's column `name` as it is.
bool is_column(const RangeTblEntry* source, AttrNumber column, const char* name) {
  if (source->rtekind == RTE_RELATION) return get_attnum(source->relid, name) == column;
  const Expr* value = get_tle_by_resno(source->subquery->targetList, column)->expr;
  return IsA(value, Var) && castNode(Var, pg::node(value))->varattno > 0 &&
         is_column(source_of(source->subquery), castNode(Var, pg::node(value))->varattno, name);
}

// A view must show the column itself, since its user may have no right to read the table.
Var* column_of_relation(const Query* query, const Query* expanded, const char* name) {
  const RangeTblEntry* relation = source_of(query);
  for (int number = 1; number <= list_length(relation->eref->colnames); ++number) {
    const auto column = static_cast<AttrNumber>(number);
    if (!is_column(source_of(expanded), column, name)) continue;
    Var* found = makeVar(sole_source(query), column, InvalidOid, -1, InvalidOid, 0);
    get_atttypetypmodcoll(relation->relid, column, &found->vartype, &found->vartypmod,
                          &found->varcollid);
    return found;
  }
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("view \"%s\" cannot be followed, since it hides column \"%s\" of the primary key",
                 get_rel_name(relation->relid), name),
          errhint("Add the column to the view."));
}

TargetEntry* add_output(Query* query, Expr* value, const char* name) {
  const auto position = static_cast<AttrNumber>(list_length(query->targetList) + 1);
  query->targetList =
      lappend(query->targetList, makeTargetEntry(value, position, pstrdup(name), false));
  return llast_node(TargetEntry, query->targetList);
}

// Returns the table's columns `names` as Vars of `query`, passing them up through its subqueries.
// More columns would change a subquery's whole row. So `FROM (SELECT a ...) AS s` becomes
// `FROM (SELECT a, id ...) AS traced, LATERAL (SELECT traced.a) AS s`, which the planner flattens.
List* reach_columns(Query* query, const Query* expanded, const List* names) {
  List* reached = NIL;
  RangeTblEntry* source = source_of(query);
  if (source->rtekind == RTE_RELATION) {
    for (const String* name : pg::each<String>(names)) {
      reached = lappend(reached, column_of_relation(query, expanded, name->sval));
    }
    return reached;
  }

  Query* wide = source->subquery;
  const List* added = reach_columns(wide, source_of(expanded)->subquery, names);
  auto* traced = makeNode(RangeTblEntry);
  traced->rtekind = RTE_SUBQUERY;
  traced->subquery = wide;
  traced->alias = makeAlias("traced", NIL);
  traced->eref = makeAlias("traced", NIL);
  traced->inFromCl = true;
  query->rtable = lappend(query->rtable, traced);
  auto* reference = makeNode(RangeTblRef);
  reference->rtindex = list_length(query->rtable);
  query->jointree->fromlist = lcons(reference, query->jointree->fromlist);
  const auto pass_up = [&](Expr* value) {
    char* name = psprintf("column_%d", list_length(wide->targetList) + 1);
    traced->eref->colnames = lappend(traced->eref->colnames, makeString(name));
    return makeVarFromTargetEntry(reference->rtindex, add_output(wide, value, name));
  };

  source->lateral = true;
  source->subquery = makeNode(Query);
  source->subquery->commandType = CMD_SELECT;
  source->subquery->jointree = makeFromExpr(NIL, nullptr);
  wide->sortClause = NIL;
  for (const TargetEntry* output : pg::each<TargetEntry>(std::exchange(wide->targetList, NIL))) {
    if (output->resjunk) continue;
    Var* column = pass_up(output->expr);
    column->varlevelsup = 1;
    add_output(source->subquery, &column->xpr, output->resname);
  }
  for (Expr* column : pg::each<Expr>(added)) reached = lappend(reached, pass_up(column));
  return reached;
}

// Compares `traced.NAME` with the text in `wanted.NAME`, so that an index can serve.
void append_match(StringInfo out, const char* name, Oid column_type) {
  const Oid type = getBaseType(column_type);
  const Oid equals = lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr;
  if (out->len > 0) appendStringInfoString(out, " AND ");
  generate_operator_clause(out, psprintf("traced.%s", name), type, equals,
                           psprintf("wanted.%s::%s", name, format_type_with_typemod(type, -1)),
                           type);
}

template <size_t kCount>
Datum make_result(FunctionCallInfo fcinfo, std::array<Datum, kCount> values) {
  TupleDesc columns = nullptr;
  get_call_result_type(fcinfo, nullptr, &columns);
  std::array<bool, kCount> nulls{};
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values.data(), nulls.data()));
}

}  // namespace

SQL_FUNCTION(schottky_trace) {
  Query* query = analyze_select(fields::text_argument(fcinfo, 0, "query"));
  Query* expanded = expand(castNode(Query, copyObjectImpl(query)));
  const TracedTable table = trace_table(expanded);

  ArrayBuildState* leaves = initArrayResult(OIDOID, CurrentMemoryContext, false);
  for (int i = 0; i < list_length(table.leaves); ++i) {
    accumArrayResult(leaves, ObjectIdGetDatum(list_nth_oid(table.leaves, i)), false, OIDOID,
                     CurrentMemoryContext);
  }
  ArrayBuildState* names = initArrayResult(TEXTOID, CurrentMemoryContext, false);
  StringInfo match = makeStringInfo();
  const List* columns = reach_columns(query, expanded, table.identity);
  for (int i = 0; i < list_length(columns); ++i) {
    Var* column = list_nth_node(Var, columns, i);
    const char* name = psprintf("identity_%d", i + 1);
    add_output(query, &column->xpr, name);
    append_match(match, name, column->vartype);
    accumArrayResult(names, CStringGetTextDatum(strVal(list_nth(table.identity, i))), false,
                     TEXTOID, CurrentMemoryContext);
  }
  return make_result(
      fcinfo,
      std::array{ObjectIdGetDatum(table.relation), makeArrayResult(leaves, CurrentMemoryContext),
                 makeArrayResult(names, CurrentMemoryContext),
                 CStringGetTextDatum(pg_get_querydef(query, false)),
                 CStringGetTextDatum(match->data), UInt64GetDatum(table.shape)});
}

// Every step asks for this, so it does none of the rest of schottky_trace's work.
SQL_FUNCTION(schottky_shape) {
  Query* query = analyze_select(fields::text_argument(fcinfo, 0, "query"));
  return UInt64GetDatum(trace_table(expand(query)).shape);
}

// A replication stream carries only WAL that is flushed, while a snapshot can see more.
SQL_FUNCTION(schottky_flush_wal) {
  if (RecoveryInProgress()) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("a standby has no WAL of its own to flush"), errhint("Connect to the primary."));
  }
  // The next record starts after its page's header, which is not written until then.
  const XLogRecPtr next = GetXLogInsertRecPtr();
  const bool is_first_page = XLogSegmentOffset(next, wal_segment_size) < XLOG_BLCKSZ;
  const size_t header = is_first_page ? SizeOfXLogLongPHD : SizeOfXLogShortPHD;
  const XLogRecPtr end = next % XLOG_BLCKSZ == header ? next - header : next;
  XLogFlush(end);
  return make_result(fcinfo, std::array{LSNGetDatum(end), LSNGetDatum(next)});
}

}  // namespace schottky
