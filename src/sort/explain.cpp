// Prints the keys, the method, the space used and any fallback.
#include "sort/explain.h"

extern "C" {
#include <utils/builtins.h>
#include <utils/ruleutils.h>
#include <utils/typcache.h>
}

#include "pg/compat.h"

namespace schottky::sort {
namespace {

class Explainer {
 public:
  Explainer(CustomScan* plan, List* ancestors, ExplainState* explain)
      : plan_(plan),
        options_(Options::of(plan)),
        context_(set_deparse_context_plan(explain->deparse_cxt, &plan->scan.plan, ancestors)),
        explain_(explain) {}

  void show_keys() const {
    List* keys = NIL;
    for (Node* key : pg::each<Node>(plan_->custom_exprs)) {
      keys = lappend(keys, spell_key(key, options_.original_keys[list_length(keys)]));
    }
    ExplainPropertyList("Sort Key", keys, explain_);
  }

  void show_outcome(const Outcome& outcome, std::optional<int> worker) const {
    const bool spilled = outcome.method == Sorter::Method::kSpilled;
    const char* method = spilled                                      ? "external merge"
                         : outcome.method == Sorter::Method::kBounded ? "top-N radix sort"
                                                                      : "radix sort";
    const char* space = spilled ? "Disk" : "Memory";
    const auto kilobytes = static_cast<int64>((outcome.space_used + 1023) / 1024);
    const auto rows = static_cast<int64>(outcome.fallback_rows);

    if (explain_->format == EXPLAIN_FORMAT_TEXT) {
      const char* who = worker ? psprintf("Worker %d:  ", *worker) : "";
      ExplainPropertyText(psprintf("%sSort Method", who),
                          psprintf("%s  %s: " INT64_FORMAT "kB", method, space, kilobytes),
                          explain_);
      if (rows == 0) return;
      ExplainPropertyText(psprintf("%sFallback", who),
                          psprintf("%s  Rows: " INT64_FORMAT, spell(outcome.fallback), rows),
                          explain_);
      return;
    }
    if (worker) ExplainPropertyInteger("Worker Number", nullptr, *worker, explain_);
    ExplainPropertyText("Sort Method", method, explain_);
    ExplainPropertyInteger("Sort Space Used", "kB", kilobytes, explain_);
    ExplainPropertyText("Sort Space Type", space, explain_);
    if (rows == 0) return;
    ExplainPropertyText("Fallback", spell(outcome.fallback), explain_);
    ExplainPropertyInteger("Fallback Rows", nullptr, rows, explain_);
  }

 private:
  char* spell(Node* expression) const {
    return deparse_expression(expression, context_, pg::qualifies_columns(explain_), true);
  }

  // Leaves out whatever is the default for the expression's type.
  char* spell_key(Node* expression, const SortKey& key) const {
    const Oid type = exprType(expression);
    const TypeCacheEntry* defaults = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
    char* text = spell(expression);
    if (OidIsValid(key.collation) && key.collation != get_typcollation(type)) {
      text = psprintf("%s COLLATE %s", text, quote_identifier(get_collation_name(key.collation)));
    }
    bool descending = key.ordering_operator == defaults->gt_opr;
    if (descending) {
      text = psprintf("%s DESC", text);
    } else if (key.ordering_operator != defaults->lt_opr) {
      text = psprintf("%s USING %s", text, get_opname(key.ordering_operator));
      get_equality_op_for_ordering_op(key.ordering_operator, &descending);
    }
    if (key.nulls_first == descending) return text;
    return psprintf("%s NULLS %s", text, key.nulls_first ? "FIRST" : "LAST");
  }

  char* spell(const Fallback& fallback) const {
    const int column = options_.keys[fallback.column].column;
    const TargetEntry* input = list_nth_node(TargetEntry, plan_->custom_scan_tlist, column);
    return psprintf("server's comparison of %s, because %s", spell(pg::node(input->expr)),
                    cause_of(fallback));
  }

  static const char* cause_of(const Fallback& fallback) {
    switch (fallback.cause) {
      case Fallback::Cause::kUnknownOrder: return "its type or operator has no weights";
      case Fallback::Cause::kLongValue: return "long values are alike or costly to weigh";
      case Fallback::Cause::kFewTexts: return "too few texts were sorted to open the collation";
      default: return collation::explain(fallback.refusal);
    }
  }

  CustomScan* plan_;
  Options options_;
  List* context_;
  ExplainState* explain_;
};

}  // namespace

void explain_sort(CustomScan* plan, const Outcome& own, std::span<const Outcome> workers,
                  List* ancestors, ExplainState* explain) {
  const Explainer explainer(plan, ancestors, explain);
  explainer.show_keys();
  if (!explain->analyze) return;
  if (own.sorted) explainer.show_outcome(own, std::nullopt);
  if (workers.empty() || explain->hide_workers) return;
  // The server keeps to itself the functions that add to its own group, "Workers".
  ExplainOpenGroup("Worker Sorts", "Worker Sorts", false, explain);
  for (size_t worker = 0; worker < workers.size(); ++worker) {
    if (!workers[worker].sorted) continue;
    ExplainOpenGroup("Worker", nullptr, true, explain);
    explainer.show_outcome(workers[worker], static_cast<int>(worker));
    ExplainCloseGroup("Worker", nullptr, true, explain);
  }
  ExplainCloseGroup("Worker Sorts", "Worker Sorts", false, explain);
}

}  // namespace schottky::sort
