// Feeds the outer plan's rows to a Sorter and returns them in order.
#include "sort/node.h"

#include "sort/explain.h"
#include "sort/order/row_order.h"
#include "sort/storage.h"
#include "sort/verifier.h"

extern "C" {
#include <access/parallel.h>
#include <executor/executor.h>
}

namespace schottky::sort {
namespace {

constexpr int kRandomAccess = EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK;

uint64_t started = 0;

// In shared memory, followed by one Outcome for each worker.
struct alignas(Outcome) Shared {
  size_t bound;  // from a Limit above the Gather
  size_t workers;

  std::span<Outcome> outcomes() { return {reinterpret_cast<Outcome*>(this + 1), workers}; }
};

struct SortNode {
  CustomScanState base;
  bool random_access;
  const LimitState* limit;
  ExprState* untried_key;  // a key call whose fields are sorted in its place

  // Made for the first sort, and kept for any others.
  RowOrder* order;
  Storage* storage;
  Verifier* verifier;
  Sorter* sorter;  // is constructed anew for each sort

  bool sorted;
  size_t bound_used;

  Outcome outcome;
  Shared* shared;
  std::span<Outcome> worker_outcomes;

  CustomScan* plan() const { return castNode(CustomScan, base.ss.ps.plan); }
  PlanState* input() const { return outerPlanState(&base); }
  TupleTableSlot* slot() const { return base.ss.ss_ScanTupleSlot; }
  EState* executor() const { return base.ss.ps.state; }
};

SortNode& node_of(CustomScanState* state) { return *reinterpret_cast<SortNode*>(state); }

// A Limit has evaluated its counts by the time it reads or rescans its input.
size_t bound_of(const SortNode& node) {
  const LimitState* limit = node.limit;
  if (limit == nullptr) {
    return node.shared != nullptr && IsParallelWorker() ? node.shared->bound : Sorter::kUnbounded;
  }
  if (limit->noCount || limit->limitOption == LIMIT_OPTION_WITH_TIES) return Sorter::kUnbounded;
  return std::max<size_t>(1, static_cast<size_t>(limit->count) + limit->offset);
}

void prepare(SortNode& node) {
  const MemoryContext caller = MemoryContextSwitchTo(node.executor()->es_query_cxt);
  const Options options = Options::of(node.plan());
  TupleDesc description = node.slot()->tts_tupleDescriptor;
  node.order = pg::make<RowOrder>(description, options);
  node.sorter = pg::make_array<Sorter>(1).data();
  node.storage = pg::make<Storage>(CurrentMemoryContext);
  if (options.verify) node.verifier = pg::make<Verifier>(node.executor(), description, node.order);
  MemoryContextSwitchTo(caller);
}

// The merge of a spilled sort may still fall back, so this is also called when the node stops.
void report(SortNode& node) {
  if (!node.sorted) return;
  const Sorter::Method method = node.sorter->method();
  const bool spilled = method == Sorter::Method::kSpilled;
  node.outcome = {true, method,
                  spilled ? node.storage->disk_used() : node.sorter->peak_memory_used(),
                  node.order->fallback(), node.order->fallback_rows()};
  if (node.shared != nullptr && IsParallelWorker()) {
    node.shared->outcomes()[ParallelWorkerNumber] = node.outcome;
  }
}

void drop_rows(SortNode& node) {
  node.sorted = false;
  if (node.storage != nullptr) node.storage->reset();
}

// A key call that could not succeed for any row must still fail, and before its fields are
// compared: only the call checks that they have the types that its layout gives them.
void try_key(SortNode& node) {
  ExprContext* context = node.base.ss.ps.ps_ExprContext;
  context->ecxt_scantuple = ExecStoreAllNullTuple(node.slot());
  bool null = false;
  ExecEvalExprSwitchContext(std::exchange(node.untried_key, nullptr), context, &null);
}

[[gnu::noinline]] void sort_input(SortNode& node) {
  if (node.storage == nullptr) prepare(node);
  RowOrder& order = *node.order;
  order.start_sort();
  node.bound_used = bound_of(node);
  Sorter& sorter = *new (node.sorter) Sorter(
      *node.storage, order,
      Sorter::Options{static_cast<size_t>(work_mem) * 1024, node.bound_used, node.random_access});

  EState* executor = node.executor();
  const ScanDirection direction = std::exchange(executor->es_direction, ForwardScanDirection);
  size_t rows = 0;
  PlanState* input = node.input();
  TupleTableSlot* slot = ExecProcNode(input);
  if (!TupIsNull(slot) && node.untried_key != nullptr) try_key(node);
  for (; !TupIsNull(slot); slot = ExecProcNode(input), ++rows) {
    if (!order.beyond_cutoff(slot)) order.format().pack(slot, sorter);
  }
  executor->es_direction = direction;
  sorter.finish();
  node.sorted = true;
  report(node);
  if (node.verifier != nullptr) node.verifier->start(std::min(rows, node.bound_used));
}

TupleTableSlot* execute(CustomScanState* state) {
  SortNode& node = node_of(state);
  if (!node.sorted) sort_input(node);
  const bool forward = ScanDirectionIsForward(node.executor()->es_direction);
  const uint8_t* row = forward ? node.sorter->next() : node.sorter->previous();
  TupleTableSlot* slot = node.slot();
  // A full slot needs only its new values, unless a reader has made it copy the old ones.
  if (row == nullptr || TTS_SHOULDFREE(slot)) ExecClearTuple(slot);
  if (row != nullptr) {
    node.order->format().unpack(row, slot);
    if (TTS_EMPTY(slot)) ExecStoreVirtualTuple(slot);
  }
  if (node.verifier != nullptr) node.verifier->check(slot, forward);

  ProjectionInfo* projection = state->ss.ps.ps_ProjInfo;
  if (projection == nullptr) return slot;
  if (row == nullptr) return ExecClearTuple(state->ss.ps.ps_ResultTupleSlot);
  ExprContext* context = state->ss.ps.ps_ExprContext;
  ResetExprContext(context);
  context->ecxt_scantuple = slot;
  return ExecProject(projection);
}

void begin(CustomScanState* state, EState* executor, int flags) {
  SortNode& node = node_of(state);
  ++started;
  node.random_access = (flags & kRandomAccess) != 0;
  outerPlanState(state) = ExecInitNode(outerPlan(node.plan()), executor, flags & ~kRandomAccess);
  if (auto* key = static_cast<Expr*>(linitial(node.plan()->custom_exprs)); !IsA(key, Var)) {
    node.untried_key = ExecInitExpr(key, &state->ss.ps);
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
  if (!node.sorted) return;
  ExecClearTuple(node.slot());
  const bool input_changed = node.input()->chgParam != nullptr;
  if (input_changed || !node.random_access || bound_of(node) != node.bound_used) {
    drop_rows(node);
    // Changed parameters make the input rescan itself when it is next read.
    if (!input_changed) ExecReScan(node.input());
    return;
  }
  node.sorter->rewind();
  if (node.verifier != nullptr) node.verifier->jump();
}

void mark(CustomScanState* state) {
  if (SortNode& node = node_of(state); node.sorted) node.sorter->mark();
}

void restore(CustomScanState* state) {
  SortNode& node = node_of(state);
  if (!node.sorted) return;
  node.sorter->restore();
  if (node.verifier != nullptr) node.verifier->jump();
}

// Under a Gather each process sorts on its own. They share the bound and what EXPLAIN reports.
Size shared_size(CustomScanState* /*state*/, ParallelContext* parallel) {
  return sizeof(Shared) + parallel->nworkers * sizeof(Outcome);
}

void create_shared(CustomScanState* state, ParallelContext* parallel, void* memory) {
  SortNode& node = node_of(state);
  node.shared = new (memory) Shared{bound_of(node), static_cast<size_t>(parallel->nworkers)};
  std::ranges::fill(node.shared->outcomes(), Outcome{});
}

void renew_shared(CustomScanState* state, ParallelContext* /*parallel*/, void* memory) {
  static_cast<Shared*>(memory)->bound = bound_of(node_of(state));
}

void attach_shared(CustomScanState* state, shm_toc* /*contents*/, void* memory) {
  node_of(state).shared = static_cast<Shared*>(memory);
}

// A worker reports before it returns its first row, and Gather Merge waits for one from each.
void shut_down(CustomScanState* state) {
  SortNode& node = node_of(state);
  if (state->ss.ps.instrument != nullptr) report(node);
  if (node.shared == nullptr || IsParallelWorker()) return;
  const std::span<Outcome> outcomes = std::exchange(node.shared, nullptr)->outcomes();
  if (state->ss.ps.instrument == nullptr) return;
  node.worker_outcomes = pg::in_context(node.executor()->es_query_cxt,
                                        [&] { return pg::make_array<Outcome>(outcomes.size()); });
  std::ranges::copy(outcomes, node.worker_outcomes.begin());
}

void explain(CustomScanState* state, List* ancestors, ExplainState* output) {
  const SortNode& node = node_of(state);
  explain_sort(node.plan(), node.outcome, node.worker_outcomes, ancestors, output);
}

constexpr CustomExecMethods kExecMethods = {
    .CustomName = kNodeName,
    .BeginCustomScan = begin,
    .ExecCustomScan = execute,
    .EndCustomScan = end,
    .ReScanCustomScan = rescan,
    .MarkPosCustomScan = mark,
    .RestrPosCustomScan = restore,
    .EstimateDSMCustomScan = shared_size,
    .InitializeDSMCustomScan = create_shared,
    .ReInitializeDSMCustomScan = renew_shared,
    .InitializeWorkerCustomScan = attach_shared,
    .ShutdownCustomScan = shut_down,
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

[[gnu::hot]] uint64_t nodes_started() { return started; }

void bound_by(PlanState* state, const LimitState* limit) {
  if (!IsA(state, CustomScanState)) return;
  auto* custom = castNode(CustomScanState, state);
  if (custom->methods == &kExecMethods) node_of(custom).limit = limit;
}

}  // namespace schottky::sort
