// What must be equal for two keys to be comparable.
#pragma once

#include "fields/field_spec.h"

namespace schottky::fields {

// Changes when the bytes would, and holds no OID and no name of a column, type or collation.
char* fingerprint(std::span<const codec::Field> fields);

// A jsonb.
Datum describe(std::span<const FieldExpr> fields);

}  // namespace schottky::fields
