#include "guard/install.h"

#include "guard/comparisons.h"

extern "C" {
#include <access/xact.h>
#include <executor/executor.h>
#include <optimizer/planner.h>
#include <parser/parser.h>
#include <tcop/pquery.h>
#include <tcop/tcopprot.h>
#include <tcop/utility.h>
#include <utils/plancache.h>
}

#include "pg/attempt.h"
#include "pg/extension.h"
#include "premises/commit.h"
#include "premises/usage.h"

namespace schottky::guard {
namespace {

planner_hook_type next_planner = nullptr;
ExecutorStart_hook_type next_start = nullptr;
ExecutorFinish_hook_type next_finish = nullptr;

// The library is usually loaded while its first query is being planned, too late for the hook.
bool may_have_missed_a_plan = false;

// The hooks run for every statement. Marked hot, they share a few pages of code with the sort's.
[[gnu::hot]] PlannedStmt* plan(Query* query, const char* text, int options,
                               ParamListInfo parameters) {
  // The library may be loaded just for its sort.
  if (OidIsValid(pg::extension().schema)) check_comparisons(pg::node(query), NIL);
  // A plan for given parameters runs once. The rows of a nested SELECT may be stored by its caller.
  const bool may_store_again =
      parameters == nullptr &&
      (query->commandType != CMD_SELECT || query->hasModifyingCTE || ActivePortal != nullptr);
  const uint64 encodings = premises::count_encodings();
  PlannedStmt* planned =
      (next_planner != nullptr ? next_planner : standard_planner)(query, text, options, parameters);
  if (may_store_again) premises::note_folded_since(encodings);
  return planned;
}

// A list of Query. The plan will not do, because its constant keys are folded.
List* analyze_again(const QueryDesc& running) {
  RawStmt* statement = nullptr;
  for (RawStmt* next : pg::each<RawStmt>(raw_parser(running.sourceText, RAW_PARSE_DEFAULT))) {
    if (statement == nullptr || next->stmt_location <= running.plannedstmt->stmt_location) {
      statement = next;
    }
  }
  if (statement == nullptr) return NIL;
  if (IsA(statement->stmt, PrepareStmt)) {
    statement->stmt = castNode(PrepareStmt, statement->stmt)->query;
  }
  ParamListInfo parameters = running.params != nullptr ? running.params : makeParamList(0);
  return pg_analyze_and_rewrite_withcb(statement, running.sourceText, parameters->parserSetup,
                                       parameters->parserSetupArg, running.queryEnv);
}

[[gnu::cold]] void check_missed_plan(const QueryDesc& running) {
  ResetPlanCache();
  // Text from a function's body may make no sense on its own.
  List* queries = NIL;
  pg::attempt([&] { queries = analyze_again(running); });
  for (Query* query : pg::each<Query>(queries)) {
    if (query->commandType == CMD_UTILITY) query = UtilityContainsQuery(query->utilityStmt);
    check_comparisons(pg::node(query), NIL);
  }
}

[[gnu::hot]] void start(QueryDesc* query, int flags) {
  // The planner runs SQL functions to fold them, before the query that it is planning starts.
  if (may_have_missed_a_plan && query->dest->mydest != DestSQLFunction && !IsInParallelMode()) {
    may_have_missed_a_plan = false;
    check_missed_plan(*query);
  }
  (next_start != nullptr ? next_start : standard_ExecutorStart)(query, flags);
}

[[gnu::hot]] void finish(QueryDesc* query) {
  (next_finish != nullptr ? next_finish : standard_ExecutorFinish)(query);
  if (query->plannedstmt->parallelModeNeeded && !IsInParallelMode()) {
    premises::adopt_uses_of_workers();
  }
}

}  // namespace

void install() {
  premises::install_transaction_callbacks();
  may_have_missed_a_plan = debug_query_string != nullptr;
  next_planner = std::exchange(planner_hook, plan);
  next_start = std::exchange(ExecutorStart_hook, start);
  next_finish = std::exchange(ExecutorFinish_hook, finish);
}

}  // namespace schottky::guard
