#include "codec/resolver.h"

extern "C" {
#include <access/nbtree.h>
#include <catalog/dependency.h>
#include <catalog/pg_language.h>
#include <commands/extension.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>
}

#include "codec/families.h"
#include "locale/collation.h"
#include "pg/catalog.h"
#include "pg/extension.h"

namespace schottky::codec {
namespace {

struct Family {
  const char* layout;  // part of every fingerprint, so never renamed
  Factory* make;
  bool holds_text = false;
};

constexpr bool kHoldsText = true;

constexpr std::pair<Oid, Family> kCoreFamilies[] = {
    {F_BTINT8CMP, {"int8", make_int8}},
    {F_BTINT4CMP, {"int4", make_int4}},
    {F_BTINT2CMP, {"int2", make_int2}},
    {F_BTTEXTCMP, {"text", make_text, kHoldsText}},
    {F_TIMESTAMPTZ_CMP, {"timestamptz", make_timestamp}},
    {F_TIMESTAMP_CMP, {"timestamp", make_timestamp}},
    {F_DATE_CMP, {"date", make_date}},
    {F_TIME_CMP, {"time", make_time}},
    {F_TIMETZ_CMP, {"timetz", make_timetz}},
    {F_INTERVAL_CMP, {"interval", make_interval}},
    {F_BTBOOLCMP, {"bool", make_bool}},
    {F_BTCHARCMP, {"char", make_char}},
    {F_BTOIDCMP, {"oid", make_oid}},
    {F_XID8CMP, {"xid8", make_uint8}},
    {F_PG_LSN_CMP, {"pg_lsn", make_uint8}},
    {F_CASH_CMP, {"money", make_int8}},
    {F_BTTIDCMP, {"tid", make_tid}},
    {F_BTFLOAT4CMP, {"float4", make_float4}},
    {F_BTFLOAT8CMP, {"float8", make_float8}},
    {F_NUMERIC_CMP, {"numeric", make_numeric}},
    {F_UUID_CMP, {"uuid", make_uuid}},
    {F_MACADDR_CMP, {"macaddr", make_macaddr}},
    {F_MACADDR8_CMP, {"macaddr8", make_macaddr8}},
    {F_NETWORK_CMP, {"inet", make_inet}},
    {F_BYTEACMP, {"bytea", make_bytea}},
    {F_BITCMP, {"bits", make_bits}},
    {F_VARBITCMP, {"bits", make_bits}},
    {F_BTNAMECMP, {"text", make_name, kHoldsText}},
    {F_BPCHARCMP, {"bpchar", make_bpchar, kHoldsText}},
    {F_BTTEXT_PATTERN_CMP, {"text", make_text_pattern, kHoldsText}},
    {F_BTBPCHAR_PATTERN_CMP, {"bpchar", make_bpchar_pattern, kHoldsText}},
    {F_ENUM_CMP, {"enum", make_enum}},
    {F_BTARRAYCMP, {"array", make_array}},
    {F_BTOIDVECTORCMP, {"oidvector", make_oidvector}},
    {F_BTRECORDCMP, {"record", make_record}},
    {F_RANGE_CMP, {"range", make_range}},
    {F_MULTIRANGE_CMP, {"multirange", make_multirange}},
    {F_JSONB_CMP, {"jsonb", make_jsonb, kHoldsText}},
    {F_TSVECTOR_CMP, {"tsvector", make_tsvector, kHoldsText}},
    {F_TSQUERY_CMP, {"tsquery", make_tsquery, kHoldsText}}};

// By the C symbol of the comparison. The layout is also the name of the extension that has it.
constexpr std::pair<std::string_view, Family> kContribFamilies[] = {
    {"citext_cmp", {"citext", make_citext, kHoldsText}},
    {"ltree_cmp", {"ltree", make_ltree, kHoldsText}},
    {"hstore_cmp", {"hstore", make_hstore, kHoldsText}},
    {"btint8cmp", {"isn", make_isn}}};

const Family* find_family(Oid comparison) {
  for (const auto& [function, family] : kCoreFamilies) {
    if (function == comparison) return &family;
  }
  if (comparison < FirstNormalObjectId) return nullptr;

  // Only a superuser can make a function in these languages, so its symbol can be trusted.
  const Oid language = pg::cached_row<FormData_pg_proc>(PROCOID, comparison).prolang;
  if (language != ClanguageId && language != INTERNALlanguageId) return nullptr;
  const char* name = pg::cached_text(PROCOID, comparison, Anum_pg_proc_prosrc);
  for (const auto& [symbol, family] : kContribFamilies) {
    if (symbol != name) continue;
    const Oid owner = getExtensionOfObject(ProcedureRelationId, comparison);
    if (OidIsValid(owner) && owner == get_extension_oid(family.layout, true)) return &family;
  }
  return nullptr;
}

Oid default_comparison(const TypeCacheEntry& entry) {
  if (OidIsValid(entry.cmp_proc) || !OidIsValid(entry.btree_opf)) return entry.cmp_proc;
  // It is an array, range or record of a type that cannot be sorted. Going on lets the error name
  // that type.
  return get_opfamily_proc(entry.btree_opf, entry.btree_opintype, entry.btree_opintype,
                           BTORDER_PROC);
}

[[noreturn]] void refuse_type(Oid type, Oid comparison) {
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("type %s has no key", format_type_be(type)),
          OidIsValid(comparison)
              ? errdetail("It is ordered by %s, for which no exact key is known.",
                          get_func_name(comparison))
              : errdetail("It has no default B-tree operator class, so ORDER BY cannot sort it."),
          errhint("Pass a bytea whose bytes sort in the order that you want."));
}

// A type may borrow the operator class of another and yet allow fewer values, as pg_node_tree does.
// Decoding could then make a value that the type forbids, so it is left to types whose rules we
// know.
bool has_known_rules(const TypeCacheEntry& entry) {
  const Oid type = entry.type_id;
  const Oid lender = entry.btree_opintype;
  return type == lender || IsPolymorphicType(lender) || lender == RECORDOID || type == VARCHAROID ||
         type == CIDROID || (lender == OIDOID && type < FirstNormalObjectId);
}

}  // namespace

Codec* Resolver::resolve(const Type& type, Oid comparison) {
  if (++depth_ > kMaxTypeNesting || ++parts_ > kMaxTypeParts) {
    ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("type is too complex for a key"),
            errdetail("Types may nest %d deep and have %d parts in all.", kMaxTypeNesting,
                      kMaxTypeParts),
            errhint("Pass the parts that decide the order as separate fields."));
  }
  if (type.oid == RECORDOID && type.typmod < 0) met_unknown_columns_ = true;
  Type base = type;
  base.oid = getBaseTypeAndTypmod(type.oid, &base.typmod);
  Codec* codec = resolve_base(base, comparison);
  if (const auto width = pg::width_of(type.oid)) codec = make_width(*width);
  codec->type = base;
  --depth_;
  if (purpose_ != Purpose::kDecode) return codec;

  if (codec->undecodable != nullptr) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("cannot decode type %s from a key", format_type_be(type.oid)),
            errdetail_internal("%s", codec->undecodable),
            errhint("Declare the field's column as bytea to get its opaque payload."));
  }
  codec = with_typmod(codec, base);
  return type.oid == base.oid ? codec : with_domain(codec, type.oid);
}

Codec* Resolver::resolve_base(const Type& type, Oid comparison) {
  const TypeCacheEntry& entry = *lookup_type_cache(type.oid, TYPECACHE_CMP_PROC);
  if (!OidIsValid(comparison)) comparison = default_comparison(entry);
  const Family* family = find_family(comparison);
  Codec* codec = family == nullptr ? nullptr : family->make(*this, type);
  if (codec == nullptr && purpose_ == Purpose::kSurvey) return make_bytea(*this, type);
  if (codec == nullptr) refuse_type(type.oid, comparison);

  codec->layout = family->layout;
  codec->holds_text = family->holds_text;
  if (!has_known_rules(entry)) codec->undecodable = "The type's own rules cannot be checked.";
  for (const Codec* part : codec->parts) {
    if (part->undecodable != nullptr) codec->undecodable = part->undecodable;
  }
  return codec;
}

bool Resolver::note(const Premise& premise) {
  if (purpose_ == Purpose::kEncode || purpose_ == Purpose::kDecode) return true;
  if (purpose_ != Purpose::kCompare && !premise.is_among(premises_)) {
    premises_ = lappend(premises_, pg::make<Premise>(premise));
  }
  return false;
}

// Decoding needs no weights.
void Resolver::rely_on(const Premise& of_library) {
  if (note(of_library) && purpose_ == Purpose::kEncode) {
    premises::use(of_library, of_library.state(), premises::Direction::kEncode);
  }
}

Collation& Resolver::collation(Oid oid) {
  Collation& collation = Collation::get(oid);
  if (purpose_ == Purpose::kEncode || purpose_ == Purpose::kCompare) collation.require_usable();
  if (const auto premise = Premise::of_collation(oid)) rely_on(*premise);
  return collation;
}

}  // namespace schottky::codec
