#include "pg/extension.h"

extern "C" {
#include <access/genam.h>
#include <access/htup_details.h>
#include <access/table.h>
#include <catalog/pg_extension.h>
#include <catalog/pg_language.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

#include "pg/catalog.h"

namespace schottky::pg {
namespace {

Extension cached;
uint32 field_type_hash = 0;
uint64_t changes = 1;

// Moving and dropping the extension change our own type. Creating it changes any.
void on_type_change(Datum, int, uint32 hash) {
  if (hash == 0 || hash == field_type_hash || !OidIsValid(cached.ledger)) ++changes;
}

// An update of the extension may replace the ledger.
void on_relation_change(Datum, Oid relation) {
  if (relation == cached.ledger || !OidIsValid(relation)) ++changes;
}

Oid find_schema() {
  Oid schema = InvalidOid;
  ScanKeyData key;
  ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
              CStringGetDatum("schottky"));
  scan_catalog(ExtensionRelationId, ExtensionNameIndexId, {&key, 1}, [&](Relation, HeapTuple row) {
    schema = form<FormData_pg_extension>(row).extnamespace;
  });
  return schema;
}

Oid find_type(const char* name, Oid schema) {
  return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
                         ObjectIdGetDatum(schema));
}

[[gnu::cold]] Extension find_extension() {
  const Oid schema = find_schema();
  Extension found = {schema,
                     find_type("schottky_field", schema),
                     find_type("schottky_ordering", schema),
                     find_type("schottky_layout", schema),
                     find_type("schottky_span", schema),
                     get_relname_relid("schottky_premises", schema),
                     {}};
  for (size_t i = 0; i < kWidthNames.size(); ++i) {
    found.width_domains[i] = find_type(psprintf("%s_t", kWidthNames[i]), schema);
  }
  return found;
}

}  // namespace

[[gnu::hot]] const Extension& extension() {
  static uint64_t cached_at = 0;
  static bool listening = false;
  if (!std::exchange(listening, true)) {
    CacheRegisterSyscacheCallback(TYPEOID, on_type_change, 0);
    CacheRegisterRelcacheCallback(on_relation_change, 0);
  }
  while (cached_at != changes) {
    const uint64_t started_at = changes;
    cached = find_extension();
    field_type_hash = GetSysCacheHashValue1(TYPEOID, ObjectIdGetDatum(cached.field_type));
    cached_at = started_at;
  }
  return cached;
}

Oid last_known_ledger() { return cached.ledger; }

std::optional<size_t> width_of(Oid type) {
  while (type >= FirstNormalObjectId) {
    const auto& domains = extension().width_domains;
    const auto* found = std::ranges::find(domains, type);
    if (found != domains.end()) return found - domains.begin();
    type = cached_row<FormData_pg_type>(TYPEOID, type).typbasetype;
  }
  return std::nullopt;
}

Role role_of(Oid function) {
  static constexpr std::pair<std::string_view, Role> kSymbols[] = {
      {"schottky_key", Role::kKey},
      {"schottky_asc", Role::kAsc},
      {"schottky_desc", Role::kDesc},
      {"schottky_typed_field", Role::kTypedField},
      {"schottky_sized_field", Role::kSizedField},
      {"schottky_bounds", Role::kBounds},
      {"byteacat", Role::kConcatenation},
      {"schottky_starts_with", Role::kStartsWith},
      {"schottky_prefix_end", Role::kPrefixEnd},
      {"schottky_prefix_bounds", Role::kPrefixBounds},
      {"schottky_decode_prefix", Role::kDecodePrefix},
      {"schottky_cursor", Role::kCursor},
      {"schottky_from_cursor", Role::kFromCursor}};

  if (function < FirstNormalObjectId) return Role::kOther;
  const auto row = cached_row<FormData_pg_proc>(PROCOID, function);
  if ((row.prolang != ClanguageId && row.prolang != INTERNALlanguageId) ||
      row.pronamespace != extension().schema)
    return Role::kOther;
  const char* symbol = cached_text(PROCOID, function, Anum_pg_proc_prosrc);
  for (const auto& [name, role] : kSymbols) {
    if (name == symbol) return role;
  }
  return std::string_view(symbol).starts_with("schottky_") ? Role::kRest : Role::kOther;
}

Oid width_domain_of_encoder(Oid function) {
  const char* name = get_func_name(function);
  const auto* found = std::ranges::find(kWidthNames, std::string_view(name));
  if (found == kWidthNames.end()) elog(ERROR, "function %s is not a width's encoder", name);
  return extension().width_domains[found - kWidthNames.begin()];
}

Oid extension_function(const char* name, std::initializer_list<Oid> argument_types) {
  const Oid function = find_function(name, extension().schema, argument_types);
  if (!OidIsValid(function)) elog(ERROR, "extension schottky lacks function %s", name);
  return function;
}

}  // namespace schottky::pg
