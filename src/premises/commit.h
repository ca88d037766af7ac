// Only a transaction that writes can store a key, so each records what its backend has encoded
// under before it commits or prepares.
#pragma once

namespace schottky::premises {

void install_transaction_callbacks();

// Records now what the commit would, so that DDL finds the keys of its own transaction.
void record_uses_so_far();

}  // namespace schottky::premises
