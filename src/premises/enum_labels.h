// The labels of an enum type.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <utils/snapshot.h>
}

namespace schottky::premises {

struct EnumLabel {
  Oid oid;
  float position;
  const char* name;
  TransactionId written_by;
};

// In the type's order, from the backend's cache.
std::span<EnumLabel> enum_labels(Oid type);
// The same as a snapshot sees them. nullptr stands for the catalog's own.
std::span<EnumLabel> enum_labels(Oid type, Snapshot snapshot);

}  // namespace schottky::premises
