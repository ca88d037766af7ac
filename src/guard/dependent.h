// A dependent is an object whose stored expression may make keys that outlive a statement.
// Nothing here locks a table or runs its code.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <catalog/objectaddress.h>
}

namespace schottky::guard {

struct Dependent {
  enum class Kind : uint8_t {
    kIndex,
    kGeneratedColumn,
    kMaterializedView,
    kPartitionKey,
    kDefault,  // of a column or of a domain
    kCheck,
    kDefinition,
  };

  Kind kind;
  ObjectAddress address;  // for a column's default, the column; for a definition, its key function
  Oid table;              // InvalidOid for a domain or a definition
  Node* expression;

  // Such as: index events_key
  const char* describe() const;
  Oid schema() const;
  Oid owner() const;
  bool is_temporary() const;
  // Whether a repair answers for what the expression has given.
  bool stores_its_result() const {
    return kind != Kind::kDefault && kind != Kind::kCheck && kind != Kind::kDefinition;
  }
};

// nullptr if the object is gone, or has no such expression.
Dependent* dependent_at(const ObjectAddress& address);

// Each of these gives a list of Dependent.

// Indexes come first.
List* dependents_of_table(Oid table);
// Those that pg_depend leads to from the object, through any number of others.
List* dependents_reached_from(const ObjectAddress& start);
// Of every table that is not another session's, and every definition.
List* all_dependents();

}  // namespace schottky::guard
