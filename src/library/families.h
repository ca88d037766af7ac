// The codecs of each family of types. The table in descriptor.cpp chooses among them.
#pragma once

#include "codec.h"
#include "collation.h"

namespace schottky::library {

// One layout of a descriptor, with its parts already made.
struct Layout {
  const Json& json;
  std::string_view type;  // empty where a descriptor of 1.0.0 does not tell
  std::vector<CodecPointer> parts;
  Encoding encoding;
  std::shared_ptr<const Collation> collation;
};

// Throws unless the descriptor's `member` is as `holds` says that it must be.
void require_member(bool holds, std::string_view member);
// The contents of a member that is an array of strings, or is left out.
std::vector<std::string> strings_in(const Json& object, std::string_view member);

using Factory = CodecPointer(Layout&);

// integers.cpp
Factory make_bool, make_char, make_int1, make_int2, make_int4, make_int8, make_int16, make_uint1,
    make_uint2, make_uint4, make_uint8, make_oid, make_xid8, make_lsn, make_money, make_tid,
    make_isn;
// reals.cpp
Factory make_float4, make_float8, make_numeric;
// temporal.cpp
Factory make_date, make_time, make_timetz, make_timestamp, make_timestamptz, make_interval;
// binary.cpp
Factory make_bytea, make_bits, make_uuid, make_macaddr, make_macaddr8, make_inet;
// text.cpp
Factory make_text, make_bpchar, make_citext, make_enum, make_ltree;
// array.cpp, record.cpp, range.cpp and jsonb.cpp
Factory make_array, make_oidvector, make_record, make_range, make_multirange, make_jsonb;

}  // namespace schottky::library
