#include "fields/stored_sql.h"

extern "C" {
#include <catalog/pg_attrdef.h>
#include <catalog/pg_rewrite.h>
#include <funcapi.h>
#include <rewrite/rewriteSupport.h>
}

#include "pg/catalog.h"

namespace schottky::fields {

Node* parsed_body(Oid function) {
  return pg::cached_tree(PROCOID, function, Anum_pg_proc_prosqlbody);
}

Expr* returned_expression(Oid function) {
  Node* body = parsed_body(function);
  if (body == nullptr || !IsA(body, Query)) return nullptr;
  const auto* query = castNode(Query, body);
  if (!query->isReturn || query->hasSubLinks) return nullptr;
  return linitial_node(TargetEntry, query->targetList)->expr;
}

std::span<char*> parameter_names(Oid function) {
  Oid* types = nullptr;
  char** names = nullptr;
  char* modes = nullptr;
  HeapTuple row = pg::find_cached(PROCOID, function);
  const size_t count = get_func_arg_info(row, &types, &names, &modes);
  ReleaseSysCache(row);
  return {names, names == nullptr ? 0 : count};
}

std::span<ColumnDefault> column_defaults(Oid table) {
  pg::Vector<ColumnDefault> defaults;
  ScanKeyData key = pg::oid_key(Anum_pg_attrdef_adrelid, table);
  pg::scan_catalog(
      AttrDefaultRelationId, AttrDefaultIndexId, {&key, 1}, [&](Relation catalog, HeapTuple row) {
        void* tree = stringToNode(pg::text_in(catalog, row, Anum_pg_attrdef_adbin));
        defaults.push({pg::form<FormData_pg_attrdef>(row).adnum, static_cast<Node*>(tree)});
      });
  return defaults.items();
}

Query* query_of_view(Oid view) {
  const Node* actions = pg::tree_in_cached(
      SearchSysCache2(RULERELNAME, ObjectIdGetDatum(view), CStringGetDatum(ViewSelectRuleName)),
      RULERELNAME, Anum_pg_rewrite_ev_action);
  return actions == nullptr ? nullptr : linitial_node(Query, castNode(List, pg::node(actions)));
}

}  // namespace schottky::fields
