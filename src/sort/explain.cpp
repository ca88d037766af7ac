// Prints the key, the method and the space used.
#include "sort/explain.h"

extern "C" {
#include <utils/ruleutils.h>
}

#include "fields/ordering.h"

namespace schottky::sort {
namespace {

void explain_outcome(const Outcome& outcome, std::optional<int> worker, ExplainState* explain) {
  const char* method = outcome.spilled ? "external merge" : "radix sort";
  const char* space = outcome.spilled ? "Disk" : "Memory";
  const auto kilobytes = static_cast<int64>((outcome.space_used + 1023) / 1024);
  if (explain->format == EXPLAIN_FORMAT_TEXT) {
    ExplainPropertyText(worker ? psprintf("Worker %d:  Sort Method", *worker) : "Sort Method",
                        psprintf("%s  %s: " INT64_FORMAT "kB", method, space, kilobytes), explain);
    return;
  }
  if (worker) ExplainPropertyInteger("Worker Number", nullptr, *worker, explain);
  ExplainPropertyText("Sort Method", method, explain);
  ExplainPropertyInteger("Sort Space Used", "kB", kilobytes, explain);
  ExplainPropertyText("Sort Space Type", space, explain);
}

}  // namespace

void explain_key(Plan* plan, Expr* key, const Options& options, List* ancestors,
                 ExplainState* explain) {
  List* context = set_deparse_context_plan(explain->deparse_cxt, plan, ancestors);
  const bool qualify = list_length(explain->rtable) > 1 || explain->verbose;
  char* text = fields::with_order(deparse_expression(pg::node(key), context, qualify, true),
                                  make_order(options.descending, options.nulls_first));
  ExplainPropertyList("Sort Key", lappend(NIL, text), explain);
}

void explain_outcomes(const Outcome& own, std::span<const Outcome> workers, ExplainState* explain) {
  if (own.sorted) explain_outcome(own, std::nullopt, explain);
  if (workers.empty() || explain->hide_workers) return;
  // The server keeps to itself the functions that add to its own group, "Workers".
  ExplainOpenGroup("Worker Sorts", "Worker Sorts", false, explain);
  for (size_t worker = 0; worker < workers.size(); ++worker) {
    if (!workers[worker].sorted) continue;
    ExplainOpenGroup("Worker", nullptr, true, explain);
    explain_outcome(workers[worker], static_cast<int>(worker), explain);
    ExplainCloseGroup("Worker", nullptr, true, explain);
  }
  ExplainCloseGroup("Worker Sorts", "Worker Sorts", false, explain);
}

}  // namespace schottky::sort
