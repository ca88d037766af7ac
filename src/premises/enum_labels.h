// The labels of an enum type.
#pragma once

#include "pg/postgres.h"

namespace schottky::premises {

struct EnumLabel {
  Oid oid;
  float position;
  const char* name;
};

// In the type's order.
std::span<EnumLabel> enum_labels(Oid type);

}  // namespace schottky::premises
