// Makes and costs the node's paths, and turns the chosen one into a plan.
#include "sort/planner.h"

#include <cmath>

#include "pg/extension.h"
#include "sort/eligibility.h"
#include "sort/node.h"
#include "sort/options.h"
#include "sort/spill.h"

extern "C" {
#include <optimizer/cost.h>
#include <optimizer/optimizer.h>
#include <optimizer/pathnode.h>
#include <optimizer/paths.h>
#include <optimizer/planner.h>
#include <optimizer/tlist.h>
#include <utils/fmgroids.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
}

#include "pg/compat.h"

namespace schottky::sort {
namespace {

// In units of cpu_operator_cost, of which a Sort charges each row 2 for each doubling of the input.
constexpr double kCostPerRowAndDoubling = 0.6;

bool enabled = true;
create_upper_paths_hook_type next_hook = nullptr;

Plan* make_plan(PlannerInfo* /*root*/, RelOptInfo* /*relation*/, CustomPath* path, List* targets,
                List* /*clauses*/, List* inputs) {
  CustomScan* plan = makeNode(CustomScan);
  plan->scan.plan.targetlist = targets;
  // As the outer plan, the input gets changed parameters and shutdown from the executor itself.
  outerPlan(plan) = static_cast<Plan*>(linitial(inputs));
  plan->custom_scan_tlist = static_cast<List*>(copyObjectImpl(targets));
  plan->custom_private = path->custom_private;
  plan->flags = path->flags;
  plan->methods = &kScanMethods;
  return &plan->scan.plan;
}

constexpr CustomPathMethods kPathMethods = {kNodeName, make_plan, nullptr};

// Follows cost_sort, so that the two stay comparable under any cost settings.
void set_costs(Path& path, const Path& input) {
  const double rows = std::max(input.rows, 2.0);
  Cost sorting = kCostPerRowAndDoubling * cpu_operator_cost * rows * std::log2(rows);

  const double budget = work_mem * 1024.0;
  const double bytes = rows * input.pathtarget->width;
  const double runs = (bytes + rows * sizeof(Entry)) / budget;
  if (runs > 1) {
    const double passes = std::ceil(std::log(runs) / std::log(budget / Spill::kSmallestBuffer));
    sorting += 2 * passes * std::ceil(bytes / BLCKSZ) * seq_page_cost;
  }

  path.rows = input.rows;
  path.startup_cost = input.total_cost + sorting;
  path.total_cost = path.startup_cost + cpu_operator_cost * rows;
  pg::inherit_disabled_nodes(path, input);
}

// If the input's last step is to compute the key, leaves that to the node. Returns the input that
// the node then needs, with the other columns and any further arguments of the key.
Path* take_over_key(PlannerInfo* root, Path* input, Options& options) {
  if (!IsA(input, ProjectionPath)) return input;
  Path* source = castNode(ProjectionPath, input)->subpath;
  auto* key = static_cast<Node*>(list_nth(input->pathtarget->exprs, options.key_column));
  if (!IsA(key, FuncExpr) || !pg::is_key_function(castNode(FuncExpr, key)->funcid) ||
      contain_volatile_functions(key) || list_member(source->pathtarget->exprs, key)) {
    return input;
  }

  List* columns = list_delete_nth_cell(list_copy(input->pathtarget->exprs), options.key_column);
  for (Node* argument : pg::each<Node>(castNode(FuncExpr, key)->args)) {
    int column = Options::kConstant;
    if (!IsA(argument, Const)) {
      columns = list_append_unique(columns, argument);
      for (column = 0; !equal(list_nth(columns, column), argument);) ++column;
    }
    options.arguments = lappend_int(options.arguments, column);
  }
  PathTarget* target = create_empty_pathtarget();
  target->exprs = columns;
  return &create_projection_path(root, input->parent, source,
                                 set_pathtarget_cost_width(root, target))
              ->path;
}

// Returns null if the input is better left to the server.
Path* make_path(PlannerInfo* root, RelOptInfo* ordered, Path* input, const SortGroupClause* clause,
                bool returns_key) {
  if (pathkeys_contained_in(root->sort_pathkeys, input->pathkeys)) return nullptr;
  if (heap_would_win(root, input) || input->pathtarget->sortgrouprefs == nullptr) return nullptr;
  const std::span labels(input->pathtarget->sortgrouprefs, list_length(input->pathtarget->exprs));
  const auto key = std::ranges::find(labels, clause->tleSortGroupRef);
  if (key == labels.end()) return nullptr;

  Options options = {.key_column = static_cast<int>(key - labels.begin()),
                     .descending = get_opcode(clause->sortop) == F_BYTEAGT,
                     .nulls_first = clause->nulls_first,
                     .returns_key = returns_key,
                     .arguments = NIL};
  CustomPath* custom = makeNode(CustomPath);
  custom->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN;
  custom->custom_paths = lappend(NIL, take_over_key(root, input, options));
  custom->custom_private = options.to_list();
  custom->methods = &kPathMethods;

  Path& path = custom->path;
  path.pathtype = T_CustomScan;
  path.parent = ordered;
  path.pathtarget = input->pathtarget;
  path.pathkeys = root->sort_pathkeys;
  path.parallel_safe = ordered->consider_parallel && input->parallel_safe;
  path.parallel_workers = input->parallel_workers;
  set_costs(path, *input);
  return &path;
}

bool needs_projection(const PlannerInfo* root, const Path* path) {
  return !equal(path->pathtarget->exprs, root->upper_targets[UPPERREL_ORDERED]->exprs);
}

// A key that is not selected is still read by WITH TIES, and perhaps by a later projection.
bool key_is_read(const PlannerInfo* root, SortGroupClause* clause, const Path* input) {
  const Query* query = root->parse;
  return !get_sortgroupclause_tle(clause, root->processed_tlist)->resjunk ||
         query->limitOption == LIMIT_OPTION_WITH_TIES || query->hasTargetSRFs ||
         needs_projection(root, input);
}

void offer(PlannerInfo* root, RelOptInfo* ordered, Path* path) {
  if (needs_projection(root, path)) {
    path = apply_projection_to_path(root, ordered, path, root->upper_targets[UPPERREL_ORDERED]);
  }
  add_path(ordered, path);
}

Path* gather_merge(PlannerInfo* root, RelOptInfo* ordered, Path* partial) {
  partial->parallel_aware = true;  // or it would get no shared memory to report in
  double rows = pg::gathered_rows(partial);
  return &create_gather_merge_path(root, ordered, partial, partial->pathtarget, partial->pathkeys,
                                   nullptr, &rows)
              ->path;
}

void add_paths(PlannerInfo* root, UpperRelationKind stage, RelOptInfo* unordered,
               RelOptInfo* ordered, void* extra) {
  if (next_hook != nullptr) next_hook(root, stage, unordered, ordered, extra);
  if (stage != UPPERREL_ORDERED || !enabled || !enable_sort) return;
  SortGroupClause* clause = key_ordering(root);
  if (clause == nullptr) return;

  Path* whole = unordered->cheapest_total_path;
  if (Path* path = make_path(root, ordered, whole, clause, key_is_read(root, clause, whole))) {
    offer(root, ordered, path);
  }
  if (!ordered->consider_parallel || unordered->partial_pathlist == NIL) return;
  auto* partial = static_cast<Path*>(linitial(unordered->partial_pathlist));
  if (Path* path = make_path(root, ordered, partial, clause, true)) {
    offer(root, ordered, gather_merge(root, ordered, path));
  }
}

}  // namespace

void install() {
  DefineCustomBoolVariable("schottky.enable_sort", "Enables the planner's use of Schottky Sort.",
                           nullptr, &enabled, true, PGC_USERSET, GUC_EXPLAIN, nullptr, nullptr,
                           nullptr);
  MarkGUCPrefixReserved("schottky");
  RegisterCustomScanMethods(&kScanMethods);
  next_hook = std::exchange(create_upper_paths_hook, add_paths);
}

}  // namespace schottky::sort
