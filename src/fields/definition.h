// Finds the definitions that schottky_define has made.
//
// A definition is nothing but ordinary objects, so ownership, DROP and pg_dump need no help. It is
// known by its decode function, whose body names the row type and the key function:
//
//   RETURN schottky_decode_defined(NULL::event_key_fields, key, 'asc', 'event_key(bigint)')
#pragma once

#include "fields/field_spec.h"
#include "pg/extension.h"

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

// nullptr if there is none.
Definition* definition_in(Oid schema, const char* name);
// The name is as a user writes it, and is looked for on the search path unless it is qualified.
Definition* definition_named(text* name, bool missing_ok);

// Empty unless the function is shaped as a definition's key function.
std::span<FieldExpr> defined_fields(Oid key_function);
// As schottky_define takes them.
char* spell_fields(std::span<const FieldExpr> fields);

// The role of the call that is a function's whole body.
pg::Role role_of_body(Oid function);
// The key function that the body of a definition's cursor or decode function names, or InvalidOid.
Oid key_function_named_by(Oid function);

// A list of OIDs.
List* functions_depending_on(Oid function);
Oid owner_of_function(Oid function);

}  // namespace schottky::fields
