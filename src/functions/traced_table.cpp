#include "functions/traced_table.h"

extern "C" {
#include <access/sysattr.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_type.h>
#include <nodes/nodeFuncs.h>
#include <parser/parsetree.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/regproc.h>
}

#include "functions/shape.h"
#include "pg/catalog.h"
#include "pg/compat.h"
#include "pg/replica_identity.h"

namespace schottky {
namespace {

[[noreturn]] void refuse(const char* what, const char* hint = nullptr) {
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("a source with %s cannot be followed", what),
          errdetail("Each row must follow from one row of one table. That goes for views and row "
                    "security policies too."),
          errhint("%s", hint != nullptr ? hint
                                        : "Keep the result in a table and follow that, or export "
                                          "it from time to time with --replace."));
}

// The built-in stable functions that take arguments depend only on settings, which the exporter
// pins, except for those that read the clock, the catalogs or tables.
bool depends_only_on_settings(Oid function) {
  if (function >= FirstNormalObjectId || get_func_nargs(function) == 0) return false;
  const std::string_view name = get_func_name(function);
  constexpr std::string_view kStarts[] = {
      "pg_",      "has_",       "txid_",     "reg",        "to_reg",       "acl",        "age",
      "mxid_age", "enum_first", "enum_last", "enum_range", "row_security", "format_type"};
  return std::ranges::none_of(kStarts, [&](auto start) { return name.starts_with(start); }) &&
         !name.ends_with("_description") && name.find("_to_xml") == std::string_view::npos;
}

bool check_function(Oid function, void* shape) {
  const char volatility = func_volatile(function);
  if (volatility == PROVOLATILE_VOLATILE ||
      (volatility == PROVOLATILE_STABLE && !depends_only_on_settings(function))) {
    refuse(psprintf("a call of %s", format_procedure(function)),
           function < FirstNormalObjectId
               ? nullptr
               : "If its result depends on its arguments alone, declare it IMMUTABLE.");
  }
  static_cast<Shape*>(shape)->add_function(function);
  return false;
}

void check_clauses(const Query* query) {
  if (query->setOperations != nullptr) refuse("UNION, INTERSECT or EXCEPT");
  if (query->cteList != NIL) refuse("WITH");
  if (query->hasAggs || query->groupClause != NIL || query->groupingSets != NIL ||
      query->havingQual != nullptr) {
    refuse("an aggregate or GROUP BY");
  }
  if (query->hasWindowFuncs) refuse("a window function");
  if (query->hasTargetSRFs) refuse("a set-returning function");
  if (query->distinctClause != NIL) refuse("DISTINCT");
  if (query->limitCount != nullptr || query->limitOffset != nullptr) refuse("LIMIT or OFFSET");
  const List* from = query->jointree->fromlist;
  if (from == NIL) refuse("no table");
  if (list_length(from) > 1 || !IsA(linitial(from), RangeTblRef)) refuse("a join");
  const RangeTblEntry* source = rt_fetch(sole_source(query), query->rtable);
  if (source->rtekind != RTE_RELATION && source->rtekind != RTE_SUBQUERY) refuse("no table");
  if (source->tablesample != nullptr) refuse("TABLESAMPLE");
}

// A restart, or a reload of the configuration, can change what a query learns from its session.
void check_session_value(const SQLValueFunction* function, Shape& shape) {
  if (function->type != NAMEOID) refuse("the current date or time");
  shape.add_session();
}

void check_setting(const FuncExpr* call, Shape& shape) {
  if (call->funcid != F_CURRENT_SETTING_TEXT && call->funcid != F_CURRENT_SETTING_TEXT_BOOL) return;
  if (!IsA(linitial(call->args), Const) || linitial_node(Const, call->args)->constisnull) {
    refuse("a computed name of a setting", "Give current_setting a constant.");
  }
  shape.add_setting(TextDatumGetCString(linitial_node(Const, call->args)->constvalue));
}

// Whether an expression's type can be one that neither its operands nor the table have.
bool can_bring_type(const Node* node) {
  constexpr NodeTag kTags[] = {T_Const,       T_FuncExpr,        T_OpExpr,      T_RowExpr,
                               T_CoerceViaIO, T_ArrayCoerceExpr, T_RelabelType, T_CoerceToDomain};
  return std::ranges::count(kTags, nodeTag(node)) > 0;
}

bool check_node(Node* node, void* shape) {
  if (node == nullptr) return false;
  if (IsA(node, Query)) {
    check_clauses(castNode(Query, node));
    return query_tree_walker(castNode(Query, node), pg::walker(check_node), shape, 0);
  }
  if (IsA(node, SubLink)) refuse("a subquery in an expression");
  if (IsA(node, SQLValueFunction)) {
    check_session_value(castNode(SQLValueFunction, node), *static_cast<Shape*>(shape));
  }
  if (IsA(node, FuncExpr)) check_setting(castNode(FuncExpr, node), *static_cast<Shape*>(shape));
  if (IsA(node, Var) && castNode(Var, node)->varattno < 0 &&
      castNode(Var, node)->varattno != TableOidAttributeNumber) {
    refuse("a system column");
  }
  if (can_bring_type(node)) static_cast<Shape*>(shape)->add_type(exprType(node));
  check_functions_in_node(node, check_function, shape);
  return expression_tree_walker(node, pg::walker(check_node), shape);
}

[[noreturn]] void refuse_table(Relation table, const char* fault, const char* hint) {
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("\"%s\" cannot be followed, since it %s", RelationGetRelationName(table), fault),
          errhint("%s", hint));
}

// The names of the columns of the primary key or the replica identity index.
List* key_columns(Relation table, IndexAttrBitmapKind kind) {
  const Bitmapset* columns = RelationGetIndexAttrBitmap(table, kind);
  List* names = NIL;
  for (int member = -1; (member = bms_next_member(columns, member)) >= 0;) {
    const FormData_pg_attribute* column =
        TupleDescAttr(RelationGetDescr(table), member + FirstLowInvalidHeapAttributeNumber - 1);
    if (column->attgenerated != '\0') {
      refuse_table(table, "has a generated column in its replica identity",
                   "Identify its rows by plain columns, with ALTER TABLE ... REPLICA IDENTITY.");
    }
    names = lappend(names, makeString(pstrdup(NameStr(column->attname))));
  }
  return names;
}

// A new partition inherits the primary key, but no replica identity index.
List* identity_of(Relation table) {
  const char kind = table->rd_rel->relkind;
  if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE) {
    refuse_table(table, "is not a table", "Follow a table, or a view of one.");
  }
  const bool by_index =
      kind == RELKIND_RELATION && table->rd_rel->relreplident == REPLICA_IDENTITY_INDEX;
  List* identity =
      key_columns(table, by_index ? INDEX_ATTR_BITMAP_IDENTITY_KEY : INDEX_ATTR_BITMAP_PRIMARY_KEY);
  if (identity == NIL) {
    refuse_table(table, "has no primary key",
                 "Add one with ALTER TABLE ... ADD PRIMARY KEY. Without partitions, REPLICA "
                 "IDENTITY USING INDEX will do too.");
  }
  return identity;
}

void check_leaf(Relation leaf, const List* identity) {
  if (leaf->rd_rel->relpersistence != RELPERSISTENCE_PERMANENT) {
    refuse_table(leaf, "writes no WAL", "Run ALTER TABLE ... SET LOGGED.");
  }
  const char* use_default =
      "Run ALTER TABLE ... REPLICA IDENTITY DEFAULT, with a primary key "
      "that is not deferrable.";
  if (leaf->rd_rel->relreplident != REPLICA_IDENTITY_FULL) {
    if (list_difference(identity, key_columns(leaf, INDEX_ATTR_BITMAP_IDENTITY_KEY)) == NIL) return;
    refuse_table(leaf, "has no replica identity that holds the primary key", use_default);
  }
  if (!pg::has_publishable_identity(leaf)) {
    refuse_table(leaf, "has a virtual column and REPLICA IDENTITY FULL", use_default);
  }
}

}  // namespace

int sole_source(const Query* query) {
  return linitial_node(RangeTblRef, query->jointree->fromlist)->rtindex;
}

TracedTable trace_table(Query* expanded) {
  Shape shape;
  check_node(pg::node(expanded), &shape);
  shape.add_text(nodeToString(expanded));
  // These say how a cast reads text as a date or time.
  shape.add_setting("DateStyle");
  shape.add_setting("timezone_abbreviations");

  const RangeTblEntry* source = rt_fetch(sole_source(expanded), expanded->rtable);
  while (source->rtekind == RTE_SUBQUERY) {
    source = rt_fetch(sole_source(source->subquery), source->subquery->rtable);
  }
  Relation table = table_open(source->relid, AccessShareLock);
  TracedTable traced{source->relid, NIL, identity_of(table), 0};
  const List* members = source->inh ? find_all_inheritors(source->relid, AccessShareLock, nullptr)
                                    : list_make1_oid(source->relid);
  if (table->rd_rel->relkind == RELKIND_RELATION && list_length(members) > 1) {
    refuse_table(table, "has child tables, which its primary key does not cover",
                 "Follow SELECT * FROM ONLY the table, and each child under a prefix of its own.");
  }
  table_close(table, NoLock);

  for (int i = 0; i < list_length(members); ++i) {
    const Oid oid = list_nth_oid(members, i);
    shape.add_relation(oid);
    Relation member = table_open(oid, NoLock);
    if (member->rd_rel->relkind != RELKIND_PARTITIONED_TABLE) {
      check_leaf(member, traced.identity);
      traced.leaves = lappend_oid(traced.leaves, oid);
    }
    table_close(member, NoLock);
  }
  traced.shape = shape.hash();
  return traced;
}

}  // namespace schottky
