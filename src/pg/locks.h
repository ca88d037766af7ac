// What a transaction's own locks tell about the relations that it uses.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <storage/lmgr.h>
#include <storage/lock.h>
#include <utils/rel.h>
}

namespace schottky::pg {

// Whether this process has locked the relation, as it does to read or write it.
inline bool is_in_use(Oid relation) {
  RelationData only_its_lock = {};
  only_its_lock.rd_lockInfo.lockRelId = {relation, MyDatabaseId};
  return CheckRelationLockedByMe(&only_its_lock, AccessShareLock, true);
}

// The OIDs of the user's relations that this transaction has locked for writing. This copies the
// server's whole lock table, so it is not for every commit.
inline List* written_relations() {
  constexpr LOCKMASK kReading = LOCKBIT_ON(AccessShareLock) | LOCKBIT_ON(RowShareLock);
  const LockData* table = GetLockStatusData();
  List* relations = NIL;
  for (const LockInstanceData& lock : std::span(table->locks, table->nelements)) {
    if (lock.pid == MyProcPid && lock.locktag.locktag_type == LOCKTAG_RELATION &&
        lock.locktag.locktag_field2 >= FirstNormalObjectId && (lock.holdMask & ~kReading) != 0) {
      relations = lappend_oid(relations, lock.locktag.locktag_field2);
    }
  }
  pfree(table->locks);
  return relations;
}

}  // namespace schottky::pg
