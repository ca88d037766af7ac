// The SQL type schottky_layout, which lists the fields of a planned call to schottky_key.
//
// The planner makes layouts of OIDs, and EXPLAIN and postgres_fdw spell them as text. One that is
// read from text keeps that text, because nothing would stop a stored OID from being dropped.
#pragma once

#include "fields/field_spec.h"

namespace schottky::fields {

Datum make_layout(std::span<const FieldExpr> fields);
Datum layout_from_text(const char* text);

// Where another server could give other bytes, the text ends with a check value in a comment.
char* spell_layout(Datum layout);

// Raises an error if the layout's check value is not this server's.
std::span<const FieldSpec> specs_in(Datum layout);

// Whether the field's bytes rest on an encoding, a collation or a type of this server's own.
bool may_differ_between_servers(const FieldSpec& spec);

}  // namespace schottky::fields
