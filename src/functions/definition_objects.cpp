#include "functions/definition_objects.h"

extern "C" {
#include <access/xact.h>
#include <tcop/tcopprot.h>
#include <tcop/utility.h>
#include <utils/lsyscache.h>
#include <utils/regproc.h>
#include <utils/ruleutils.h>
}

#include "fields/ordering.h"
#include "functions/prefix.h"
#include "pg/catalog.h"
#include "pg/settings.h"

namespace schottky {
namespace {

using fields::Definition;
using fields::FieldExpr;
using pg::Role;

// Joins spell(0), spell(1) and so on with commas.
template <class Spell>
char* comma_list(size_t count, Spell spell) {
  StringInfo list = makeStringInfo();
  for (size_t i = 0; i < count; ++i) appendStringInfo(list, "%s%s", i > 0 ? ", " : "", spell(i));
  return list->data;
}

// Not through SPI, whose errors would quote a statement that the user never wrote.
void run_ddl(const char* text) {
  auto* statement = makeNode(PlannedStmt);
  statement->commandType = CMD_UTILITY;
  statement->utilityStmt = linitial_node(RawStmt, pg_parse_query(text))->stmt;
  ProcessUtility(statement, text, false, PROCESS_UTILITY_QUERY, nullptr, nullptr, None_Receiver,
                 nullptr);
  CommandCounterIncrement();
}

// Another role's function in our schema could fit a call better than ours.
void require_role(Oid function, Role role) {
  if (fields::role_of_body(function) == role) return;
  ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_FUNCTION),
          errmsg("%s would call a function that is not schottky's", format_procedure(function)),
          errhint("Drop the function that has taken the name of schottky's own."));
}

// Runs the DDL of one definition. Every name in it is quoted, and resolved beforehand.
class Builder {
 public:
  Builder(Oid schema, const char* name, std::span<const FieldExpr> fields)
      : schema_(schema), name_(name), fields_(fields) {}
  explicit Builder(const Definition& definition)
      : Builder(get_func_namespace(definition.key_function), get_func_name(definition.key_function),
                definition.fields) {}

  void create_key_functions() const {
    for (size_t prefix = 1; prefix <= fields_.size(); ++prefix) {
      add_function("", parameters(prefix), "bytea", "IMMUTABLE", key_call(prefix));
    }
    for (size_t field = 0; field < fields_.size(); ++field) add_bounds(field);
  }

  void create_decoder(std::span<const codec::Type> types) const {
    run_ddl(psprintf(
        "CREATE TYPE %s AS (%s)", object("_fields"), comma_list(fields_.size(), [&](size_t i) {
          return psprintf("%s %s", quote_identifier(fields_[i].name), fields::spell_type(types[i]));
        })));
    add_function("_decode", "key bytea", object("_fields"), "STABLE",
                 decode_call("schottky_decode_defined", object("_fields")));
  }

  void complete(const Definition& definition, int level_if_taken) const {
    const Oid owner = fields::owner_of_function(definition.key_function);
    const auto add = [&](const char* suffix, std::span<const Oid> types, Role role,
                         const char* parameters, const char* result, const char* body) {
      if (!fits(suffix, WARNING)) return;
      const Oid existing = find(suffix, types);
      if (!OidIsValid(existing)) {
        add_function(suffix, parameters, result,
                     role == Role::kPrefixBounds ? "IMMUTABLE" : "STABLE", body);
        const Oid made = find(suffix, types);
        require_role(made, role);
        give_to(owner, {ProcedureRelationId, made, 0});
      } else if (fields::role_of_body(existing) != role ||
                 fields::owner_of_function(existing) != owner) {
        ereport(level_if_taken, errcode(ERRCODE_DUPLICATE_FUNCTION),
                errmsg("definition \"%s\" cannot have function %s, which already exists", name_,
                       format_procedure(existing)),
                errhint("Rename that function, and call schottky_define with replace => true."));
      }
    };

    add("_cursor", {{BYTEAOID}}, Role::kCursor, "key bytea", "text",
        psprintf("%s.schottky_cursor_defined($1, %s)", own_schema_, key_function()));
    add("_from_cursor", {{TEXTOID}}, Role::kFromCursor, "token text", "bytea",
        psprintf("%s.schottky_from_cursor_defined($1, %s)", own_schema_, key_function()));
    const char* row_type = format_type_be(definition.row_type);
    add("_decode_prefix", {{BYTEAOID}}, Role::kDecodePrefix, "prefix bytea", row_type,
        decode_call("schottky_decode_prefix_defined", row_type));
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (!is_plain_string(fields_[i].spec.type)) continue;
      const char* earlier =
          i == 0 ? "''::bytea" : psprintf("%s(%s)", object(""), comma_list(i, [](size_t field) {
                                            return psprintf("$%zu", field + 1);
                                          }));
      add(prefix_suffix(i), types_of(i, {beginning_type(i)}), Role::kPrefixBounds,
          psprintf("%s%s%s %s", parameters(i), i > 0 ? ", " : "", unless_taken("beginning", i),
                   format_type_be(beginning_type(i))),
          span_type(),
          psprintf("%s.schottky_prefix_defined(%s, %s, %s)", own_schema_, earlier, value(i, i + 1),
                   ordering(order(i))));
    }
  }

  // The functions that nothing links to the definition but their names, as a list of OIDs.
  List* named_functions() const {
    List* found = NIL;
    for (size_t i = 0; i < fields_.size(); ++i) {
      const Oid type = fields_[i].spec.value_type();
      const Oid prefix = find(prefix_suffix(i), types_of(i, {beginning_type(i)}));
      for (const Oid function :
           {find("", types_of(i, {type})),
            find(bounds_suffix(i), types_of(i, {type, type, TEXTOID})),
            fields::role_of_body(prefix) == Role::kPrefixBounds ? prefix : InvalidOid}) {
        if (OidIsValid(function)) found = lappend_oid(found, function);
      }
    }
    return found;
  }

 private:
  bool fits(const char* suffix, int level) const {
    if (std::strlen(name_) + std::strlen(suffix) < NAMEDATALEN) return true;
    ereport(level, errcode(ERRCODE_NAME_TOO_LONG),
            errmsg("name \"%s%s\" would be longer than %d bytes", name_, suffix, NAMEDATALEN - 1),
            level < ERROR ? errdetail("The definition goes without that function.") : 0,
            errhint("Shorten the name of the definition or of the field."));
    return false;
  }

  const char* object(const char* suffix) const {
    fits(suffix, ERROR);
    return quote_qualified_identifier(get_namespace_name_or_temp(schema_),
                                      psprintf("%s%s", name_, suffix));
  }

  Oid find(const char* suffix, std::span<const Oid> types) const {
    return pg::find_function(psprintf("%s%s", name_, suffix), schema_, types);
  }

  const char* bounds_suffix(size_t i) const { return psprintf("_bounds_%s", fields_[i].name); }
  const char* prefix_suffix(size_t i) const { return psprintf("_prefix_%s", fields_[i].name); }
  const char* span_type() const { return psprintf("%s.schottky_span", own_schema_); }
  Oid beginning_type(size_t i) const {
    return fields_[i].spec.type == BYTEAOID ? BYTEAOID : TEXTOID;
  }

  // Those of the first `count` fields, and then `more`.
  std::span<const Oid> types_of(size_t count, std::initializer_list<Oid> more) const {
    pg::Vector<Oid> types;
    for (const FieldExpr& field : fields_.first(count)) types.push(field.spec.value_type());
    for (const Oid type : more) types.push(type);
    return types.items();
  }

  // Never a domain, whose typmod would round an argument and whose checks would refuse a bound.
  char* type(size_t i) const {
    return fields::spell_type({fields_[i].spec.value_type(), -1, InvalidOid});
  }

  char* order(size_t i) const {
    const auto words = OrderWords::of(fields_[i].spec.order);
    return fields::format_ordering({&words, 1});
  }

  char* ordering(const char* orders) const {
    return psprintf("'%s'::%s.schottky_ordering", orders, own_schema_);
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
                      return psprintf("%s.%s(%s, %s)", own_schema_, encoder, value(i, i + 1),
                                      ordering(order(i)));
                    }));
  }

  char* key_function() const {
    const char* types = comma_list(fields_.size(), [&](size_t i) { return type(i); });
    return psprintf("%s::regprocedure", quote_literal_cstr(psprintf("%s(%s)", object(""), types)));
  }

  char* decode_call(const char* function, const char* row_type) const {
    return psprintf("%s.%s(NULL::%s, $1, %s, %s)", own_schema_, function, row_type,
                    ordering(comma_list(fields_.size(), [&](size_t i) { return order(i); })),
                    key_function());
  }

  // A field before field i may have taken the name. A dump of an unnamed parameter does not
  // restore.
  const char* unless_taken(const char* name, size_t i) const {
    while (std::ranges::count(fields_.first(i), std::string_view(name), &FieldExpr::name) > 0) {
      name = psprintf("%s_", name);
    }
    return name;
  }

  void add_bounds(size_t i) const {
    const auto end = [&](size_t position) {
      const Oid field_type = fields_[i].spec.type;
      if (!pg::width_of(field_type)) return value(i, position);
      return psprintf("$%zu::%s", position, format_type_be(field_type));
    };
    add_function(bounds_suffix(i),
                 psprintf("%s%s%s %s, %s %s, %s text DEFAULT '[)'", parameters(i),
                          i > 0 ? ", " : "", unless_taken("low", i), type(i),
                          unless_taken("high", i), type(i), unless_taken("bounds", i)),
                 span_type(), "IMMUTABLE",
                 psprintf("%s.schottky_bounds_defined(%s, %s, %s, '%s', $%zu)", own_schema_,
                          key_call(i), end(i + 1), end(i + 2), order(i), i + 3));
  }

  void add_function(const char* suffix, const char* parameters, const char* result,
                    const char* volatility, const char* body) const {
    run_ddl(psprintf("CREATE FUNCTION %s(%s) RETURNS %s %s PARALLEL SAFE RETURN %s", object(suffix),
                     parameters, result, volatility, body));
  }

  Oid schema_;
  const char* name_;
  std::span<const FieldExpr> fields_;
  const char* own_schema_ = quote_identifier(get_namespace_name(pg::extension().schema));
};

// Those of its owner's functions that have one of the roles, and name its key function.
List* linked_functions(const Definition& definition, std::initializer_list<Role> roles) {
  const Oid key = definition.key_function;
  List* found = list_make1_oid(definition.decode_function);
  for (const Oid function : pg::oids(fields::functions_depending_on(key))) {
    if (std::ranges::count(roles, fields::role_of_body(function)) > 0 &&
        fields::key_function_named_by(function) == key &&
        fields::owner_of_function(function) == fields::owner_of_function(key)) {
      found = lappend_oid(found, function);
    }
  }
  return found;
}

// The owner of a decode function can make it return any type, also another role's.
bool has_own_row_type(const Definition& definition) {
  return pg::cached_row<FormData_pg_type>(TYPEOID, definition.row_type).typowner ==
         fields::owner_of_function(definition.decode_function);
}

void drop(const Definition& definition, const List* functions, bool cascade) {
  const bool with_type = has_own_row_type(definition);
  const char* behaviour = cascade ? "CASCADE" : "RESTRICT";
  const std::span<Oid> oids = pg::oids(functions);
  pg::with_settings({pg::kCatalogSearchPath}, [&] {
    run_ddl(psprintf("DROP FUNCTION %s %s",
                     comma_list(oids.size(), [&](size_t i) { return format_procedure(oids[i]); }),
                     behaviour));
    if (!with_type) return;
    run_ddl(psprintf("DROP TYPE %s %s", format_type_be(definition.row_type), behaviour));
  });
}

}  // namespace

void give_to(Oid owner, const ObjectAddress& made) {
  if (owner == GetUserId()) return;
  run_ddl(psprintf("ALTER %s %s OWNER TO %s", getObjectTypeDescription(&made, false),
                   getObjectIdentity(&made, false),
                   quote_identifier(GetUserNameFromId(owner, false))));
}

void create_key_functions(const Blueprint& blueprint) {
  const Builder builder(blueprint.schema, blueprint.name, blueprint.fields);
  pg::with_settings({pg::kCatalogSearchPath}, [&] { builder.create_key_functions(); });
}

void create_decoder(const Blueprint& blueprint) {
  const Builder builder(blueprint.schema, blueprint.name, blueprint.fields);
  pg::with_settings({pg::kCatalogSearchPath},
                    [&] { builder.create_decoder(blueprint.decoded_types); });
}

void complete(const Definition& definition, int level_if_taken) {
  // Until the extension is updated, its catalog lacks what they call.
  const Oid needed = pg::find_function("schottky_cursor_defined", pg::extension().schema,
                                       {{BYTEAOID, REGPROCEDUREOID}});
  if (pg::role_of(needed) != Role::kCursor) return;
  pg::with_settings({pg::kCatalogSearchPath},
                    [&] { Builder(definition).complete(definition, level_if_taken); });
}

List* functions_of(const Definition& definition) {
  return list_concat(
      Builder(definition).named_functions(),
      linked_functions(definition, {Role::kDecodePrefix, Role::kCursor, Role::kFromCursor}));
}

void drop_decoders(const Definition& definition) {
  drop(definition, linked_functions(definition, {Role::kDecodePrefix}), false);
}

void drop_objects(const Definition& definition, bool cascade) {
  drop(definition, functions_of(definition), cascade);
}

}  // namespace schottky
