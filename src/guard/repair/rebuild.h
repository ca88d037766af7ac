// Rebuilds the stale keys of one table or materialized view.
#pragma once

#include "pg/postgres.h"

namespace schottky::guard {

// Along with every table that a foreign key ties to its keys. `premises` is a list of the Premise
// that have stale relations. Returns what was rebuilt, as a list of descriptions.
//
// The caller is a superuser who holds the repair's lock, and rolls back after an error.
List* rebuild(Oid relation, const List* premises);

}  // namespace schottky::guard
