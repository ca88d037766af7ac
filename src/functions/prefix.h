// The end of a prefix, as a bytea.
#pragma once

#include "pg/postgres.h"

#include "kernel/prefix.h"

namespace schottky {

// nullptr if there is none.
inline bytea* prefix_end(ByteView prefix) {
  bytea* end = pg::make_varlena(prefix);
  const auto bound = make_prefix_end({reinterpret_cast<uint8_t*>(VARDATA(end)), prefix.size()});
  if (!bound) return nullptr;
  SET_VARSIZE(end, VARHDRSZ + bound->size());
  return end;
}

}  // namespace schottky
