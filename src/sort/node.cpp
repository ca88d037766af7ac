// Feeds the outer plan's rows to a Sorter and returns them in order.
#include "sort/node.h"

#include "sort/explain.h"
#include "sort/key_source.h"
#include "sort/row_format.h"

extern "C" {
#include <access/parallel.h>
#include <executor/executor.h>
#include <utils/tuplestore.h>
}

namespace schottky::sort {
namespace {

// The least that work_mem can be. Rows pass straight through to the store's file.
constexpr int kStoreKilobytes = 64;

// In shared memory, followed by one Outcome for each worker.
struct alignas(Outcome) SharedOutcomes {
  size_t count;

  std::span<Outcome> outcomes() { return {reinterpret_cast<Outcome*>(this + 1), count}; }
};

struct SortNode {
  CustomScanState base;
  Options options;
  int executor_flags;
  KeySource* keys;
  RowFormat* format;
  MemoryContext context;  // holds the sorter, and is made when first needed

  // Once the input is sorted, the rows are in one of these.
  Sorter* sorter;
  Tuplestorestate* store;
  TupleTableSlot* store_slot;

  Outcome outcome;
  SharedOutcomes* shared;
  std::span<Outcome> worker_outcomes;

  PlanState* input() const { return outerPlanState(&base); }
  TupleTableSlot* result() const { return base.ss.ps.ps_ResultTupleSlot; }
  EState* executor() const { return base.ss.ps.state; }
  bool sorted() const { return sorter != nullptr || store != nullptr; }
};

SortNode& node_of(CustomScanState* state) { return *reinterpret_cast<SortNode*>(state); }

Expr* key_expression(const CustomScan* plan, const Options& options) {
  return list_nth_node(TargetEntry, plan->custom_scan_tlist, options.key_column)->expr;
}

void drop_sorter(SortNode& node) {
  if (node.sorter == nullptr) return;
  std::exchange(node.sorter, nullptr)->close();
  MemoryContextReset(node.context);
}

void drop_rows(SortNode& node) {
  drop_sorter(node);
  if (node.store == nullptr) return;
  ExecClearTuple(node.store_slot);
  tuplestore_end(std::exchange(node.store, nullptr));
}

// A merge runs only forwards, so a cursor that may scroll reads from a tuplestore instead.
void move_to_store(SortNode& node) {
  TupleTableSlot* slot = node.result();
  node.store = pg::in_context(node.executor()->es_query_cxt,
                              [] { return tuplestore_begin_heap(true, false, kStoreKilobytes); });
  for (Record record; node.sorter->next(record, node.options.returns_key);) {
    node.format->unpack(record, slot);
    tuplestore_putvalues(node.store, slot->tts_tupleDescriptor, slot->tts_values, slot->tts_isnull);
  }
  drop_sorter(node);
}

[[gnu::noinline]] void sort_input(SortNode& node) {
  EState* executor = node.executor();
  if (node.context == nullptr) node.context = make_context(executor->es_query_cxt);
  const Plan* plan = node.base.ss.ps.plan;
  const size_t budget = static_cast<size_t>(work_mem) * 1024;
  const double expected = plan->plan_rows * static_cast<double>(plan->plan_width + sizeof(Entry));
  node.sorter = create<Sorter>(node.context, node.context, budget,
                               static_cast<size_t>(std::min(expected, static_cast<double>(budget))),
                               node.options.descending);

  MemoryContext garbage = node.base.ss.ps.ps_ExprContext->ecxt_per_tuple_memory;
  const ScanDirection direction = std::exchange(executor->es_direction, ForwardScanDirection);
  for (;;) {
    TupleTableSlot* slot = ExecProcNode(node.input());
    if (TupIsNull(slot)) break;
    slot_getallattrs(slot);
    MemoryContext caller = MemoryContextSwitchTo(garbage);
    node.format->pack(node.keys->key_of(slot), slot, *node.sorter);
    MemoryContextSwitchTo(caller);
    // Resetting costs too much to do for every row, so wait until the first block is full.
    if (garbage->mem_allocated > ALLOCSET_DEFAULT_INITSIZE) MemoryContextReset(garbage);
  }
  executor->es_direction = direction;
  node.sorter->finish();

  node.outcome = {true, node.sorter->spilled(), node.sorter->space_used()};
  if (node.shared != nullptr && IsParallelWorker()) {
    node.shared->outcomes()[ParallelWorkerNumber] = node.outcome;
  }
  if (node.sorter->spilled() && (node.executor_flags & EXEC_FLAG_BACKWARD) != 0) {
    move_to_store(node);
  }
}

bool fetch_from_store(SortNode& node, bool forward) {
  TupleTableSlot* stored = node.store_slot;
  if (!tuplestore_gettupleslot(node.store, forward, false, stored)) return false;
  slot_getallattrs(stored);
  std::copy_n(stored->tts_values, stored->tts_nvalid, node.result()->tts_values);
  std::copy_n(stored->tts_isnull, stored->tts_nvalid, node.result()->tts_isnull);
  return true;
}

bool fetch_from_sorter(SortNode& node, bool forward) {
  Record record;
  const bool found =
      forward ? node.sorter->next(record, node.options.returns_key) : node.sorter->previous(record);
  if (found) node.format->unpack(record, node.result());
  return found;
}

TupleTableSlot* execute(CustomScanState* state) {
  SortNode& node = node_of(state);
  if (!node.sorted()) sort_input(node);
  TupleTableSlot* slot = ExecClearTuple(node.result());
  const bool forward = ScanDirectionIsForward(node.executor()->es_direction);
  const bool found =
      node.sorter != nullptr ? fetch_from_sorter(node, forward) : fetch_from_store(node, forward);
  return found ? ExecStoreVirtualTuple(slot) : slot;
}

void begin(CustomScanState* state, EState* executor, int flags) {
  SortNode& node = node_of(state);
  auto* plan = castNode(CustomScan, state->ss.ps.plan);
  node.options = Options::from_list(plan->custom_private);
  node.executor_flags = flags;
  outerPlanState(state) =
      ExecInitNode(outerPlan(plan), executor, flags & ~(EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD));
  TupleDesc description = node.result()->tts_tupleDescriptor;
  node.keys = pg::make<KeySource>(key_expression(plan, node.options), node.options);
  node.format = pg::make<RowFormat>(description, node.options);
  if ((flags & EXEC_FLAG_BACKWARD) != 0) {
    node.store_slot = ExecInitExtraTupleSlot(executor, description, &TTSOpsMinimalTuple);
  }
}

void end(CustomScanState* state) {
  SortNode& node = node_of(state);
  drop_rows(node);
  ExecEndNode(node.input());
}

// Reads the input again in just those cases in which a Sort would.
void rescan(CustomScanState* state) {
  SortNode& node = node_of(state);
  if (!node.sorted()) return;
  ExecClearTuple(node.result());
  const bool input_changed = node.input()->chgParam != nullptr;
  if (input_changed || (node.executor_flags & (EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD)) == 0) {
    drop_rows(node);
    // Changed parameters make the input rescan itself when it is next read.
    if (!input_changed) ExecReScan(node.input());
  } else if (node.sorter != nullptr) {
    node.sorter->rewind();
  } else {
    tuplestore_rescan(node.store);
  }
}

// Under a Gather Merge each process sorts on its own. They share only what EXPLAIN reports.
Size shared_size(CustomScanState* /*state*/, ParallelContext* parallel) {
  return sizeof(SharedOutcomes) + parallel->nworkers * sizeof(Outcome);
}

void create_shared(CustomScanState* state, ParallelContext* parallel, void* memory) {
  auto* shared = new (memory) SharedOutcomes{static_cast<size_t>(parallel->nworkers)};
  std::ranges::fill(shared->outcomes(), Outcome{});
  node_of(state).shared = shared;
}

void attach_shared(CustomScanState* state, shm_toc* /*contents*/, void* memory) {
  node_of(state).shared = static_cast<SharedOutcomes*>(memory);
}

// Gather Merge has had a row from every worker before it returns any, so all have reported by now.
void detach_shared(CustomScanState* state) {
  SortNode& node = node_of(state);
  if (node.shared == nullptr || IsParallelWorker()) return;
  const std::span<Outcome> outcomes = std::exchange(node.shared, nullptr)->outcomes();
  node.worker_outcomes = allocate<Outcome>(node.executor()->es_query_cxt, outcomes.size());
  std::ranges::copy(outcomes, node.worker_outcomes.begin());
}

void explain(CustomScanState* state, List* ancestors, ExplainState* output) {
  const SortNode& node = node_of(state);
  auto* plan = castNode(CustomScan, state->ss.ps.plan);
  explain_key(&plan->scan.plan, key_expression(plan, node.options), node.options, ancestors,
              output);
  if (output->analyze) explain_outcomes(node.outcome, node.worker_outcomes, output);
}

constexpr CustomExecMethods kExecMethods = {
    .CustomName = kNodeName,
    .BeginCustomScan = begin,
    .ExecCustomScan = execute,
    .EndCustomScan = end,
    .ReScanCustomScan = rescan,
    // A merge join sees the node only through a subquery scan, which it never asks to mark.
    .MarkPosCustomScan = nullptr,
    .RestrPosCustomScan = nullptr,
    .EstimateDSMCustomScan = shared_size,
    .InitializeDSMCustomScan = create_shared,
    .ReInitializeDSMCustomScan = nullptr,
    .InitializeWorkerCustomScan = attach_shared,
    .ShutdownCustomScan = detach_shared,
    .ExplainCustomScan = explain,
};

Node* create_state(CustomScan* /*plan*/) {
  auto* node = pg::make<SortNode>();
  NodeSetTag(node, T_CustomScanState);
  node->base.methods = &kExecMethods;
  return pg::node(node);
}

}  // namespace

const CustomScanMethods kScanMethods = {kNodeName, create_state};

}  // namespace schottky::sort
