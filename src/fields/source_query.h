// A user's source and ORDER BY list, analysed as one query.
#pragma once

#include "fields/visible_key.h"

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

// `extra` is an expression over the source, or nullptr.
SourceQuery analyze_source(const char* source, const char* order_by, const char* extra);

// The same for an expression that may be a key already. The query selects it, and then `extra`.
struct KeyQuery {
  Query* query;
  Expr* key;
  VisibleKey visible;
  Expr* extra;
};

KeyQuery analyze_key(const char* source, const char* key, const char* extra);

// nullptr for NULL, which is an error if the argument has a `required_name`.
const char* text_argument(FunctionCallInfo fcinfo, int position,
                          const char* required_name = nullptr);

// Of a function whose first two arguments are a source and an ORDER BY list. A third, unless it is
// NULL, is an extra expression over the source.
SourceQuery analyze_arguments(FunctionCallInfo fcinfo);

}  // namespace schottky::fields
