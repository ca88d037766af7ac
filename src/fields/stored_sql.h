// Reads the parsed SQL that the catalogs keep. It is as the user wrote it: no constant is folded.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <nodes/parsenodes.h>
}

namespace schottky::fields {

// The body of a function made with RETURN or BEGIN ATOMIC, or nullptr.
Node* parsed_body(Oid function);
// What a function returns, if its whole body is a RETURN with no subquery. Otherwise nullptr.
Expr* returned_expression(Oid function);
// Empty if they have none.
std::span<char*> parameter_names(Oid function);

struct ColumnDefault {
  AttrNumber number;
  Node* expression;
};

// The expressions of a table's defaults and generated columns. The table is not locked.
std::span<ColumnDefault> column_defaults(Oid table);

// Of a view or materialized view, which is not locked. nullptr if there is none.
Query* query_of_view(Oid view);

}  // namespace schottky::fields
