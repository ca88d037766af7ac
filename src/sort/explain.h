// What EXPLAIN says about a Schottky Sort, in the words and fields that it uses for a Sort.
#pragma once

#include "sort/options.h"
#include "sort/order/weights.h"

extern "C" {
#include <commands/explain.h>
}

namespace schottky::sort {

// How one process's latest sort went, and its fallbacks in all. All zeros if it has not sorted.
struct Outcome {
  bool sorted;
  Sorter::Method method;
  uint64_t space_used;
  Fallback fallback;
  uint64_t fallback_rows;
};

void explain_sort(CustomScan* plan, const Outcome& own, std::span<const Outcome> workers,
                  List* ancestors, ExplainState* explain);

}  // namespace schottky::sort
