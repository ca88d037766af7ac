// Refuses to compare keys whose fields visibly differ, since the result would mean nothing.
#pragma once

#include "pg/postgres.h"

namespace schottky::guard {

// Takes a query or an expression whose constants have not been folded. `scopes` is as for
// fields::visible_key.
void check_comparisons(Node* tree, const List* scopes);

}  // namespace schottky::guard
