#include "fields/call.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
}

#include "fields/layout.h"
#include "fields/ordering.h"

namespace schottky::fields {
namespace {

using pg::Role;

// Calls that are stored in the catalogs keep their argument names, and lack their defaults.
Expr* argument(const FuncExpr* call, int position) {
  int index = 0;
  for (Expr* given : pg::each<Expr>(call->args)) {
    if (!IsA(given, NamedArgExpr)) {
      if (index++ == position) return given;
    } else if (castNode(NamedArgExpr, given)->argnumber == position) {
      return castNode(NamedArgExpr, given)->arg;
    }
  }
  return nullptr;
}

Oid type_of(const Expr* value) { return exprType(pg::node(value)); }
Oid collation_of(const Expr* value) { return exprCollation(pg::node(value)); }

// Read as text, schottky_key(at) > schottky_key('2030-01-01') would be true of every row.
void refuse_untyped(Oid type) {
  if (type != UNKNOWNOID) return;
  ereport(ERROR, errcode(ERRCODE_INDETERMINATE_DATATYPE),
          errmsg("a key cannot be made of an untyped literal or NULL"),
          errhint("Cast it, as in '2030-01-01'::date, or use a function made by schottky_define."));
}

// Whether it would be a schottky_field if our || were on the search path.
bool joins_fields(const Expr* value) {
  check_stack_depth();
  if (!IsA(value, OpExpr) || !is_concatenation(castNode(OpExpr, pg::node(value)))) return false;
  for (Node* operand : pg::each<Node>(castNode(OpExpr, pg::node(value))->args)) {
    const auto* bare = reinterpret_cast<Expr*>(strip_implicit_coercions(operand));
    if (type_of(bare) != pg::extension().field_type && !joins_fields(bare)) return false;
  }
  return true;
}

FieldExpr bare_field(Expr* value, Oid type, Oid collation, Order order) {
  refuse_untyped(type);
  codec::refuse_unpinned_width(type);
  refuse_joined_as_bytea(value);
  return {FieldSpec::of(type, collation, order), value};
}

// An argument's own expression cannot be trusted, since the planner may have dropped its collation.
// The call's was fixed by the parser, but is only one for all of them.
void require_one_collation(std::span<const FieldExpr> fields, Oid of_call) {
  int collatable = 0;
  bool agree = true;
  for (const FieldExpr& field : fields) {
    if (!type_is_collatable(field.spec.type)) continue;
    ++collatable;
    agree = agree && collation_of(field.value) == of_call;
  }
  if (collatable > 1 && !agree) {
    ereport(ERROR, errcode(ERRCODE_COLLATION_MISMATCH),
            errmsg("the bare arguments of schottky_key do not have one collation"),
            errhint("Wrap each in schottky_asc, so that it keeps its own."));
  }
}

std::span<FieldExpr> fields_under_layout(const FuncExpr* call) {
  const Expr* layout = argument(call, 0);
  const bool constant = IsA(layout, Const) && !castNode(Const, pg::node(layout))->constisnull;
  const auto specs =
      constant ? specs_in(castNode(Const, pg::node(layout))->constvalue) : std::span<FieldSpec>();
  if (!constant || std::ssize(specs) != list_length(call->args) - 1) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("a schottky_layout must be a constant with one field for each other argument"),
            errhint("Leave it out: the planner adds it."));
  }
  const auto fields = pg::make_array<FieldExpr>(specs.size());
  for (size_t i = 0; i < specs.size(); ++i) {
    fields[i] = {specs[i], static_cast<Expr*>(list_nth(call->args, static_cast<int>(i) + 1))};
  }
  return fields;
}

Expr* make_call(const char* name, std::initializer_list<Oid> types, Oid result, List* arguments,
                Oid collation) {
  return reinterpret_cast<Expr*>(makeFuncExpr(pg::extension_function(name, types), result,
                                              arguments, InvalidOid, collation,
                                              COERCE_EXPLICIT_CALL));
}

Expr* make_wrapper_call(const FieldExpr& field) {
  const auto& [type, collation, order, padding] = field.spec;
  const pg::Extension& own = pg::extension();
  OrderWords words = OrderWords::of(order);
  const auto with_ordering = [&] {
    return list_make2(field.value, makeConst(own.ordering_type, -1, InvalidOid, -1,
                                             make_ordering({&words, 1}), false, false));
  };

  if (const auto width = pg::width_of(type)) {
    return make_call(pg::kWidthNames[*width], {field.spec.value_type(), own.ordering_type},
                     own.field_type, with_ordering(), InvalidOid);
  }
  const char* name = is_descending(order) ? "schottky_desc" : "schottky_asc";
  if (words.nulls == OrderWords::Nulls::kUnsaid) {
    return make_call(name, {ANYOID}, own.field_type, list_make1(field.value), collation);
  }
  words.direction = OrderWords::Direction::kUnsaid;
  return make_call(name, {ANYOID, own.ordering_type}, own.field_type, with_ordering(), collation);
}

}  // namespace

bool is_concatenation(const OpExpr* operation) {
  const Oid function = get_opcode(operation->opno);
  return function == F_BYTEACAT || pg::role_of(function) == Role::kConcatenation;
}

bool has_layout(const FuncExpr* call) {
  const Oid type = type_of(argument(call, 0));
  return type >= FirstNormalObjectId && type == pg::extension().layout_type;
}

std::span<FieldExpr> key_fields(const FuncExpr* call) {
  if (has_layout(call)) return fields_under_layout(call);

  const auto fields = pg::make_array<FieldExpr>(list_length(call->args));
  for (size_t i = 0; i < fields.size(); ++i) {
    auto* value = static_cast<Expr*>(list_nth(call->args, static_cast<int>(i)));
    const Oid type = call->funcvariadic ? get_base_element_type(type_of(value)) : type_of(value);
    fields[i] = bare_field(value, type, call->inputcollid, Order::kAscNullsLast);
  }
  require_one_collation(fields, call->inputcollid);
  return fields;
}

FieldExpr wrapped_field(const FuncExpr* call, Role role) {
  Expr* value = without_lone_coalesce(argument(call, 0));
  const Order order = role == Role::kDesc ? Order::kDescNullsFirst : Order::kAscNullsLast;
  if (role == Role::kSizedField) {
    return {{pg::width_domain_of_encoder(call->funcid), InvalidOid, order}, value};
  }
  if (role == Role::kTypedField) {
    return {FieldSpec::of(getBaseType(type_of(value)), call->inputcollid, order), value};
  }
  const FieldExpr field = bare_field(value, type_of(value), call->inputcollid, order);
  refuse_encoded(field.spec);
  return field;
}

Order wrapped_order(Role role, NullableDatum ordering) {
  using Direction = OrderWords::Direction;
  OrderWords words = orders_for(1, ordering)[0];
  if (role != Role::kAsc && role != Role::kDesc) return words.order();

  const Direction implied = role == Role::kAsc ? Direction::kAsc : Direction::kDesc;
  if (words.direction != Direction::kUnsaid && words.direction != implied) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("ordering \"%s\" contradicts %s", format_ordering({&words, 1}),
                   role == Role::kAsc ? "schottky_asc" : "schottky_desc"),
            errhint("Give only 'nulls first' or 'nulls last'."));
  }
  words.direction = implied;
  return words.order();
}

std::optional<FieldExpr> unwrap(const FieldExpr& field) {
  if (!field.spec.is_encoded_already() || !IsA(field.value, FuncExpr)) return std::nullopt;
  const auto* call = castNode(FuncExpr, field.value);
  const Role role = pg::role_of(call->funcid);
  Expr* ordering = argument(call, 1);
  if (!pg::is_wrapper(role) || (ordering != nullptr && !IsA(ordering, Const))) return std::nullopt;

  FieldExpr inner = wrapped_field(call, role);
  if (ordering != nullptr) {
    const auto* constant = castNode(Const, ordering);
    inner.spec.order = wrapped_order(role, {constant->constvalue, constant->constisnull});
  }
  return inner;
}

std::optional<FieldExpr> bounds_field(const FuncExpr* call) {
  std::optional<FieldExpr> field;
  bool ends_have_collation = false;
  for (Expr* end : {argument(call, 1), argument(call, 2)}) {
    if (type_of(end) == UNKNOWNOID && IsA(end, Const) && castNode(Const, end)->constisnull)
      continue;
    refuse_untyped(type_of(end));
    const FieldSpec spec = FieldSpec::of(type_of(end), call->inputcollid, Order::kAscNullsLast);
    refuse_encoded(spec);
    if (field && field->spec.type != spec.type) {
      ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
              errmsg("the ends of a range of keys have different types, %s and %s",
                     format_type_be(field->spec.type), format_type_be(spec.type)),
              errhint("Cast both to the type of the key's field."));
    }
    field = {spec, end};
    ends_have_collation = ends_have_collation || collation_of(end) == call->inputcollid;
  }

  // The text that says which ends are inclusive also has a say in the call's collation.
  const Expr* brackets = argument(call, 4);
  if (field && OidIsValid(field->spec.collation) && brackets != nullptr && !ends_have_collation &&
      collation_of(brackets) == call->inputcollid && call->inputcollid != DEFAULT_COLLATION_OID) {
    ereport(ERROR, errcode(ERRCODE_COLLATION_MISMATCH),
            errmsg("the bounds argument would decide the collation of the ends"),
            errhint("Add a COLLATE clause to one of the ends."));
  }
  return field;
}

const FuncExpr* call_of(FunctionCallInfo fcinfo) {
  Node* call = fcinfo->flinfo == nullptr ? nullptr : fcinfo->flinfo->fn_expr;
  if (call == nullptr || !IsA(call, FuncExpr)) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("schottky's encoders must be called as functions in an SQL expression"),
            errhint("Wrap the call in an SQL function."));
  }
  return castNode(FuncExpr, call);
}

Expr* make_key_call(std::span<const FieldExpr> fields) {
  const auto is_collatable = [](const FieldExpr& field) {
    return OidIsValid(field.spec.collation);
  };
  const bool several_collatable = std::ranges::count_if(fields, is_collatable) > 1;

  List* arguments = NIL;
  Oid collation = InvalidOid;
  for (const FieldExpr& field : fields) {
    const bool bare = field.spec.order == Order::kAscNullsLast && !pg::width_of(field.spec.type) &&
                      !(several_collatable && is_collatable(field));
    arguments = lappend(arguments, bare ? field.value : make_wrapper_call(field));
    if (bare && is_collatable(field)) collation = field.spec.collation;
  }
  return make_call("schottky_key", {ANYOID}, BYTEAOID, arguments, collation);
}

Expr* without_lone_coalesce(Expr* value) {
  if (!IsA(value, CoalesceExpr)) return value;
  const List* choices = castNode(CoalesceExpr, value)->args;
  return list_length(choices) == 1 ? static_cast<Expr*>(linitial(choices)) : value;
}

void refuse_joined_as_bytea(const Expr* value) {
  if (type_of(value) != BYTEAOID || !joins_fields(value)) return;
  ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
          errmsg("fields joined by bytea's || would be encoded twice"),
          errhint("Pass them as separate arguments, or put schottky's schema on the search path."));
}

void refuse_encoded(const FieldSpec& spec) {
  if (!spec.is_encoded_already()) return;
  ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
          errmsg("a schottky_field is already encoded, and cannot be given an order"),
          errhint("Pass the value itself, with the order that you want."));
}

}  // namespace schottky::fields
