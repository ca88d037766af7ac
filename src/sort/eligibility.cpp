// Looks for a key in ORDER BY, and for a LIMIT that reaches the sort.
#include "sort/eligibility.h"

#include "pg/extension.h"

extern "C" {
#include <access/htup_details.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>
#include <parser/parsetree.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
}

#include "pg/compat.h"

namespace schottky::sort {
namespace {

// A heap is the faster way to keep so small a share of the input. It is also kept for so few rows,
// whatever the input's size, since that is only an estimate.
constexpr double kHeapShare = 0.001;
constexpr double kHeapRows = 1000;

bool mentions_key(Node* node, void* root);

// Follows a column into a subquery that was planned on its own, or into the arms of a UNION ALL.
bool column_mentions_key(const Var* column, PlannerInfo* root) {
  if (column->varlevelsup != 0 || column->varattno <= 0 || column->varno <= 0 ||
      column->varno >= root->simple_rel_array_size) {
    return false;
  }
  const RelOptInfo* relation = root->simple_rel_array[column->varno];
  if (relation == nullptr || relation->rtekind != RTE_SUBQUERY) return false;
  if (relation->subroot != nullptr) {
    TargetEntry* entry = get_tle_by_resno(relation->subroot->parse->targetList, column->varattno);
    return mentions_key(pg::node(entry), relation->subroot);
  }
  for (const AppendRelInfo* arm : pg::each<AppendRelInfo>(root->append_rel_list)) {
    if (arm->parent_relid == relation->relid &&
        mentions_key(static_cast<Node*>(list_nth(arm->translated_vars, column->varattno - 1)),
                     root)) {
      return true;
    }
  }
  return false;
}

bool mentions_key(Node* node, void* root) {
  if (node == nullptr) return false;
  check_stack_depth();
  if (IsA(node, Var)) {
    return column_mentions_key(castNode(Var, node), static_cast<PlannerInfo*>(root));
  }
  if (IsA(node, FuncExpr) && pg::is_key_function(castNode(FuncExpr, node)->funcid)) return true;
  return expression_tree_walker(node, pg::walker(mentions_key), root);
}

// The value of a LIMIT or OFFSET. One that is known only at run time may well be small.
double count_in(Node* clause, double if_absent) {
  if (clause == nullptr) return if_absent;
  if (!IsA(clause, Const)) return 0;
  const Const* count = castNode(Const, clause);
  return count->constisnull ? if_absent : static_cast<double>(DatumGetInt64(count->constvalue));
}

// Whether this query, whose subquery is being planned, hands that subquery's rows straight on.
bool passes_rows_on(const PlannerInfo* root) {
  const Query* query = root->parse;
  return (query->setOperations != nullptr || bms_membership(root->all_baserels) == BMS_SINGLETON) &&
         !query->hasAggs && !query->hasWindowFuncs && query->groupClause == NIL &&
         query->distinctClause == NIL;
}

// The executor passes a LIMIT down to a Sort, even from an outer query, but not to a custom node.
double rows_wanted(const PlannerInfo* root) {
  constexpr double kAll = std::numeric_limits<double>::infinity();
  const Query* query = root->parse;
  if (query->limitOption == LIMIT_OPTION_WITH_TIES || query->rowMarks != NIL) return kAll;
  const double count = count_in(query->limitCount, kAll) + count_in(query->limitOffset, 0);
  if (count != kAll) return count;
  const PlannerInfo* outer = root->parent_root;
  return outer != nullptr && passes_rows_on(outer) ? rows_wanted(outer) : kAll;
}

}  // namespace

SortGroupClause* key_ordering(PlannerInfo* root) {
  const Query* query = root->parse;
  if (list_length(query->sortClause) != 1 || root->sort_pathkeys == NIL) return nullptr;
  // EXPLAIN VERBOSE cannot print a window function that it reaches through a custom node.
  if (query->hasWindowFuncs || query->setOperations != nullptr) return nullptr;

  auto* clause = linitial_node(SortGroupClause, query->sortClause);
  const Oid comparison = get_opcode(clause->sortop);
  if (comparison != F_BYTEALT && comparison != F_BYTEAGT) return nullptr;
  return mentions_key(get_sortgroupclause_expr(clause, root->processed_tlist), root) ? clause
                                                                                     : nullptr;
}

bool heap_would_win(const PlannerInfo* root, const Path* input) {
  const double rows = rows_wanted(root);
  const size_t row_size = MAXALIGN(input->pathtarget->width) + MAXALIGN(SizeofHeapTupleHeader);
  return rows <= std::max(kHeapRows, input->rows * kHeapShare) &&
         rows * static_cast<double>(row_size) <= work_mem * 1024.0;
}

}  // namespace schottky::sort
