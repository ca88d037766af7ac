// A value of any type, between a key and its spelling. It borrows all that it points to.
#pragma once

#include <variant>

#include "../kernel/addresses.h"
#include "../kernel/array.h"
#include "../kernel/range.h"
#include "../kernel/temporal.h"

namespace schottky::library {

struct Value;

struct List {
  const Value* data;
  size_t size;
};

struct ArrayValue {
  List elements;  // the last subscript varies fastest
  const ArrayShape* shape;
};

struct RangeValue {
  const Value* bounds;  // two, indexed by RangeShape::Side
  RangeShape shape;
};

struct WideInteger {
  kind::Int128::Value value;
};

struct Value
    : std::variant<std::monostate,    // NULL
                   bool,              //
                   int64_t,           // integers, "char", oid, money, date, time and timestamps
                   WideInteger,       // xid8, pg_lsn, schottky_uint8_t and schottky_int16_t
                   float, double,     //
                   std::string_view,  // in UTF-8: text, an enum's label, numeric, jsonb and ltree
                   ByteView,          // bytea, uuid, MAC addresses and opaque payloads
                   kind::Tid::Value, kind::ProductNumber::Value, kind::ZonedTime::Value,
                   kind::Interval::Value, kind::IpAddress, kind::BitString::Value,
                   List,  // a record's columns, or a multirange's ranges
                   ArrayValue, RangeValue> {
  using variant::variant;

  bool is_null() const { return index() == 0; }
};

inline std::span<const Value> items(List list) { return {list.data, list.size}; }

}  // namespace schottky::library
