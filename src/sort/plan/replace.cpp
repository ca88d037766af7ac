#include "sort/plan/replace.h"

#include "pg/compat.h"
#include "sort/order/weights.h"
#include "sort/plan/inputs.h"
#include "sort/plan/key_call.h"

extern "C" {
#include <access/sysattr.h>
#include <optimizer/optimizer.h>
}

namespace schottky::sort {
namespace {

// What lies above a node.
struct Above {
  // The nearest node that does more with the columns than pass them on, or null if there is none.
  const Plan* reader = nullptr;
  const Plan* root = nullptr;
  bool gather = false;

  Above below(const Plan* plan) const {
    const bool passes_on = IsA(plan, LockRows) ||
                           (IsA(plan, Limit) &&
                            castNode(Limit, pg::node(plan))->limitOption != LIMIT_OPTION_WITH_TIES);
    return {passes_on ? reader : plan, root, gather || IsA(plan, Gather) || IsA(plan, GatherMerge)};
  }

  // For a key, which is none of the columns that LockRows reads. May err towards true.
  bool reads(int column) const {
    if (reader == nullptr) return !list_nth_node(TargetEntry, root->targetlist, column)->resjunk;
    if (!IsA(reader, SubqueryScan)) return true;
    Bitmapset* read = nullptr;
    const Index relation = castNode(SubqueryScan, pg::node(reader))->scan.scanrelid;
    pull_varattnos(pg::node(list_make2(reader->targetlist, reader->qual)), relation, &read);
    return bms_is_member(column + 1 - FirstLowInvalidHeapAttributeNumber, read) ||
           bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, read);
  }
};

TargetEntry* target(const List* targets, int column) {
  return list_nth_node(TargetEntry, targets, column);
}

std::span<const SortKey> keys_of(const Sort* sort) {
  const std::span<SortKey> keys = pg::make_array<SortKey>(sort->numCols);
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = {sort->sortColIdx[i] - 1, sort->sortOperators[i], sort->collations[i],
               sort->nullsFirst[i]};
  }
  return keys;
}

Oid type_of_key(const Sort* sort, int key) {
  return exprType(pg::node(target(sort->plan.targetlist, sort->sortColIdx[key] - 1)->expr));
}

bool is_by_key(const Sort* sort) {
  return sort->numCols == 1 && type_of_key(sort, 0) == BYTEAOID && computes_key(outerPlan(sort));
}

bool would_fail_alike(const Sort* sort) {
  for (int key = 0; key < sort->numCols; ++key) {
    if (may_fail_to_compare(type_of_key(sort, key), sort->collations[key])) return false;
  }
  return true;
}

// A Sort copies a tuple whole, where the node takes it apart and puts it together again. With many
// columns that costs more than cheap comparisons do.
bool would_be_faster(const Sort* sort) {
  constexpr int kMostColumns = 16;
  if (find_weights(pg::comparison_behind(sort->sortOperators[0])) == nullptr) return false;
  return list_length(sort->plan.targetlist) <= kMostColumns || !get_typbyval(type_of_key(sort, 0));
}

// Makes the node's output what the Sort's was, now that its input lacks the key's column.
void restore_key(CustomScan* node, int column, Expr* call, bool is_read) {
  List* targets = node->scan.plan.targetlist;
  target(targets, column)->expr = is_read ? call : &makeNullConst(BYTEAOID, -1, InvalidOid)->xpr;
  for (int later = column + 1; later < list_length(targets); ++later) {
    Var* moved = castNode(Var, target(targets, later)->expr);
    moved->varattnosyn = --moved->varattno;
  }
  node->custom_exprs = list_make1(call);
}

// The output refers to the scan tuple, and that to the input, so EXPLAIN can follow each column.
Plan* make_node(const Sort* sort, bool by_key, Scope scope, const Above& above) {
  CustomScan* node = makeNode(CustomScan);
  Plan& plan = node->scan.plan = sort->plan;
  NodeSetTag(node, T_CustomScan);
  plan.targetlist = references_to(sort->plan.targetlist, INDEX_VAR);
  plan.parallel_aware = above.gather;  // or it would get no shared memory
  node->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_MARK_RESTORE;
  node->methods = &kScanMethods;

  const std::span<const SortKey> keys = keys_of(sort);
  Options options = {keys, keys, scope == Scope::kVerified};
  if (const auto split = by_key ? split_key(plan.lefttree, keys[0]) : std::nullopt) {
    options.keys = split->fields;
    restore_key(node, keys[0].column, split->call, above.reads(keys[0].column));
  } else {
    for (const SortKey& key : keys) {
      node->custom_exprs = lappend(node->custom_exprs, target(plan.targetlist, key.column)->expr);
    }
  }
  node->custom_scan_tlist = references_to(plan.lefttree->targetlist, OUTER_VAR);
  node->custom_private = options.to_list();
  return &plan;
}

[[gnu::noinline]] Plan* node_or_sort(Sort* sort, Scope scope, const Above& above) {
  const bool by_key = is_by_key(sort);
  const bool wanted =
      by_key || scope == Scope::kVerified || (scope == Scope::kFaster && would_be_faster(sort));
  return wanted && would_fail_alike(sort) ? make_node(sort, by_key, scope, above) : &sort->plan;
}

[[gnu::hot]] void replace_in(Plan*& plan, Scope scope, const Above& above) {
  if (IsA(plan, Sort) && castNode(Sort, plan)->numCols > 0) {
    plan = node_or_sort(castNode(Sort, plan), scope, above);
  }
  const Above next = above.below(plan);
  for_each_input(plan, [&](Plan*& input) { replace_in(input, scope, next); });
}

}  // namespace

[[gnu::hot]] void replace_sorts(PlannedStmt* statement, Scope scope) {
  if (statement->planTree == nullptr) return;
  replace_in(statement->planTree, scope, {.root = statement->planTree});
  for (int i = 0; i < list_length(statement->subplans); ++i) {
    auto* subplan = static_cast<Plan*>(list_nth(statement->subplans, i));
    if (subplan == nullptr) continue;
    replace_in(subplan, scope, {.root = subplan});
    lfirst(list_nth_cell(statement->subplans, i)) = subplan;
  }
}

}  // namespace schottky::sort
