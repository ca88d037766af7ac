// Explains why a column's type cannot change under a definition's index. The server would try to
// rebuild the index, and say only that some function does not exist.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <nodes/parsenodes.h>
}

namespace schottky::guard {

// Call it before the statement runs. It refuses only what the server would fail on.
void check_column_changes(Node* statement);

}  // namespace schottky::guard
