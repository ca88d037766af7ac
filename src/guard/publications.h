// PostgreSQL refuses to update a published table that has no replica identity. A follower's
// publication must never fail a write, so DDL that takes the identity away also unpublishes the
// table, in the same transaction.
#pragma once

namespace schottky::guard {

// Looks only at the tables that this transaction has locked.
void unpublish_unwritable_tables();

}  // namespace schottky::guard
