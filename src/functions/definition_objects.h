// Makes and drops the ordinary objects that a definition consists of, as the current user.
#pragma once

#include "fields/definition.h"

extern "C" {
#include <catalog/objectaddress.h>
}

namespace schottky {

// What a definition is to be.
struct Blueprint {
  Oid schema;
  const char* name;
  std::span<fields::FieldExpr> fields;
  std::span<codec::Type> decoded_types;
};

// The key, its prefixes and its bounds.
void create_key_functions(const Blueprint& blueprint);
// The row type and the decode function, which make it a definition.
void create_decoder(const Blueprint& blueprint);
// Adds the cursor, prefix and prefix-decoding functions that it lacks, for its owner. A name that
// is too long gets a warning, and one that is taken gets a report at `level_if_taken`.
void complete(const fields::Definition& definition, int level_if_taken);

// Hands over a function or type that the current user has just made.
void give_to(Oid owner, const ObjectAddress& made);

// A list of OIDs.
List* functions_of(const fields::Definition& definition);

void drop_decoders(const fields::Definition& definition);
void drop_objects(const fields::Definition& definition, bool cascade);

}  // namespace schottky
