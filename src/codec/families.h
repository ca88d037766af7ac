// The codecs of each family of types. The table in resolver.cpp chooses among them.
#pragma once

#include "codec/resolver.h"

namespace schottky::codec {

// The type is never a domain. Returns nullptr for one that only borrows the comparison.
using Factory = Codec*(Resolver&, const Type&);

// scalars.cpp
Factory make_bool, make_char, make_int2, make_int4, make_int8, make_oid, make_uint8, make_tid,
    make_float4, make_float8, make_date, make_time, make_timetz, make_timestamp, make_interval,
    make_uuid, make_macaddr, make_macaddr8, make_inet, make_bytea, make_bits;
// text.cpp
Factory make_text, make_bpchar, make_name, make_text_pattern, make_bpchar_pattern, make_citext;
// array.cpp, range.cpp and textsearch.cpp
Factory make_array, make_oidvector, make_range, make_multirange, make_tsvector, make_tsquery;
// One file each
Factory make_numeric, make_enum, make_record, make_jsonb, make_hstore, make_ltree, make_isn;

// widths.cpp. `width` indexes pg::kWidthNames.
Codec* make_width(size_t width);

// constraints.cpp. Each adds a check to what `codec` decodes.
Codec* with_typmod(Codec* codec, const Type& type);
Codec* with_domain(Codec* codec, Oid domain);

}  // namespace schottky::codec
