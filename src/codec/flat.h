// The commonest codecs. A key made of these alone is written with no call for each field.
#pragma once

#include "codec/codec.h"
#include "kernel/strings.h"
#include "kernel/temporal.h"

namespace schottky::codec {

// `Stored` is the C type whose bits the datum holds.
template <Kind K, class Stored = typename K::Value>
void write_by_value(Writer& out, Datum value) {
  K::write(out, std::bit_cast<typename K::Value>(static_cast<Stored>(value)));
}

inline void write_varlena(Writer& out, Datum value) {
  kind::Bytes::write(out, pg::bytes_of(pg::detoast(value)));
}

// Does what the encode() of a codec with that flat form does.
inline void write_flat(Writer& out, Flat form, Datum value) {
  switch (form) {
    case Flat::kInt8: return write_by_value<kind::Int64>(out, value);
    case Flat::kInt4: return write_by_value<kind::Int32>(out, value);
    case Flat::kTimestamp: return write_by_value<kind::Timestamp>(out, value);
    case Flat::kDate: return write_by_value<kind::Date>(out, value);
    default: return write_varlena(out, value);
  }
}

}  // namespace schottky::codec
