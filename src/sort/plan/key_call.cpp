#include "sort/plan/key_call.h"

#include "fields/call.h"
#include "pg/compat.h"
#include "sort/order/weights.h"
#include "sort/plan/inputs.h"

extern "C" {
#include <optimizer/clauses.h>
#include <optimizer/optimizer.h>
#include <optimizer/tlist.h>
#include <utils/fmgroids.h>
#include <utils/typcache.h>
}

namespace schottky::sort {
namespace {

bool is_key_call(Node* node) {
  return IsA(node, FuncExpr) && castNode(FuncExpr, node)->funcresulttype == BYTEAOID &&
         pg::is_key_function(castNode(FuncExpr, node)->funcid);
}

bool mentions_key(Node* node, void* /*context*/) {
  if (node == nullptr) return false;
  return is_key_call(node) || expression_tree_walker(node, pg::walker(mentions_key), nullptr);
}

// What one node would have to compute in place of the key.
struct Split {
  Plan* plan;
  List* targets;
  FuncExpr* call;
};

std::optional<Split> try_split(Plan* plan, int column) {
  Node* key = pg::node(list_nth_node(TargetEntry, plan->targetlist, column)->expr);
  if (IsA(plan, CustomScan) || !is_key_call(key) || !fields::has_layout(castNode(FuncExpr, key)) ||
      contain_volatile_functions(key)) {
    return std::nullopt;
  }
  List* targets = NIL;
  const auto add = [&](TargetEntry* target) {
    targets = lappend(targets, target);
    target->resno = static_cast<AttrNumber>(list_length(targets));
    return target;
  };
  for (TargetEntry* target : pg::each<TargetEntry>(plan->targetlist)) {
    if (target->resno != column + 1) add(flatCopyTargetEntry(target));
  }

  auto* call = pg::make<FuncExpr>(*castNode(FuncExpr, key));
  call->args = NIL;
  for (Expr* argument : pg::each<Expr>(castNode(FuncExpr, key)->args)) {
    if (!IsA(argument, Const)) {
      TargetEntry* target = tlist_member(argument, targets);
      if (target == nullptr) target = add(makeTargetEntry(argument, 0, nullptr, true));
      argument = &makeVarFromTargetEntry(INDEX_VAR, target)->xpr;
    }
    call->args = lappend(call->args, argument);
  }
  if (list_length(targets) > MaxTupleAttributeNumber) return std::nullopt;
  return Split{plan, targets, call};
}

// Lists the splits of a node, or of all inputs of an Append and then of the Append itself. Returns
// false unless they can all be split alike.
bool collect_splits(Plan* plan, int column, List*& splits) {
  if (!IsA(plan, Append)) {
    const std::optional<Split> split = try_split(plan, column);
    if (!split) return false;
    splits = lappend(splits, pg::make<Split>(*split));
    return equal(split->call, static_cast<Split*>(linitial(splits))->call);
  }
  bool alike = castNode(Append, plan)->appendplans != NIL;
  for_each_input(plan,
                 [&](Plan* input) { alike = alike && collect_splits(input, column, splits); });
  if (!alike) return false;
  const auto* last = static_cast<Split*>(llast(splits));
  splits =
      lappend(splits, pg::make<Split>(plan, references_to(last->targets, OUTER_VAR), last->call));
  return true;
}

// Empty if a field's order is not simply that of its type, or if the key would sort faster.
std::span<const SortKey> keys_for_fields(const FuncExpr* call, bool reversed) {
  const std::span<fields::FieldExpr> fields = fields::key_fields(call);
  const std::span<SortKey> keys = pg::make_array<SortKey>(fields.size());
  size_t count = 0;
  for (const fields::FieldExpr& field : fields) {
    const fields::FieldSpec& spec = field.spec;
    if (IsA(field.value, Const)) continue;
    if (spec.is_encoded_already() || spec.type != spec.value_type() ||
        may_fail_to_compare(spec.type, spec.collation)) {
      return {};
    }
    const TypeCacheEntry* type = lookup_type_cache(spec.type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
    const Oid ordering = is_descending(spec.order) != reversed ? type->gt_opr : type->lt_opr;
    if (!OidIsValid(ordering)) return {};
    if (count == 0 && find_weights(pg::comparison_behind(ordering)) == nullptr) return {};
    keys[count++] = {castNode(Var, field.value)->varattno - 1, ordering, spec.collation,
                     is_nulls_first(spec.order) != reversed};
  }
  return keys.first(count);
}

}  // namespace

bool computes_key(Plan* plan) {
  bool found = mentions_key(pg::node(plan->targetlist), nullptr);
  for_each_input(plan, [&](Plan* input) { found = found || computes_key(input); });
  return found;
}

std::optional<SplitKey> split_key(Plan* input, const SortKey& key) {
  const Oid comparison = get_opcode(key.ordering_operator);
  List* splits = NIL;
  if ((comparison != F_BYTEALT && comparison != F_BYTEAGT) ||
      !collect_splits(input, key.column, splits)) {
    return std::nullopt;
  }
  FuncExpr* call = static_cast<Split*>(linitial(splits))->call;
  const std::span<const SortKey> fields = keys_for_fields(call, comparison == F_BYTEAGT);
  if (fields.empty()) return std::nullopt;
  for (const Split* split : pg::each<Split>(splits)) split->plan->targetlist = split->targets;
  return SplitKey{fields, &call->xpr};
}

}  // namespace schottky::sort
