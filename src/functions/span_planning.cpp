// In this query the planner sees a join, and cannot know that one side has a single row:
//
//   SELECT ... FROM posts, post_key_bounds_score(...) AS span
//   WHERE key >= span.start AND key < span.stop ORDER BY key LIMIT 50
//
// So it must choose between seeking and keeping the index's order. With the call itself in place
// of span.start and span.stop, the conditions are on the table alone, and it gets both.
//
// The planner hook would miss a connection's first query, whose planning is what loads us. The
// hook used here runs after that, and before the conditions are handed to their relations.
#include "functions/span_planning.h"

#include "pg/compat.h"

extern "C" {
#include <catalog/pg_type.h>
#include <optimizer/clauses.h>
#include <optimizer/optimizer.h>
#include <optimizer/plancat.h>
#include <parser/parsetree.h>
}

#include "pg/extension.h"

namespace schottky {
namespace {

get_relation_info_hook_type next_hook = nullptr;

// The expression of an item of FROM that is one span for the whole query, or nullptr.
Node* span_of(const RangeTblEntry* entry) {
  if (entry->rtekind != RTE_FUNCTION || entry->funcordinality ||
      list_length(entry->functions) != 1) {
    return nullptr;
  }
  Node* call = linitial_node(RangeTblFunction, entry->functions)->funcexpr;
  const Oid type = exprType(call);
  const bool is_span =
      (type >= FirstNormalObjectId && type == pg::extension().span_type) ||
      (IsA(call, FuncExpr) && pg::role_of(castNode(FuncExpr, call)->funcid) == pg::Role::kBounds);
  const bool is_fixed = is_span && !expression_returns_set(call) && !contain_var_clause(call) &&
                        !contain_volatile_functions(call) && !contain_subplans(call);
  return is_fixed ? call : nullptr;
}

struct Spans {
  PlannerInfo* root;
  Relids relations;
};

Node* put_in_calls(Node* node, void* context) {
  if (node == nullptr || IsA(node, PlaceHolderVar)) return node;
  const auto& [root, relations] = *static_cast<const Spans*>(context);
  if (!IsA(node, Var)) return expression_tree_mutator(node, pg::mutator(put_in_calls), context);

  const auto* column = castNode(Var, node);
  if (column->varlevelsup > 0 || column->varattno <= 0 ||
      !bms_is_member(column->varno, relations)) {
    return node;
  }
  auto* end = makeNode(FieldSelect);
  end->arg =
      static_cast<Expr*>(copyObjectImpl(span_of(rt_fetch(column->varno, root->parse->rtable))));
  end->fieldnum = column->varattno;
  end->resulttype = BYTEAOID;
  end->resulttypmod = -1;
  // A call that has been through the planner once needs nothing more.
  return IsA(end->arg, Const) ? eval_const_expressions(root, pg::node(end)) : pg::node(end);
}

// Rewrites the conditions of a join tree. Returns its spans that no outer join can make NULL.
Relids rewrite(PlannerInfo* root, Node* tree) {
  check_stack_depth();
  if (IsA(tree, RangeTblRef)) {
    const int index = castNode(RangeTblRef, tree)->rtindex;
    return span_of(rt_fetch(index, root->parse->rtable)) ? bms_make_singleton(index) : nullptr;
  }
  Spans spans = {root, nullptr};
  Node** conditions = nullptr;
  if (IsA(tree, FromExpr)) {
    for (Node* item : pg::each<Node>(castNode(FromExpr, tree)->fromlist)) {
      spans.relations = bms_join(spans.relations, rewrite(root, item));
    }
    conditions = &castNode(FromExpr, tree)->quals;
  } else {
    auto* join = castNode(JoinExpr, tree);
    Relids left = rewrite(root, join->larg);
    Relids right = rewrite(root, join->rarg);
    if (join->jointype != JOIN_INNER) {
      const bool keeps_left =
          join->jointype == JOIN_LEFT || join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI;
      return keeps_left ? left : nullptr;
    }
    spans.relations = bms_join(left, right);
    conditions = &join->quals;
  }
  if (spans.relations != nullptr) *conditions = put_in_calls(*conditions, &spans);
  return spans.relations;
}

// Whether no table of the query has been set up before this one.
bool is_first_table(const PlannerInfo* root, const RelOptInfo* table) {
  if (table->reloptkind != RELOPT_BASEREL) return false;
  return std::ranges::none_of(
      std::span(root->simple_rel_array, root->simple_rel_array_size), [&](const RelOptInfo* other) {
        return other != nullptr && other != table && other->rtekind == RTE_RELATION;
      });
}

void on_table(PlannerInfo* root, Oid oid, bool is_parent, RelOptInfo* table) {
  if (next_hook != nullptr) next_hook(root, oid, is_parent, table);
  // Some commands plan a scan with no query around it.
  if (root->parse->jointree != nullptr && is_first_table(root, table)) {
    rewrite(root, pg::node(root->parse->jointree));
  }
}

}  // namespace

void install_span_planning() { next_hook = std::exchange(get_relation_info_hook, on_table); }

}  // namespace schottky
