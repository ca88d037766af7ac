#include "fields/descriptor.h"

extern "C" {
#include <catalog/pg_type.h>
#include <mb/pg_wchar.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>
}

#include "kernel/order_words.h"
#include "locale/case_folding.h"
#include "locale/collation.h"
#include "locale/weigher.h"
#include "pg/compat.h"
#include "pg/digest.h"
#include "pg/json.h"

namespace schottky::fields {
namespace {

using codec::Codec;

// Stores keep fingerprints, so what this spells for a given layout must never change.
void spell_layout(StringInfo text, const Codec& codec) {
  appendStringInfo(text, "%s(", codec.layout);
  for (const Codec* part : codec.parts) spell_layout(text, *part);
  for (const char* label : codec.labels) {
    const char* utf8 =
        pg_server_to_any(label, static_cast<int>(std::strlen(label)),
                         GetDatabaseEncoding() == PG_SQL_ASCII ? PG_SQL_ASCII : PG_UTF8);
    appendStringInfo(text, "%zu:%s", std::strlen(utf8), utf8);
  }
  if (codec.holds_text) appendStringInfo(text, "%s;", GetDatabaseEncodingName());
  if (codec.collation != nullptr) {
    appendStringInfo(text, "%s;%s", codec.collation->behaviour(),
                     codec.collation->deterministic() ? "" : "nondeterministic;");
  }
  if (codec.folds_case) appendStringInfo(text, "%s;", locale::case_folding_behaviour());
  appendStringInfoChar(text, ')');
}

void add_columns(pg::Json& json, const codec::Type& record) {
  TupleDesc columns = lookup_rowtype_tupdesc_copy(record.oid, record.typmod);
  json.array("columns", [&] {
    for (int i = 0; i < columns->natts; ++i) {
      const FormData_pg_attribute& column = *TupleDescAttr(columns, i);
      if (!column.attisdropped) json.string(nullptr, NameStr(column.attname));
    }
  });
}

// How a range type rewrites the bounds that it is given.
const char* canonical_form(Oid type) {
  const Oid range = type_is_multirange(type) ? get_multirange_range(type) : type;
  if (range == INT4RANGEOID || range == INT8RANGEOID || range == DATERANGEOID) return "[)";
  const TypeCacheEntry* entry = lookup_type_cache(range, TYPECACHE_RANGE_INFO);
  return OidIsValid(entry->rng_canonical_finfo.fn_oid) ? "custom" : "none";
}

// What a program needs to spell values and build keys without the server. The fingerprint does not
// depend on any of it.
void add_reader_notes(pg::Json& json, const Codec& codec) {
  const std::string_view layout = codec.layout;
  json.string("type", spell_type({codec.type.oid, -1, InvalidOid}));
  if (layout == "record" && !codec.parts.empty()) add_columns(json, codec.type);
  if (layout == "range" || layout == "multirange") {
    json.string("canonical", canonical_form(codec.type.oid));
  }
  if (codec.collation != nullptr) {
    // Any rules follow the provider and the locale, each with a space after it.
    const std::string_view identity = codec.collation->identity();
    const size_t start =
        std::strlen(codec.collation->provider()) + std::strlen(codec.collation->locale()) + 2;
    if (start <= identity.size()) json.string("collation_rules", identity.data() + start);
  }
  if (codec.folds_case) {
    json.boolean("folds_ascii_plainly", to_text(locale::fold_case(to_bytes("I"))) == "i");
  }
}

void add_layout(pg::Json& json, const char* key, const Codec& codec) {
  json.object(key, [&] {
    json.string("kind", codec.layout);
    if (!codec.parts.empty()) {
      json.array("parts", [&] {
        for (const Codec* part : codec.parts) add_layout(json, nullptr, *part);
      });
    }
    if (!codec.labels.empty()) {
      json.array("labels", [&] {
        for (const char* label : codec.labels) json.string(nullptr, label);
      });
    }
    if (codec.collation != nullptr) {
      json.object("collation", [&] {
        json.string("provider", codec.collation->provider());
        json.string("locale", codec.collation->locale());
        json.boolean("deterministic", codec.collation->deterministic());
        json.string("behaviour", codec.collation->behaviour());
      });
    }
    if (codec.folds_case) json.string("case_folding", locale::case_folding_behaviour());
    add_reader_notes(json, codec);
  });
}

void add_field(pg::Json& json, const FieldExpr& field, const Codec& codec) {
  const Oid type = field.spec.type;
  const bool decodable =
      codec.undecodable == nullptr && type != RECORDOID && type != RECORDARRAYOID;
  json.object(nullptr, [&] {
    json.string("name", field.name);
    json.string("type", spell_type({field.spec.type, -1, InvalidOid}));
    json.string("direction", is_descending(field.spec.order) ? "desc" : "asc");
    json.string("nulls", is_nulls_first(field.spec.order) ? "first" : "last");
    json.boolean("decodable", decodable);
    if (field.is_key) json.boolean("is_key", true);
    json.string("declaration",
                decodable ? spell_type({field.spec.type, -1, field.spec.collation}) : "bytea");
    add_layout(json, "layout", codec);
  });
}

void add_versions(pg::Json& json) {
  const locale::LibraryVersions libraries = locale::library_versions();
  json.object("versions", [&] {
    json.string("schottky", SCHOTTKY_VERSION);
    json.string("postgresql", PG_VERSION);
    if (pg::kUnicodeVersion != nullptr) json.string("unicode", pg::kUnicodeVersion);
    json.string("icu", libraries.icu);
    json.string("icu_unicode", libraries.icu_unicode);
    json.string("glibc", libraries.glibc);
  });
}

}  // namespace

char* fingerprint(std::span<const codec::Field> fields) {
  StringInfo text = makeStringInfo();
  appendStringInfo(text, "format %d", kFormatVersion);
  for (const codec::Field& field : fields) {
    appendStringInfo(text, ", %s ", OrderWords::in_full(field.order).text());
    spell_layout(text, *field.codec);
  }
  return pg::digest(text->data);
}

Datum describe(std::span<const FieldExpr> fields) {
  codec::Resolver resolver(codec::Purpose::kInspect);
  const std::span<codec::Field> resolved = resolve(resolver, fields);
  pg::Json json;
  json.object(nullptr, [&] {
    json.number("format", kFormatVersion);
    json.string("fingerprint", fingerprint(resolved));
    json.string("encoding", GetDatabaseEncodingName());
    json.array("fields", [&] {
      for (size_t i = 0; i < fields.size(); ++i) add_field(json, fields[i], *resolved[i].codec);
    });
    add_versions(json);
  });
  return JsonbPGetDatum(json.finish());
}

}  // namespace schottky::fields
