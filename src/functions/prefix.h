// Prefixes of keys and of their fields.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <catalog/pg_type.h>
}

#include "kernel/prefix.h"

namespace schottky {

// Whether, under a bytewise collation, a payload is the value's own bytes and a terminator.
constexpr bool is_plain_string(Oid type) {
  return type == TEXTOID || type == VARCHAROID || type == BPCHAROID || type == NAMEOID ||
         type == BYTEAOID;
}

// nullptr if there is none.
inline bytea* prefix_end(ByteView prefix) {
  bytea* end = pg::make_varlena(prefix);
  const auto bound = make_prefix_end({reinterpret_cast<uint8_t*>(VARDATA(end)), prefix.size()});
  if (!bound) return nullptr;
  SET_VARSIZE(end, VARHDRSZ + bound->size());
  return end;
}

}  // namespace schottky
