// Finds the definitions that schottky_define has made.
//
// A definition is nothing but ordinary objects, so ownership, DROP and pg_dump need no help. It is
// known by its decode function, whose body names the row type and the key function:
//
//   RETURN schottky_decode_defined(NULL::event_key_fields, key, 'asc', 'event_key(bigint)')
#pragma once

#include "fields/field_spec.h"

extern "C" {
#include <nodes/parsenodes.h>
}

namespace schottky::fields {

struct Definition {
  Oid key_function;
  Oid decode_function;
  Oid row_type;
  std::span<FieldExpr> fields;

  // Qualified as the search path requires.
  const char* name() const;
};

// nullptr if the function is not a definition's decode function, or is another session's.
Definition* definition_decoded_by(Oid function);

// A list of Definition.
List* all_definitions();

}  // namespace schottky::fields
