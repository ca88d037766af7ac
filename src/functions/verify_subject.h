// What a call of schottky_verify is to check, as read from its arguments.
#pragma once

#include "fields/source_query.h"

namespace schottky {

struct VerifySubject {
  // Its fields give the native order, and its extra expression is the given key.
  fields::SourceQuery source;
  // What a key must hold, and the column of the query that has the value for each.
  std::span<fields::FieldExpr> fields;
  std::span<size_t> columns;

  // Each is a sentence on a field that is declared in two ways, or nullptr.
  const char* cause_of_other_bytes;
  const char* cause_of_other_order;
  const char* latent_fault;  // a definition's order differs, whether or not the rows show it
};

VerifySubject read_verify_arguments(FunctionCallInfo fcinfo);

}  // namespace schottky
