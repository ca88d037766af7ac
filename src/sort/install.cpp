#include "sort/install.h"

#include "sort/node.h"
#include "sort/plan/limits.h"
#include "sort/plan/replace.h"

extern "C" {
#include <access/parallel.h>
#include <access/xact.h>
#include <executor/executor.h>
#include <optimizer/cost.h>
#include <optimizer/planner.h>
#include <utils/guc.h>
#include <utils/plancache.h>
}

namespace schottky::sort {
namespace {

constexpr config_enum_entry choice(const char* name, Scope scope, bool hidden) {
  return {name, static_cast<int>(scope), hidden};
}

constexpr std::array kChoices = {
    choice("off", Scope::kKeys, false),        choice("on", Scope::kFaster, false),
    choice("verify", Scope::kVerified, false), choice("false", Scope::kKeys, true),
    choice("true", Scope::kFaster, true),      choice("no", Scope::kKeys, true),
    choice("yes", Scope::kFaster, true),       choice("0", Scope::kKeys, true),
    choice("1", Scope::kFaster, true),         config_enum_entry{}};

bool enabled = true;
int scope_setting = static_cast<int>(Scope::kKeys);
TimestampTz loading_transaction = 0;
planner_hook_type next_planner = nullptr;
ExecutorStart_hook_type next_start = nullptr;

// The server's own enable_sort turns off only what nobody has asked for.
bool may_replace(Scope scope) { return enabled && (enable_sort || scope != Scope::kKeys); }

[[gnu::hot]] PlannedStmt* plan(Query* query, const char* text, int options,
                               ParamListInfo parameters) {
  PlannedStmt* statement =
      (next_planner != nullptr ? next_planner : standard_planner)(query, text, options, parameters);
  const auto scope = static_cast<Scope>(scope_setting);
  if (may_replace(scope)) replace_sorts(statement, scope);
  return statement;
}

[[gnu::hot]] void start(QueryDesc* query, int flags) {
  // A statement whose planning loaded this library has missed the planner's hook.
  if (GetCurrentTransactionStartTimestamp() == loading_transaction && !IsParallelWorker() &&
      may_replace(Scope::kKeys)) {
    const MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(query->plannedstmt));
    replace_sorts(query->plannedstmt, Scope::kKeys);
    MemoryContextSwitchTo(caller);
  }
  const uint64_t nodes_before = nodes_started();
  (next_start != nullptr ? next_start : standard_ExecutorStart)(query, flags);
  if (nodes_started() != nodes_before) connect_limits(query->planstate);
}

// Prepared statements follow the settings too.
template <class Value, const Value* kSetting>
void replan_on_change(Value value, void* /*extra*/) {
  if (value != *kSetting) ResetPlanCache();
}

}  // namespace

void install() {
  DefineCustomBoolVariable("schottky.enable_sort", "Enables any use of Schottky Sort.", nullptr,
                           &enabled, true, PGC_USERSET, GUC_EXPLAIN, nullptr,
                           replan_on_change<bool, &enabled>, nullptr);
  DefineCustomEnumVariable("schottky.replace_sorts",
                           "Uses Schottky Sort for sorts that are not by a key.",
                           "With verify, it also checks the order of their rows.", &scope_setting,
                           static_cast<int>(Scope::kKeys), kChoices.data(), PGC_USERSET,
                           GUC_EXPLAIN, nullptr, replan_on_change<int, &scope_setting>, nullptr);
  MarkGUCPrefixReserved("schottky");
  RegisterCustomScanMethods(&kScanMethods);
  loading_transaction = GetCurrentTransactionStartTimestamp();
  next_planner = std::exchange(planner_hook, plan);
  next_start = std::exchange(ExecutorStart_hook, start);
}

}  // namespace schottky::sort
