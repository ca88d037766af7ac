// schottky_key, schottky_asc, schottky_desc and the typed encoders.
#include "fields/call.h"

extern "C" {
#include <nodes/nodeFuncs.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
}

namespace schottky {
namespace {

using codec::KeyCodec;
using codec::Purpose;
using codec::Resolver;
using pg::Role;

struct KeyCall {
  KeyCodec codec;
  int first_value;
  bool variadic;
};

// The planner has seen to this, unless something ran the expression without it.
void require_declared_type(const fields::FieldExpr& field) {
  const Oid type = exprType(pg::node(field.value));
  if (type == field.spec.type || getBaseType(type) == field.spec.value_type()) return;
  ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
          errmsg("a value of type %s does not fit a field of type %s", format_type_be(type),
                 format_type_be(field.spec.type)),
          errhint("Cast the value."));
}

KeyCall* plan_key_call(const FuncExpr* call) {
  const std::span<fields::FieldExpr> fields = fields::key_fields(call);
  const bool has_layout = fields::has_layout(call);
  if (has_layout) std::ranges::for_each(fields, require_declared_type);
  Resolver resolver(Purpose::kEncode);
  return pg::make<KeyCall>(KeyCodec(fields::resolve(resolver, fields)), has_layout ? 1 : 0,
                           call->funcvariadic);
}

bytea* encode_elements(const codec::Field& element, NullableDatum argument) {
  if (argument.isnull) {
    ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
            errmsg("the VARIADIC array of schottky_key must not be NULL"),
            errhint("Pass an empty array for a key with no fields."));
  }
  ArrayType* array = DatumGetArrayTypeP(argument.value);
  const auto values =
      pg::make_array<NullableDatum>(ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)));
  ArrayIterator elements = array_create_iterator(array, 0, nullptr);
  for (NullableDatum& next : values) array_iterate(elements, &next.value, &next.isnull);
  const auto fields = pg::make_array<codec::Field>(values.size());
  std::ranges::fill(fields, element);
  return KeyCodec(fields).encode(values.data());
}

// Out of line, so that schottky_key itself needs no stack frame.
[[gnu::noinline]] bytea* encode_first_or_variadic(FunctionCallInfo fcinfo) {
  KeyCall& call =
      pg::call_site_state(fcinfo, [&] { return plan_key_call(fields::call_of(fcinfo)); });
  if (call.variadic) return encode_elements(call.codec.fields()[0], fcinfo->args[0]);
  return call.codec.encode(fcinfo->args + call.first_value);
}

Datum encode_wrapped(FunctionCallInfo fcinfo, Role role) {
  KeyCodec& codec = pg::call_site_state(fcinfo, [&] {
    const fields::FieldExpr field = fields::wrapped_field(fields::call_of(fcinfo), role);
    Resolver resolver(Purpose::kEncode);
    return pg::make<KeyCodec>(fields::resolve(resolver, {&field, 1}));
  });
  if (PG_NARGS() > 1) codec.fields()[0].order = fields::wrapped_order(role, fcinfo->args[1]);
  return PointerGetDatum(codec.encode(fcinfo->args));
}

}  // namespace

SQL_FUNCTION(schottky_key) {
  auto* call = static_cast<KeyCall*>(fcinfo->flinfo->fn_extra);
  if (call == nullptr || call->variadic) [[unlikely]] {
    return PointerGetDatum(encode_first_or_variadic(fcinfo));
  }
  return PointerGetDatum(call->codec.encode(fcinfo->args + call->first_value));
}

SQL_FUNCTION(schottky_asc) { return encode_wrapped(fcinfo, Role::kAsc); }
SQL_FUNCTION(schottky_desc) { return encode_wrapped(fcinfo, Role::kDesc); }
SQL_FUNCTION(schottky_typed_field) { return encode_wrapped(fcinfo, Role::kTypedField); }
SQL_FUNCTION(schottky_sized_field) { return encode_wrapped(fcinfo, Role::kSizedField); }

}  // namespace schottky
