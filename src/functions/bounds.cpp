// schottky_bounds: the keys that have a prefix and whose next field lies between two values.
// schottky_prefix_bounds: those whose next field begins with some text or bytes.
#include "fields/call.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/pg_type.h>
#include <funcapi.h>
#include <nodes/nodeFuncs.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
}

#include "fields/ordering.h"
#include "functions/prefix.h"

namespace schottky {
namespace {

enum Argument : uint8_t { kPrefix, kLow, kHigh, kOrdering, kBrackets };

struct End {
  NullableDatum value;
  bool inclusive;
};

fields::FieldExpr field_of_beginning(FunctionCallInfo fcinfo) {
  const Oid type = exprType(static_cast<Node*>(lsecond(fields::call_of(fcinfo)->args)));
  const auto spec = fields::FieldSpec::of(type, PG_GET_COLLATION(), Order::kAscNullsLast);
  if (!is_plain_string(spec.type)) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("the beginning of a field must be text or bytea, not %s", format_type_be(type)),
            errhint("Cast it to the field's type, as in 'ban'::text COLLATE \"C\"."));
  }
  if (spec.type != BYTEAOID && !locale::Collation::get(spec.collation).bytewise()) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("strings with one beginning are not one range under collation \"%s\"",
                   get_collation_name(spec.collation)),
            errdetail("It weighs case, accents and punctuation after the letters, so \"Bank\" can "
                      "sort between \"band\" and \"banner\"."),
            errhint("Search a key whose field has COLLATE \"C\"."));
  }
  return {spec, nullptr};
}

class Bounds {
 public:
  Bounds(FunctionCallInfo fcinfo, const std::optional<fields::FieldExpr>& field) {
    get_call_result_type(fcinfo, nullptr, &result_);
    BlessTupleDesc(result_);
    if (field) {
      codec::Resolver resolver(codec::Purpose::kEncode);
      fields_[1] = fields::resolve(resolver, *field);
    }
  }

  Datum between(Datum prefix, End first, End last, Order order) {
    if (is_descending(order)) std::swap(first, last);
    fields_[1].order = order;
    // The tag is 00 or 01, so whatever has one has an end.
    bytea* start = lead(prefix, first.value, order);
    if (!first.inclusive && !first.value.isnull) start = prefix_end(pg::bytes_of(start));
    bytea* stop = lead(prefix, last.value, order);
    if (last.inclusive || last.value.isnull) stop = prefix_end(pg::bytes_of(stop));
    // Some stores refuse a range that is inverted, and none an empty one.
    if (to_text(pg::bytes_of(stop)) < to_text(pg::bytes_of(start))) stop = start;
    return span(start, stop);
  }

  Datum beginning_with(Datum prefix, NullableDatum beginning, Order order) {
    constexpr size_t kTerminatorSize = 2;
    fields_[1].order = order;
    bytea* start = lead(prefix, beginning, order);
    SET_VARSIZE(start, VARSIZE(start) - kTerminatorSize);
    return span(start, prefix_end(pg::bytes_of(start)));
  }

 private:
  Datum span(bytea* start, bytea* stop) const {
    Datum values[] = {PointerGetDatum(start), PointerGetDatum(stop)};
    bool nulls[] = {false, false};
    return HeapTupleGetDatum(heap_form_tuple(result_, values, nulls));
  }

  // What the keys with this value begin with; for no value, the keys with any but NULL.
  bytea* lead(Datum prefix, NullableDatum value, Order order) {
    if (!value.isnull) {
      const NullableDatum values[] = {{prefix, false}, value};
      return codec_.encode(values);
    }
    const uint8_t tag = present_tag(order);
    return DatumGetByteaP(
        DirectFunctionCall2(byteacat, prefix, PointerGetDatum(pg::make_varlena({&tag, 1}))));
  }

  TupleDesc result_ = nullptr;
  std::array<codec::Field, 2> fields_ = {};  // the prefix, which is copied, and an end
  codec::KeyCodec codec_{fields_};
};

std::string_view brackets_in(NullableDatum argument) {
  char* given = argument.isnull ? pstrdup("") : TextDatumGetCString(argument.value);
  const std::string_view brackets(given, std::remove(given, given + std::strlen(given), ' '));
  if (brackets != "[)" && brackets != "[]" && brackets != "()" && brackets != "(]") {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid bounds argument"),
            errhint("Valid values are \"[)\", \"[]\", \"()\" and \"(]\"."));
  }
  return brackets;
}

}  // namespace

SQL_FUNCTION(schottky_bounds) {
  Bounds& bounds = pg::call_site_state(fcinfo, [&] {
    return pg::make<Bounds>(fcinfo, fields::bounds_field(fields::call_of(fcinfo)));
  });
  const NullableDatum* arguments = fcinfo->args;
  const Order order = fields::orders_for(1, arguments[kOrdering])[0].order();
  const std::string_view brackets = brackets_in(arguments[kBrackets]);
  if (arguments[kPrefix].isnull) PG_RETURN_NULL();
  return bounds.between(arguments[kPrefix].value, {arguments[kLow], brackets[0] == '['},
                        {arguments[kHigh], brackets[1] == ']'}, order);
}

SQL_FUNCTION(schottky_prefix_bounds) {
  Bounds& bounds = pg::call_site_state(
      fcinfo, [&] { return pg::make<Bounds>(fcinfo, field_of_beginning(fcinfo)); });
  return bounds.beginning_with(PG_GETARG_DATUM(0), fcinfo->args[1],
                               fields::orders_for(1, fcinfo->args[2])[0].order());
}

}  // namespace schottky
