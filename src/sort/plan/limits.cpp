#include "sort/plan/limits.h"

#include "pg/compat.h"
#include "sort/node.h"

namespace schottky::sort {
namespace {

// Goes through the same nodes as ExecSetTupleBound: those that neither drop nor combine rows.
void pass_down(PlanState* state, const LimitState* limit) {
  if (state == nullptr) return;
  check_stack_depth();
  const auto pass_to_all = [&](PlanState** inputs, int count) {
    for (PlanState* input : std::span(inputs, count)) pass_down(input, limit);
  };
  switch (nodeTag(state)) {
    case T_AppendState: {
      const auto* append = castNode(AppendState, state);
      return pass_to_all(append->appendplans, append->as_nplans);
    }
    case T_MergeAppendState: {
      const auto* append = castNode(MergeAppendState, state);
      return pass_to_all(append->mergeplans, append->ms_nplans);
    }
    case T_SubqueryScanState:
      if (state->qual == nullptr) pass_down(castNode(SubqueryScanState, state)->subplan, limit);
      return;
    case T_ResultState:
    case T_GatherState:
    case T_GatherMergeState: return pass_down(outerPlanState(state), limit);
    default: return bound_by(state, limit);
  }
}

bool find_limits(PlanState* state, void* /*context*/) {
  if (IsA(state, LimitState)) pass_down(outerPlanState(state), castNode(LimitState, state));
  return planstate_tree_walker(state, pg::walker(find_limits), nullptr);
}

}  // namespace

void connect_limits(PlanState* root) { find_limits(root, nullptr); }

}  // namespace schottky::sort
