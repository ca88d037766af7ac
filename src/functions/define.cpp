// schottky_define and schottky_drop.
#include "functions/definition_objects.h"

extern "C" {
#include <catalog/dependency.h>
#include <catalog/namespace.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <commands/extension.h>
#include <common/hashfn.h>
#include <nodes/nodeFuncs.h>
#include <storage/lmgr.h>
#include <utils/acl.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>
#include <utils/varlena.h>
}

#include "fields/call.h"
#include "fields/parse.h"
#include "fields/source_query.h"
#include "functions/definition_rights.h"
#include "pg/attempt.h"
#include "pg/catalog.h"

namespace schottky {
namespace {

using fields::Declaration;
using fields::Definition;
using fields::FieldExpr;

enum DefineArgument : uint8_t { kName, kFields, kSource, kOrderBy, kIfNotExists, kReplace };
enum DropArgument : uint8_t { kIfExists = 1, kCascade };

// A bounds function takes all fields but one, two ends and their brackets, and gives two results.
constexpr size_t kMaxFields = FUNC_MAX_ARGS - 4;

// A catalog that is not yet updated passes fewer arguments.
bool flag(FunctionCallInfo fcinfo, int position) {
  return position < PG_NARGS() && !PG_ARGISNULL(position) && PG_GETARG_BOOL(position);
}

text* name_argument(FunctionCallInfo fcinfo) {
  return cstring_to_text(fields::text_argument(fcinfo, kName, "name"));
}

std::span<Declaration> declarations_of(const fields::SourceQuery& source) {
  const auto declarations = pg::make_array<Declaration>(source.fields.size());
  for (size_t i = 0; i < declarations.size(); ++i) {
    const auto& [spec, value, column, is_key] = source.fields[i];
    const char* name = std::string_view(column) == "?column?" ? "field" : column;
    while (std::ranges::count(declarations.first(i), std::string_view(name), &Declaration::name)) {
      name = psprintf("%s_%zu", name, i + 1);
    }
    const Oid type = exprType(pg::node(value));
    // A varchar's length restores nothing, and would refuse the values of a widened column.
    const int32 typmod = type == VARCHAROID ? -1 : exprTypmod(pg::node(value));
    declarations[i] = {name, {type, typmod, spec.collation}, spec.order};
  }
  return declarations;
}

std::span<Declaration> declarations_in_arguments(FunctionCallInfo fcinfo) {
  const char* list = fields::text_argument(fcinfo, kFields);
  const char* source = fields::text_argument(fcinfo, kSource);
  const char* order_by = fields::text_argument(fcinfo, kOrderBy);
  if (list != nullptr && source == nullptr && order_by == nullptr) {
    return fields::parse_declarations(list, true);
  }
  if (list == nullptr && source != nullptr && order_by != nullptr) {
    return declarations_of(fields::analyze_source(source, order_by, nullptr));
  }
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("a definition needs either fields, or both source and order_by"),
          errhint("Write schottky_define('name', source => 'my_table', order_by => 'a DESC, b')."));
}

void check_declarations(std::span<const Declaration> declarations) {
  if (declarations.size() > kMaxFields) {
    ereport(ERROR, errcode(ERRCODE_TOO_MANY_ARGUMENTS),
            errmsg("a definition can have at most %zu fields", kMaxFields),
            errhint("Group some of them in a composite type."));
  }
  for (const auto& [name, type, order] : declarations) {
    if (std::ranges::count(declarations, std::string_view(name), &Declaration::name) > 1) {
      ereport(ERROR, errcode(ERRCODE_INVALID_FUNCTION_DEFINITION),
              errmsg("field \"%s\" is named more than once", name),
              errhint("Give each field a name of its own."));
    }
    if (get_typtype(type.oid) == TYPTYPE_PSEUDO) {
      ereport(ERROR, errcode(ERRCODE_INVALID_FUNCTION_DEFINITION),
              errmsg("field \"%s\" has pseudo-type %s", name, format_type_be(type.oid)),
              errhint("Give it a named type."));
    }
  }
}

Blueprint read_blueprint(FunctionCallInfo fcinfo) {
  char* name = nullptr;
  const Oid schema =
      QualifiedNameGetCreationNamespace(textToQualifiedNameList(name_argument(fcinfo)), &name);
  const std::span<Declaration> declarations = declarations_in_arguments(fcinfo);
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
  return {schema, name, fields, decoded_types};
}

// Waits for any transaction that is making, replacing or dropping it, and holds off later ones.
void lock_definition(Oid schema, const char* name) {
  // The server locks whole objects, with a sub-ID of 0, so this tag is ours alone.
  LockDatabaseObject(ProcedureRelationId, hash_combine(schema, string_hash(name, NAMEDATALEN)), 1,
                     ExclusiveLock);
}

// A caller who will change nothing takes no lock, and so cannot hold up the owner.
const Definition* existing_definition(const Blueprint& wanted, bool will_replace) {
  if (!will_replace) {
    if (const Definition* found = fields::definition_in(wanted.schema, wanted.name)) return found;
  }
  lock_definition(wanted.schema, wanted.name);
  return fields::definition_in(wanted.schema, wanted.name);
}

const Definition* definition_to_drop(text* name, bool missing_ok) {
  const Definition* seen = fields::definition_named(name, missing_ok);
  if (seen == nullptr) return nullptr;
  const auto key = pg::cached_row<FormData_pg_proc>(PROCOID, seen->key_function);
  lock_definition(key.pronamespace, NameStr(key.proname));
  return fields::definition_named(name, missing_ok);
}

bool has_same_fields(const Definition& existing, const Blueprint& wanted) {
  return std::ranges::equal(
      existing.fields, wanted.fields, [](const FieldExpr& left, const FieldExpr& right) {
        return left.spec.type == right.spec.type && left.spec.collation == right.spec.collation &&
               left.spec.order == right.spec.order && std::strcmp(left.name, right.name) == 0;
      });
}

bool decodes_alike(const Definition& existing, const Blueprint& wanted) {
  TupleDesc columns = lookup_rowtype_tupdesc_copy(existing.row_type, -1);
  if (columns->natts != std::ssize(wanted.decoded_types)) return false;
  for (int i = 0; i < columns->natts; ++i) {
    const FormData_pg_attribute& column = *TupleDescAttr(columns, i);
    const codec::Type& type = wanted.decoded_types[i];
    if (column.atttypid != type.oid || column.atttypmod != type.typmod) return false;
  }
  return true;
}

void require_owner(const Definition& definition) {
  if (has_privs_of_role(GetUserId(), fields::owner_of_function(definition.key_function))) return;
  ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
          errmsg("must be owner of definition \"%s\"", definition.name()));
}

// Runs drop(), and words its refusal for a user who wrote no DROP. The detail lists the objects.
template <class Drop>
void unless_in_use(const Definition& definition, const char* action, const char* way_out,
                   Drop drop) {
  const ErrorData* error = pg::attempt(drop);
  if (error == nullptr) return;
  if (error->sqlerrcode != ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST) {
    ReThrowError(const_cast<ErrorData*>(error));
  }
  ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
          errmsg("cannot %s definition \"%s\" because other objects depend on it", action,
                 definition.name()),
          errdetail_internal("%s", error->detail != nullptr ? error->detail : error->message),
          errhint("%s", way_out));
}

void create(const Blueprint& wanted) {
  create_key_functions(wanted);
  create_decoder(wanted);
}

const Definition& completed(const Blueprint& wanted) {
  const Definition* made = fields::definition_in(wanted.schema, wanted.name);
  if (made == nullptr) {
    ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_FUNCTION),
            errmsg("definition \"%s\" would not call schottky's own encoders", wanted.name),
            errhint("Drop the functions that others have given the same names in its schema."));
  }
  complete(*made, ERROR);
  return *made;
}

void replace(const Definition& existing, const Blueprint& wanted) {
  constexpr const char* kWayOut =
      "Drop those objects and make them again afterwards, or give the new definition a name of "
      "its own.";
  require_owner(existing);
  const Rights rights(existing);
  if (!has_same_fields(existing, wanted)) {
    unless_in_use(existing, "replace", kWayOut, [&] { drop_objects(existing, false); });
    create(wanted);
  } else if (!decodes_alike(existing, wanted)) {
    unless_in_use(existing, "replace", kWayOut, [&] { drop_decoders(existing); });
    create_decoder(wanted);
  }
  rights.pass_on_to(completed(wanted));
}

void report_existing(const Definition& existing, const Blueprint& wanted, bool is_expected) {
  const bool same = has_same_fields(existing, wanted);
  const int level_if_expected = same ? NOTICE : WARNING;
  ereport(is_expected ? level_if_expected : ERROR, errcode(ERRCODE_DUPLICATE_FUNCTION),
          errmsg("definition \"%s\" already exists%s%s", wanted.name,
                 same ? "" : " with other fields", is_expected ? ", skipping" : ""),
          same ? 0 : errdetail("Its fields are: %s.", fields::spell_fields(existing.fields)),
          is_expected ? 0 : errhint("Pass if_not_exists => true or replace => true."));
}

}  // namespace

SQL_FUNCTION(schottky_define) {
  if (flag(fcinfo, kIfNotExists) && flag(fcinfo, kReplace)) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("if_not_exists and replace cannot both be true"));
  }
  const Blueprint wanted = read_blueprint(fcinfo);
  const Definition* existing = existing_definition(wanted, flag(fcinfo, kReplace));
  if (existing == nullptr) {
    create(wanted);
    completed(wanted);
  } else if (flag(fcinfo, kReplace)) {
    replace(*existing, wanted);
  } else {
    report_existing(*existing, wanted, flag(fcinfo, kIfNotExists));
  }
  PG_RETURN_VOID();
}

SQL_FUNCTION(schottky_drop) {
  text* name = name_argument(fcinfo);
  const Definition* definition = definition_to_drop(name, flag(fcinfo, kIfExists));
  if (definition == nullptr) {
    ereport(NOTICE, errmsg("definition \"%s\" does not exist, skipping", text_to_cstring(name)));
    PG_RETURN_VOID();
  }
  require_owner(*definition);
  unless_in_use(*definition, "drop", "Drop those objects first, or pass cascade => true.",
                [&] { drop_objects(*definition, flag(fcinfo, kCascade)); });
  PG_RETURN_VOID();
}

// For the update script. What it makes belongs where the definition does, and not to schottky.
SQL_FUNCTION(schottky_complete_definitions) {
  const Oid own_extension = CurrentExtensionObject;
  const bool was_creating = creating_extension;
  for (const Definition* definition : pg::each<Definition>(fields::all_definitions())) {
    const Oid key = definition->key_function;
    CurrentExtensionObject = getExtensionOfObject(ProcedureRelationId, key);
    creating_extension = OidIsValid(CurrentExtensionObject);
    const ErrorData* error = pg::attempt([&] {
      // Anyone can write a decode function that names another's key function.
      const Definition* real = fields::definition_in(get_func_namespace(key), get_func_name(key));
      if (real != nullptr && real->decode_function == definition->decode_function) {
        const Rights rights(*definition);
        complete(*definition, WARNING);
        rights.pass_on_to(*definition);
      }
    });
    if (error == nullptr) continue;
    ereport(WARNING,
            errmsg("definition \"%s\" did not get its new functions: %s", get_func_name(key),
                   error->message),
            errhint("Remove the cause, and call schottky_define with replace => true."));
  }
  CurrentExtensionObject = own_extension;
  creating_extension = was_creating;
  PG_RETURN_VOID();
}

}  // namespace schottky
