// Rebuilds the stale keys of some tables, or of one materialized view.
#pragma once

#include "pg/postgres.h"

namespace schottky::guard {

// Along with every table that a foreign key ties to their keys. `relations` is a list of OIDs, and
// `premises` of the Premise that have stale relations. Returns descriptions of what was rebuilt.
//
// The caller is a superuser who holds the repair's lock, and rolls back after an error.
List* rebuild(const List* relations, const List* premises);

}  // namespace schottky::guard
