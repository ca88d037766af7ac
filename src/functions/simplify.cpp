// Planner support for the encoders.
//
//   schottky_key(account, schottky_desc(at), name)
//
// becomes one call whose first argument says all that decides the bytes:
//
//   schottky_key('bigint, timestamptz DESC, text COLLATE "C"'::schottky_layout, account, at, name)
//
// That saves a call for each wrapped field, lets every spelling of a key match the same index, and
// holds types and collations as data, which neither later planning nor postgres_fdw can drop.
#include "fields/call.h"

extern "C" {
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/supportnodes.h>
#include <optimizer/optimizer.h>
#include <parser/parse_coerce.h>
#include <utils/lsyscache.h>
}

#include "fields/layout.h"
#include "locale/collation.h"

namespace schottky {
namespace {

// Strips what the layout now says, and restores any implicit cast that postgres_fdw left out.
Node* value_for_layout(const fields::FieldExpr& field) {
  const Oid wanted = field.spec.value_type();
  const auto fits = [&](Node* value) { return getBaseType(exprType(value)) == wanted; };

  Node* value = pg::node(field.value);
  while (IsA(value, RelabelType) && fits(pg::node(castNode(RelabelType, value)->arg))) {
    value = pg::node(castNode(RelabelType, value)->arg);
  }
  if (fits(value)) return value;
  // Anyone can write a layout, and the parser's casts of these need a query that is being parsed.
  const Oid given = exprType(value);
  if (get_typtype(given) == TYPTYPE_PSEUDO || get_typtype(wanted) == TYPTYPE_PSEUDO) return value;
  Node* cast = coerce_to_target_type(nullptr, value, given, wanted, -1, COERCION_IMPLICIT,
                                     COERCE_IMPLICIT_CAST, -1);
  if (cast == nullptr) return value;
  // As the parser would have, so that the call still matches an index.
  exprSetCollation(cast, type_is_collatable(wanted) ? field.spec.collation : InvalidOid);
  return cast;
}

Node* simplify_key(const FuncExpr* call) {
  if (call->funcvariadic ||
      (list_length(call->args) == FUNC_MAX_ARGS && !fields::has_layout(call))) {
    return nullptr;
  }
  const std::span<fields::FieldExpr> fields = fields::key_fields(call);
  List* arguments = NIL;
  for (fields::FieldExpr& field : fields) {
    field = fields::unwrap(field).value_or(field);
    // A layout has no words for a collation in conflict. Running the call will report it.
    if (type_is_collatable(field.spec.type) && !OidIsValid(field.spec.collation)) return nullptr;
    arguments = lappend(arguments, value_for_layout(field));
  }
  Const* layout = makeConst(pg::extension().layout_type, -1, InvalidOid, -1,
                            fields::make_layout(fields), false, false);
  return pg::node(makeFuncExpr(call->funcid, BYTEAOID, lcons(layout, arguments), InvalidOid,
                               InvalidOid, COERCE_EXPLICIT_CALL));
}

CoercionForm* cast_format(Node* value) {
  switch (nodeTag(value)) {
    case T_FuncExpr: return &castNode(FuncExpr, value)->funcformat;
    case T_RelabelType: return &castNode(RelabelType, value)->relabelformat;
    case T_ArrayCoerceExpr: return &castNode(ArrayCoerceExpr, value)->coerceformat;
    default: return nullptr;
  }
}

// postgres_fdw omits implicit casts, and for a parameter of type "any" nothing puts them back.
void make_casts_explicit(const FuncExpr* call) {
  for (Node* value : pg::each<Node>(call->args)) {
    CoercionForm* format = cast_format(value);
    if (format != nullptr && *format == COERCE_IMPLICIT_CAST) *format = COERCE_EXPLICIT_CAST;
  }
}

// A call with no layout carries no check value, so a shard could give other bytes unnoticed.
// postgres_fdw never sends a COALESCE, and one of a single value changes nothing else.
void keep_from_shards(const FuncExpr* call) {
  auto* value = static_cast<Node*>(linitial(call->args));
  if (IsA(value, CoalesceExpr)) return;
  auto* fence = makeNode(CoalesceExpr);
  fence->coalescetype = exprType(value);
  fence->coalescecollid = exprCollation(value);
  fence->args = list_make1(value);
  fence->location = -1;
  linitial(call->args) = fence;
}

// A collation key takes far longer than any other field, and so is worth a parallel plan.
Node* estimate_cost(SupportRequestCost* request) {
  constexpr int kIcuOperators = 70;
  constexpr int kGlibcOperators = 15;
  if (request->node == nullptr || !IsA(request->node, FuncExpr)) return nullptr;
  const auto* call = castNode(FuncExpr, request->node);
  if (!fields::has_layout(call)) return nullptr;

  int operators = 1;
  for (const fields::FieldExpr& field : fields::key_fields(call)) {
    if (!OidIsValid(field.spec.collation)) continue;
    const locale::Collation& collation = locale::Collation::get(field.spec.collation);
    if (collation.bytewise()) continue;
    operators += std::string_view(collation.provider()) == "icu" ? kIcuOperators : kGlibcOperators;
  }
  request->startup = 0;
  request->per_tuple = operators * cpu_operator_cost;
  return pg::node(request);
}

const FuncExpr* call_to_simplify(Datum request) {
  auto* node = pg::pointer<Node>(request);
  return IsA(node, SupportRequestSimplify) ? castNode(SupportRequestSimplify, node)->fcall
                                           : nullptr;
}

}  // namespace

SQL_FUNCTION(schottky_key_support) {
  if (auto* request = pg::pointer<Node>(PG_GETARG_DATUM(0)); IsA(request, SupportRequestCost)) {
    return PointerGetDatum(estimate_cost(castNode(SupportRequestCost, request)));
  }
  const FuncExpr* call = call_to_simplify(PG_GETARG_DATUM(0));
  Node* simplified = call == nullptr ? nullptr : simplify_key(call);
  if (call != nullptr && simplified == nullptr) keep_from_shards(call);
  return PointerGetDatum(simplified);
}

// The arguments are the planner's own fresh copies, so they may be changed in place.
SQL_FUNCTION(schottky_cast_support) {
  const FuncExpr* call = call_to_simplify(PG_GETARG_DATUM(0));
  if (call == nullptr) return PointerGetDatum(nullptr);
  make_casts_explicit(call);
  const pg::Role role = pg::role_of(call->funcid);
  if (pg::is_wrapper(role) &&
      fields::may_differ_between_servers(fields::wrapped_field(call, role).spec)) {
    keep_from_shards(call);
  }
  return PointerGetDatum(nullptr);
}

}  // namespace schottky
