// Decides which queries Schottky Sort may serve.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <nodes/pathnodes.h>
}

namespace schottky::sort {

// The ORDER BY clause, if it is one key in bytea's own order and the node supports the query.
SortGroupClause* key_ordering(PlannerInfo* root);

// Whether a LIMIT would let an ordinary Sort of this input keep a small heap, which is faster.
bool heap_would_win(const PlannerInfo* root, const Path* input);

}  // namespace schottky::sort
