// Reads the fields out of a call to one of the encoders. The executor, the planner and the guard
// against stale keys all see a call through this file.
#pragma once

#include "fields/field_spec.h"
#include "pg/extension.h"

namespace schottky::fields {

// Whether it is the || of bytea or of schottky_field.
bool is_concatenation(const OpExpr* operation);

// Whether the first argument of a call to schottky_key is the layout of the others.
bool has_layout(const FuncExpr* call);

// One field for each argument of schottky_key, other than its layout. A VARIADIC array gives one
// field, which stands for each of its elements.
std::span<FieldExpr> key_fields(const FuncExpr* call);

// The field of schottky_asc, schottky_desc or a typed encoder, in that function's default order.
FieldExpr wrapped_field(const FuncExpr* call, pg::Role role);
// Its order under the ordering argument.
Order wrapped_order(pg::Role role, NullableDatum ordering);
// If the field is a call of that sort with a constant order, the field that it wraps.
std::optional<FieldExpr> unwrap(const FieldExpr& field);

// The field of the two ends of schottky_bounds, in ascending order. Empty if both are untyped
// NULLs.
std::optional<FieldExpr> bounds_field(const FuncExpr* call);

// COALESCE(x) is x.
Expr* without_lone_coalesce(Expr* value);

// Where our || is not on the search path, bytea's takes its place, and would give other bytes.
void refuse_joined_as_bytea(const Expr* value);

// Raises an error for a schottky_field, where a plain value is needed.
void refuse_encoded(const FieldSpec& spec);

// The expression that a running function was called from.
const FuncExpr* call_of(FunctionCallInfo fcinfo);

// A call that gives these fields, as a user would write it.
Expr* make_key_call(std::span<const FieldExpr> fields);

}  // namespace schottky::fields
