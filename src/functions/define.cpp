// schottky_define and schottky_drop.
#include "fields/definition.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_type.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/regproc.h>
#include <utils/ruleutils.h>
#include <utils/varlena.h>
}

#include "fields/call.h"
#include "fields/ordering.h"
#include "fields/parse.h"
#include "pg/extension.h"
#include "pg/run.h"
#include "pg/settings.h"

namespace schottky {
namespace {

using fields::FieldExpr;

// A bounds function takes all fields but one, two ends and their brackets, and gives two results.
constexpr size_t kMaxFields = FUNC_MAX_ARGS - 4;

// Joins spell(0), spell(1) and so on with commas.
template <class Spell>
char* comma_list(size_t count, Spell spell) {
  StringInfo list = makeStringInfo();
  for (size_t i = 0; i < count; ++i) appendStringInfo(list, "%s%s", i > 0 ? ", " : "", spell(i));
  return list->data;
}

// Writes the DDL of one definition. Every name in it is quoted, and resolved beforehand.
class Script {
 public:
  Script(Oid schema, const char* name, std::span<const FieldExpr> fields)
      : schema_(get_namespace_name_or_temp(schema)),
        own_schema_(quote_identifier(get_namespace_name(pg::extension().schema))),
        name_(name),
        fields_(fields) {}

  char* create(std::span<const codec::Type> decoded_types) {
    const size_t count = fields_.size();
    for (size_t prefix = 1; prefix <= count; ++prefix) {
      add_function(object(""), parameters(prefix), "bytea", "IMMUTABLE", key_call(prefix));
    }
    for (size_t field = 0; field < count; ++field) add_bounds(field);

    appendStringInfo(script_, "CREATE TYPE %s AS (%s);\n", object("_fields"),
                     comma_list(count, [&](size_t i) {
                       return psprintf("%s %s", quote_identifier(fields_[i].name),
                                       fields::spell_type(decoded_types[i]));
                     }));
    add_function(object("_decode"), "key bytea", object("_fields"), "STABLE",
                 psprintf("%s.schottky_decode_defined(NULL::%s, $1, '%s', %s)", own_schema_,
                          object("_fields"), comma_list(count, [&](size_t i) { return order(i); }),
                          quote_literal_cstr(psprintf("%s(%s)", object(""), types(count)))));
    return script_->data;
  }

  // The functions that nothing links to the definition but their names.
  char* drop_helpers() {
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (i > 0)
        appendStringInfo(script_, "DROP FUNCTION IF EXISTS %s(%s);\n", object(""), types(i));
      appendStringInfo(script_, "DROP FUNCTION IF EXISTS %s(%s, %s, text);\n", bounds_name(i),
                       types(i + 1), type(i));
    }
    return script_->data;
  }

 private:
  const char* object(const char* suffix) const {
    const char* name = psprintf("%s%s", name_, suffix);
    if (std::strlen(name) >= NAMEDATALEN) {
      ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
              errmsg("name \"%s\" would be longer than %d bytes", name, NAMEDATALEN - 1),
              errhint("Shorten the name of the definition or of the field."));
    }
    return quote_qualified_identifier(schema_, name);
  }

  const char* bounds_name(size_t i) const {
    return object(psprintf("_bounds_%s", fields_[i].name));
  }

  // Never a domain, whose typmod would round an argument and whose checks would refuse a bound.
  char* type(size_t i) const {
    return fields::spell_type({fields_[i].spec.value_type(), -1, InvalidOid});
  }
  char* types(size_t count) const {
    return comma_list(count, [&](size_t i) { return type(i); });
  }

  char* order(size_t i) const {
    const auto words = OrderWords::of(fields_[i].spec.order);
    return fields::format_ordering({&words, 1});
  }

  char* parameters(size_t count) const {
    return comma_list(count, [&](size_t i) {
      return psprintf("%s %s", quote_identifier(fields_[i].name), type(i));
    });
  }

  // The parameter at `position`, under the collation of field i.
  char* value(size_t i, size_t position) const {
    const Oid collation = fields_[i].spec.collation;
    if (!OidIsValid(collation)) return psprintf("$%zu", position);
    return psprintf("$%zu COLLATE %s", position, generate_collation_name(collation));
  }

  const char* key_call(size_t count) const {
    if (count == 0) return "''::bytea";
    return psprintf("%s.schottky_key(%s)", own_schema_, comma_list(count, [&](size_t i) {
                      const auto width = pg::width_of(fields_[i].spec.type);
                      const char* encoder = width ? pg::kWidthNames[*width]
                                            : is_descending(fields_[i].spec.order) ? "schottky_desc"
                                                                                   : "schottky_asc";
                      return psprintf("%s.%s(%s, '%s'::%s.schottky_ordering)", own_schema_, encoder,
                                      value(i, i + 1), order(i), own_schema_);
                    }));
  }

  void add_bounds(size_t i) {
    // An earlier field may have taken the name. A dump of an unnamed parameter does not restore.
    const auto unless_taken = [&](const char* name) {
      while (std::ranges::count(fields_.first(i), std::string_view(name), &FieldExpr::name) > 0) {
        name = psprintf("%s_", name);
      }
      return name;
    };
    const auto end = [&](size_t position) {
      const Oid field_type = fields_[i].spec.type;
      if (!pg::width_of(field_type)) return value(i, position);
      return psprintf("$%zu::%s", position, format_type_be(field_type));
    };
    add_function(bounds_name(i),
                 psprintf("%s%s%s %s, %s %s, %s text DEFAULT '[)'", parameters(i),
                          i > 0 ? ", " : "", unless_taken("low"), type(i), unless_taken("high"),
                          type(i), unless_taken("bounds")),
                 psprintf("%s.schottky_span", own_schema_), "IMMUTABLE",
                 psprintf("%s.schottky_bounds_defined(%s, %s, %s, '%s', $%zu)", own_schema_,
                          key_call(i), end(i + 1), end(i + 2), order(i), i + 3));
  }

  void add_function(const char* name, const char* parameters, const char* result,
                    const char* volatility, const char* body) {
    appendStringInfo(script_, "CREATE FUNCTION %s(%s) RETURNS %s %s PARALLEL SAFE RETURN %s;\n",
                     name, parameters, result, volatility, body);
  }

  const char* schema_;
  const char* own_schema_;
  const char* name_;
  std::span<const FieldExpr> fields_;
  StringInfo script_ = makeStringInfo();
};

void check_declarations(std::span<const fields::Declaration> declarations) {
  if (declarations.size() > kMaxFields) {
    ereport(ERROR, errcode(ERRCODE_TOO_MANY_ARGUMENTS),
            errmsg("a definition can have at most %zu fields", kMaxFields),
            errhint("Group some of them in a composite type."));
  }
  for (const auto& [name, type, order] : declarations) {
    if (get_typtype(type.oid) == TYPTYPE_PSEUDO) {
      ereport(ERROR, errcode(ERRCODE_INVALID_FUNCTION_DEFINITION),
              errmsg("field \"%s\" has pseudo-type %s", name, format_type_be(type.oid)),
              errhint("Give it a named type."));
    }
  }
}

}  // namespace

SQL_FUNCTION(schottky_define) {
  char* name = nullptr;
  const Oid schema =
      QualifiedNameGetCreationNamespace(textToQualifiedNameList(PG_GETARG_TEXT_PP(0)), &name);
  const auto declarations =
      fields::parse_declarations(TextDatumGetCString(PG_GETARG_DATUM(1)), true);
  check_declarations(declarations);

  codec::Resolver resolver(codec::Purpose::kCompare);
  const auto fields = pg::make_array<FieldExpr>(declarations.size());
  const auto decoded_types = pg::make_array<codec::Type>(declarations.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto& [field_name, type, order] = declarations[i];
    fields[i] = {fields::FieldSpec::of(type.oid, type.collation, order), nullptr, field_name};
    fields::refuse_encoded(fields[i].spec);
    const bool decodable = fields::resolve(resolver, fields[i]).codec->undecodable == nullptr;
    decoded_types[i] = decodable ? type : codec::Type{BYTEAOID, -1, InvalidOid};
  }

  pg::with_settings({pg::kCatalogSearchPath},
                    [&] { pg::run(Script(schema, name, fields).create(decoded_types)); });
  PG_RETURN_VOID();
}

SQL_FUNCTION(schottky_drop) {
  char* schema = nullptr;
  char* name = nullptr;
  DeconstructQualifiedName(textToQualifiedNameList(PG_GETARG_TEXT_PP(0)), &schema, &name);
  const List* schemas = schema == nullptr ? fetch_search_path(true)
                                          : list_make1_oid(LookupExplicitNamespace(schema, false));
  const List* definitions = fields::all_definitions();

  for (int i = 0; i < list_length(schemas); ++i) {
    for (const fields::Definition* found : pg::each<fields::Definition>(definitions)) {
      const Oid candidate = list_nth_oid(schemas, i);
      if (get_func_namespace(found->key_function) != candidate ||
          std::strcmp(get_func_name(found->key_function), name) != 0) {
        continue;
      }
      pg::with_settings({pg::kCatalogSearchPath}, [&] {
        pg::run(psprintf("%sDROP FUNCTION %s, %s; DROP TYPE %s",
                         Script(candidate, name, found->fields).drop_helpers(),
                         format_procedure(found->decode_function),
                         format_procedure(found->key_function), format_type_be(found->row_type)));
      });
      PG_RETURN_VOID();
    }
  }
  ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
          errmsg("definition \"%s\" does not exist", name),
          errhint("The view schottky_definitions lists them."));
}

}  // namespace schottky
