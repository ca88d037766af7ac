// A replica identity is what tells a table's rows apart in logical replication.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <utils/rel.h>
}

namespace schottky::pg {

// Whether PostgreSQL allows UPDATE and DELETE on the table while a follower publishes it.
inline bool has_publishable_identity(Relation table) {
  if (table->rd_rel->relreplident != REPLICA_IDENTITY_FULL) {
    return OidIsValid(RelationGetReplicaIndex(table));
  }
  // A virtual column cannot be published.
  for (int i = 0; i < RelationGetNumberOfAttributes(table); ++i) {
    const char generated = TupleDescAttr(RelationGetDescr(table), i)->attgenerated;
    if (generated != '\0' && generated != ATTRIBUTE_GENERATED_STORED) return false;
  }
  return true;
}

}  // namespace schottky::pg
