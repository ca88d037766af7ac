// Recomputes the generated columns of a table's rows.
//
// This works below SQL. An UPDATE would fire triggers, obey row security, and stumble over a NOT
// VALID check or a publication, though the user's data does not change.
#pragma once

#include "guard/repair/foreign_keys.h"

namespace schottky::guard {

enum class Pass : uint8_t {
  kLearn,      // tells the translations what the tied generated columns become
  kTranslate,  // first brings the tied plain columns up to date
};

// Returns whether any row changed. If so, the caller must rebuild every index of the table.
// The caller has locked it against all use. `tied` is a list of TiedColumn, of any table.
bool recompute_rows(Oid table, const List* tied, Pass pass);

}  // namespace schottky::guard
