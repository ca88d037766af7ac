// The ledger, schottky_premises: rows of a subject and a state. records.h says what they mean.
//
// It is a materialized view, because pg_upgrade and standbys copy one, while dumps, publications
// and scripts that empty every table pass it by. Its rows are read and written directly, with no
// privilege check, index or predicate lock, so that two transactions never conflict over it.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <storage/lockdefs.h>
}

namespace schottky::premises::ledger {

struct Row {
  const char* subject;
  const char* state;
  TransactionId written_by;
};

// False where the extension is not installed.
bool exists();
// Changes whenever the rows may have.
uint64 version();

// Returns the relation, or InvalidOid. An update of the extension may replace it during the wait.
Oid lock(LOCKMODE mode);

// A list of Row, copied into the current memory context. nullptr stands for every subject.
List* rows(const char* subject);

void add(const char* subject, const char* state);
// Of any state if given nullptr. The caller keeps others from removing the same rows.
void remove(const char* subject, const char* state = nullptr);

}  // namespace schottky::premises::ledger
