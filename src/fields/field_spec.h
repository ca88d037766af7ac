// What decides a field's bytes.
#pragma once

#include "codec/key.h"

extern "C" {
#include <nodes/primnodes.h>
}

namespace schottky::fields {

struct FieldSpec {
  Oid type;       // a base type, a width domain, or schottky_field for bytes to copy
  Oid collation;  // InvalidOid if the type has none
  Order order;
  std::array<uint8_t, 3> padding = {};  // the planner compares layouts bytewise

  // Drops what cannot change the bytes, so that all spellings of one key have equal layouts.
  static FieldSpec of(Oid type, Oid collation, Order order);

  bool is_encoded_already() const;
  // The type that values must have, once they are out of their domains.
  Oid value_type() const;
};

// A field and the expression that gives its value.
struct FieldExpr {
  FieldSpec spec;
  Expr* value;
  const char* name = nullptr;
  bool is_key = false;  // the value is itself a key, which this field encodes a second time
};

codec::Field resolve(codec::Resolver& resolver, const FieldExpr& field);
std::span<codec::Field> resolve(codec::Resolver& resolver, std::span<const FieldExpr> fields);

// Such as: text COLLATE "C". Names are qualified as the search path requires.
char* spell_type(const codec::Type& type);
// The same, followed by whatever order is not the default.
char* spell_field(const codec::Type& type, Order order);

}  // namespace schottky::fields
