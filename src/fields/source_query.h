// A user's source and ORDER BY list, analysed as one query.
#pragma once

#include "fields/field_spec.h"

extern "C" {
#include <nodes/parsenodes.h>
}

namespace schottky::fields {

struct SourceQuery {
  // Selects each field and then `extra`, and sorts by the fields.
  Query* query;
  std::span<FieldExpr> fields;
  Expr* extra;  // nullptr if there is none
};

// Of a function whose first two arguments are a source and an ORDER BY list. A third, unless it is
// NULL, is an extra expression over the source.
SourceQuery analyze_arguments(FunctionCallInfo fcinfo);

}  // namespace schottky::fields
