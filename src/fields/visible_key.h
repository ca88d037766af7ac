// Finds out, without running it, whether an expression gives a key, and of which fields.
#pragma once

#include "fields/field_spec.h"

extern "C" {
#include <nodes/parsenodes.h>
}

namespace schottky::fields {

struct VisibleKey {
  std::span<FieldExpr> fields;  // empty if the expression is not visibly a key
  bool complete = false;        // or bytes of an unknown layout follow these fields
  bool values_in_scope = true;  // or they are expressions of a view or subquery

  bool is_whole() const { return complete && !fields.empty(); }
};

// Sees through calls of the encoders, ||, functions with a RETURN body, generated columns, views
// and subqueries. `scopes` lists the Scope of its query, then of those around that.
VisibleKey visible_key(Expr* value, const List* scopes);

// Also locks and reads each partition and child table, which may generate a column in its own way.
VisibleKey visible_key_of_all_rows(Expr* value, const List* scopes);

// What a column of a query can refer to.
struct Scope {
  const List* range_table;
  const List* ctes;
};

// Puts a query's Scope in front of the list.
List* enter(const Query* query, const List* scopes);
// The scopes of an expression that is stored with one table.
List* scopes_of_table(Oid table);

}  // namespace schottky::fields
