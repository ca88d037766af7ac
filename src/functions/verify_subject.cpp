#include "functions/verify_subject.h"

extern "C" {
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <parser/parse_coerce.h>
#include <parser/parse_collate.h>
#include <utils/builtins.h>
}

#include "fields/definition.h"
#include "fields/descriptor.h"
#include "fields/ordering.h"

namespace schottky {
namespace {

using fields::FieldExpr;
using fields::FieldSpec;
using Fields = std::span<FieldExpr>;

enum Argument : uint8_t { kSource, kOrderBy, kKey, kDefinition };

// The columns that are named as the fields are, in their own types and collations.
const char* order_by_of(Fields defined) {
  StringInfo list = makeStringInfo();
  for (const FieldExpr& field : defined) {
    appendStringInfo(list, "%s%s", list->len > 0 ? ", " : "",
                     fields::with_order(quote_identifier(field.name), field.spec.order));
  }
  return list->data;
}

// An error may be about a column that the user never wrote, so it says where the names come from.
fields::SourceQuery analyze_by_names(const char* from, const char* order_by, const char* key) {
  const auto explain = [](void* list) {
    errcontext("order_by was not given, so it is the definition's fields: %s",
               static_cast<const char*>(list));
  };
  ErrorContextCallback callback = {error_context_stack, explain, const_cast<char*>(order_by)};
  error_context_stack = &callback;
  const fields::SourceQuery source = fields::analyze_source(from, order_by, key);
  error_context_stack = callback.previous;
  return source;
}

fields::VisibleKey visible_key(Expr* value, const fields::SourceQuery& source) {
  return fields::visible_key(value, fields::enter(source.query, NIL));
}

void refuse_key_as_order(const fields::SourceQuery& source, const char* order_by) {
  if (source.fields.size() != 1 || visible_key(source.fields[0].value, source).fields.empty()) {
    return;
  }
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("order_by \"%s\" is a key already, and would be compared with itself", order_by),
          errhint("Write schottky_verify(source, definition => 'name'), or put the columns in "
                  "order_by and pass this as key."));
}

void require_bytea(const Expr* key) {
  if (IsBinaryCoercible(exprType(pg::node(key)), BYTEAOID)) return;
  ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
          errmsg("key must be of type bytea, not %s", format_type_be(exprType(pg::node(key)))),
          errhint("For keys kept as hex, write decode(column, 'hex')."));
}

// A function that takes an int column as a bigint makes the right key, though not the column's own.
Fields as_given_key_takes_them(Fields native, Fields given) {
  const auto taken = pg::make_array<FieldExpr>(native.size());
  std::ranges::copy(native, taken.begin());
  for (size_t i = 0; i < native.size() && given.size() == native.size(); ++i) {
    const FieldSpec& own = native[i].spec;
    if (given[i].spec.type != own.type && !OidIsValid(given[i].spec.collation) &&
        equal(strip_implicit_coercions(pg::node(given[i].value)), native[i].value)) {
      taken[i].spec = {given[i].spec.type, InvalidOid, own.order};
    }
  }
  return taken;
}

// Adds a column to the query if the source's own has another type.
size_t column_for(const FieldExpr& field, size_t index, const fields::SourceQuery& source) {
  const FieldExpr& native = source.fields[index];
  const Oid type = field.spec.value_type();
  if (type == native.spec.value_type()) return index;

  ParseState* parser = make_parsestate(nullptr);
  auto* value = static_cast<Node*>(copyObjectImpl(native.value));
  value = coerce_to_target_type(parser, value, exprType(value), type, -1, COERCION_IMPLICIT,
                                COERCE_IMPLICIT_CAST, -1);
  if (value == nullptr) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("field \"%s\" is %s in the definition, but %s in the source", field.name,
                   format_type_be(type), format_type_be(native.spec.type)),
            errhint("Define the key anew from the table, or cast the column in order_by."));
  }
  assign_expr_collations(parser, value);
  List*& targets = source.query->targetList;
  const int column = list_length(targets);
  targets = lappend(targets, makeTargetEntry(reinterpret_cast<Expr*>(value),
                                             static_cast<AttrNumber>(column + 1), nullptr, false));
  return column;
}

bool differ_in_bytes(const FieldExpr& left, const FieldExpr& right) {
  const auto fingerprint = [](const FieldExpr& field) {
    codec::Resolver resolver(codec::Purpose::kSurvey);
    return fields::fingerprint(fields::resolve(resolver, {&field, 1}));
  };
  return std::strcmp(fingerprint(left), fingerprint(right)) != 0;
}

// A wider type keeps the order.
bool differ_in_order(const FieldExpr& left, const FieldExpr& right) {
  const bool both_collatable = OidIsValid(left.spec.collation) && OidIsValid(right.spec.collation);
  return left.spec.order != right.spec.order || (both_collatable && differ_in_bytes(left, right));
}

struct Side {
  const char* name;
  Fields fields;
};

const char* first_difference(Side left, Side right,
                             bool (*differ)(const FieldExpr&, const FieldExpr&)) {
  const auto spell = [](const FieldSpec& spec) {
    return fields::spell_field({spec.type, -1, spec.collation}, spec.order);
  };
  for (size_t i = 0; i < std::min(left.fields.size(), right.fields.size()); ++i) {
    if (!differ(left.fields[i], right.fields[i])) continue;
    return psprintf("Field %zu is %s in the %s, but %s in the %s.", i + 1,
                    spell(left.fields[i].spec), left.name, spell(right.fields[i].spec), right.name);
  }
  return nullptr;
}

}  // namespace

VerifySubject read_verify_arguments(FunctionCallInfo fcinfo) {
  const char* from = fields::text_argument(fcinfo, kSource, "source");
  const bool is_defined = fields::text_argument(fcinfo, kDefinition) != nullptr;
  const Fields defined =
      is_defined ? fields::definition_named(PG_GETARG_TEXT_PP(kDefinition), false)->fields
                 : Fields();
  const char* order_by =
      fields::text_argument(fcinfo, kOrderBy, is_defined ? nullptr : "order_by or definition");
  const auto analyze = order_by == nullptr ? analyze_by_names : fields::analyze_source;
  if (order_by == nullptr) order_by = order_by_of(defined);

  const fields::SourceQuery source = analyze(from, order_by, fields::text_argument(fcinfo, kKey));
  Side given = {"key", {}};
  if (source.extra != nullptr) {
    require_bytea(source.extra);
    given.fields = visible_key(source.extra, source).fields;
  } else if (!is_defined) {
    refuse_key_as_order(source, order_by);
  }
  if (is_defined && defined.size() != source.fields.size()) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("order_by \"%s\" must have one item for each field of the definition", order_by),
            errdetail("Its fields are: %s.", fields::spell_fields(defined)));
  }

  const Side native = {"source", source.fields};
  const Side wanted = is_defined
                          ? Side{"definition", defined}
                          : Side{"source", as_given_key_takes_them(source.fields, given.fields)};
  const auto columns = pg::make_array<size_t>(wanted.fields.size());
  for (size_t i = 0; i < columns.size(); ++i) columns[i] = column_for(wanted.fields[i], i, source);

  const char* other_bytes = first_difference(given, wanted, differ_in_bytes);
  const char* latent = first_difference(wanted, native, differ_in_order);
  const char* other_order = latent != nullptr ? latent : other_bytes;
  if (other_order == nullptr && is_defined && source.extra == nullptr) {
    other_order = first_difference(wanted, native, differ_in_bytes);
  }
  return {source, wanted.fields, columns, other_bytes, other_order, latent};
}

}  // namespace schottky
