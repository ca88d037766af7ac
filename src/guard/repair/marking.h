// The first step of a repair. It narrows "keys in this database are stale" down to the relations
// that may hold them, so that all others can be used again, and so that a repair can be resumed.
#pragma once

#include "pg/postgres.h"

namespace schottky::guard {

// Also warns of what no repair can rebuild. Returns the definitions whose keys have changed, as a
// list of descriptions. The caller holds the repair's lock.
List* mark_stale_relations();

// The premises that have such relations, as a list of Premise.
List* premises_under_repair();

}  // namespace schottky::guard
