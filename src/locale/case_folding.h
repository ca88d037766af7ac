// Lower-casing as citext does it: under the database's default collation.
#pragma once

#include "pg/postgres.h"

#include "kernel/bytes.h"

namespace schottky::locale {

// Allocates the result in the current memory context.
ByteView fold_case(ByteView text);

// A hash of how every letter is lower-cased, which follows the provider's Unicode version.
const char* case_folding_behaviour();

}  // namespace schottky::locale
