// The inputs of a node of a finished plan.
#pragma once

#include "sort/node.h"

extern "C" {
#include <nodes/makefuncs.h>
#include <nodes/plannodes.h>
}

namespace schottky::sort {

// Calls visit(Plan*&) for each. Leaves out those of other extensions' nodes, which may count on
// finding there just what they planned.
template <class Visit>
void for_each_input(Plan* plan, Visit visit) {
  check_stack_depth();
  CHECK_FOR_INTERRUPTS();
  const auto visit_all = [&](List* inputs) {
    for (int i = 0; i < list_length(inputs); ++i) {
      auto* input = static_cast<Plan*>(list_nth(inputs, i));
      visit(input);
      lfirst(list_nth_cell(inputs, i)) = input;
    }
  };
  switch (nodeTag(plan)) {
    case T_Append: return visit_all(castNode(Append, plan)->appendplans);
    case T_MergeAppend: return visit_all(castNode(MergeAppend, plan)->mergeplans);
    case T_SubqueryScan: return visit(castNode(SubqueryScan, plan)->subplan);
    case T_ForeignScan: return;
    case T_CustomScan:
      if (castNode(CustomScan, plan)->methods != &kScanMethods) return;
      [[fallthrough]];
    default:
      if (plan->lefttree != nullptr) visit(plan->lefttree);
      if (plan->righttree != nullptr) visit(plan->righttree);
  }
}

// A target list that passes on the columns of another, through Vars of a special varno.
inline List* references_to(const List* targets, int varno) {
  List* references = NIL;
  for (TargetEntry* target : pg::each<TargetEntry>(targets)) {
    TargetEntry* reference = flatCopyTargetEntry(target);
    reference->expr = &makeVarFromTargetEntry(varno, target)->xpr;
    references = lappend(references, reference);
  }
  return references;
}

}  // namespace schottky::sort
