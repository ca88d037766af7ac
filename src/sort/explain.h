// What EXPLAIN says about a Schottky Sort, in the words and fields that it uses for a Sort.
#pragma once

#include "sort/options.h"

extern "C" {
#include <commands/explain.h>
}

#include "pg/compat.h"

namespace schottky::sort {

// How one process's sort went. All zeros if it has not sorted.
struct Outcome {
  bool sorted;
  bool spilled;
  uint64_t space_used;
};

void explain_key(Plan* plan, Expr* key, const Options& options, List* ancestors,
                 ExplainState* explain);
void explain_outcomes(const Outcome& own, std::span<const Outcome> workers, ExplainState* explain);

}  // namespace schottky::sort
