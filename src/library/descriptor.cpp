#include "descriptor.h"

#include <map>

#include "families.h"
#include "fingerprint.h"

namespace schottky::library {
namespace {

using enum Json::Type;

// The same limit as the server's.
constexpr int kMaxTypeNesting = 64;
// The versions of a manifest differ in nothing that matters here.
constexpr std::string_view kFirstManifestVersion = "1";
constexpr std::string_view kManifestVersion = "2";

// clang-format off
constexpr std::pair<std::string_view, Factory*> kFamilies[] = {
    {"bool", make_bool}, {"char", make_char}, {"int2", make_int2}, {"int4", make_int4},
    {"int8", make_int8}, {"oid", make_oid}, {"xid8", make_xid8}, {"pg_lsn", make_lsn},
    {"money", make_money}, {"tid", make_tid}, {"isn", make_isn},
    {"schottky_int1", make_int1}, {"schottky_int16", make_int16}, {"schottky_uint1", make_uint1},
    {"schottky_uint2", make_uint2}, {"schottky_uint4", make_uint4}, {"schottky_uint8", make_uint8},
    {"float4", make_float4}, {"float8", make_float8}, {"numeric", make_numeric},
    {"date", make_date}, {"time", make_time}, {"timetz", make_timetz},
    {"timestamp", make_timestamp}, {"timestamptz", make_timestamptz}, {"interval", make_interval},
    {"uuid", make_uuid}, {"macaddr", make_macaddr}, {"macaddr8", make_macaddr8},
    {"inet", make_inet}, {"bytea", make_bytea}, {"bits", make_bits},
    {"text", make_text}, {"bpchar", make_bpchar}, {"citext", make_citext}, {"enum", make_enum},
    {"ltree", make_ltree}, {"jsonb", make_jsonb},
    {"array", make_array}, {"oidvector", make_oidvector}, {"record", make_record},
    {"range", make_range}, {"multirange", make_multirange},
    {"hstore", make_bytea}, {"tsvector", make_bytea}, {"tsquery", make_bytea}};
// clang-format on

void require_version(const char* what, const Json& found, std::string_view known) {
  if (found.is(kNumber) && found.text == known) return;
  throw Error(Fault::kDescriptor, std::string("the ") + what + " is " + excerpt(found.text) +
                                      ", and this library reads " + std::string(known) +
                                      "; use a later libschottky");
}

const Json& member_of(const Json& object, std::string_view name, Json::Type type) {
  const Json& member = object[name];
  require_member(member.is(type), name);
  return member;
}

const Json& optional_member(const Json& object, std::string_view name, Json::Type type) {
  const Json& member = object[name];
  require_member(member.is(type) || member.is(kNull), name);
  return member;
}

bool choice(const Json& object, std::string_view name, std::string_view no, std::string_view yes) {
  const std::string& given = object[name].text;
  require_member(given == no || given == yes, name);
  return given == yes;
}

// How the server names a built-in type depends on quote_all_identifiers and search_path.
std::string bare_name(std::string_view type) {
  constexpr std::string_view kSchema = "pg_catalog.";
  std::string name(type);
  std::erase(name, '"');
  return name.starts_with(kSchema) ? name.substr(kSchema.size()) : name;
}

class FieldMaker {
 public:
  explicit FieldMaker(Encoding encoding) : encoding_(encoding) {}

  Field make(const Json& field) {
    const Json& json = member_of(field, "layout", kObject);
    decodable_ = true;
    Field made = {make_codec(json, field["type"].text, 1), nullptr,
                  make_order(choice(field, "direction", "asc", "desc"),
                             choice(field, "nulls", "last", "first")),
                  Flat::kNo};
    made.flat = made.codec->flat;
    if (!decodable_) {
      Layout bytes = {json, "", {}, encoding_, nullptr};
      made.opaque = make_bytea(bytes);
    }
    return made;
  }

  bool made_bytea() const { return made_bytea_; }

 private:
  // A descriptor of 1.0.0 names only the type of a whole field, which gives `implied_type`.
  CodecPointer make_codec(const Json& json, std::string_view implied_type, int depth) {
    if (depth > kMaxTypeNesting) throw Error(Fault::kLimit, "types are nested more than 64 deep");
    const std::string& kind = member_of(json, "kind", kString).text;
    const auto* family = std::ranges::find(kFamilies, kind, [](auto& row) { return row.first; });
    if (family == std::end(kFamilies)) {
      throw Error(Fault::kDescriptor, "the descriptor has the unknown kind " + excerpt(kind) +
                                          "; use a later libschottky");
    }

    const Json& type = optional_member(json, "type", kString);
    const std::string name = bare_name(type.is(kNull) ? implied_type : type.text);
    Layout layout = {json, name, {}, encoding_, collation_of(json)};
    const std::string_view element_type =
        layout.type.ends_with("[]") ? layout.type.substr(0, layout.type.size() - 2) : "";
    for (const Json& part : optional_member(json, "parts", kArray).members) {
      layout.parts.push_back(make_codec(part, element_type, depth + 1));
    }
    CodecPointer codec = family->second(layout);
    made_bytea_ |= kind == "bytea";
    // A container has taken its parts.
    require_member(layout.parts.empty() || layout.parts[0] == nullptr, "parts");
    if (layout.collation != nullptr && !layout.collation->deterministic()) {
      require_member(kind == "text" || kind == "bpchar", "deterministic");
      decodable_ = false;
    }
    return codec;
  }

  // Opening a collation is slow, so fields share it.
  std::shared_ptr<const Collation> collation_of(const Json& layout) {
    const Json& json = optional_member(layout, "collation", kObject);
    const Json& rules = optional_member(layout, "collation_rules", kString);
    if (json.is(kNull)) return nullptr;
    std::string text;
    json.print(text);
    rules.print(text);
    auto& known = collations_[text];
    if (known == nullptr) known = std::make_shared<Collation>(json, rules, encoding_);
    return known;
  }

  Encoding encoding_;
  std::map<std::string, std::shared_ptr<const Collation>> collations_;
  bool decodable_ = true;
  bool made_bytea_ = false;
};

}  // namespace

void require_member(bool holds, std::string_view member) {
  if (holds) return;
  throw Error(Fault::kDescriptor, "the descriptor's member " + excerpt(member) +
                                      " is missing or invalid; pass what schottky_describe "
                                      "returned, or an export's manifest");
}

std::vector<std::string> strings_in(const Json& object, std::string_view member) {
  std::vector<std::string> strings;
  for (const Json& string : optional_member(object, member, kArray).members) {
    require_member(string.is(kString), member);
    strings.push_back(string.text);
  }
  return strings;
}

Value Field::parse_json(const Json& json, Arena& arena) const {
  if (opaque && json.text.starts_with("\\x") &&
      json.text.find_first_not_of("0123456789abcdef", 2) == std::string::npos) {
    throw Error(Fault::kValue, excerpt(json.text) +
                                   " looks like the bytes that this field decodes to, which are "
                                   "not its value; keep the key itself, or pass real text of this "
                                   "form to schottky_encode_text");
  }
  return codec->parse_nullable(json, arena);
}

Descriptor::Descriptor(std::string_view text) {
  const Json whole = Json::parse(text, Fault::kDescriptor);
  const bool is_manifest = !whole["descriptor"].is(kNull);
  if (is_manifest) {
    const Json& version = whole["version"];
    require_version(
        "manifest's version", version,
        version.text == kFirstManifestVersion ? kFirstManifestVersion : kManifestVersion);
  }
  const Json& json = is_manifest ? whole["descriptor"] : whole;
  require_version("key format", member_of(json, "format", kNumber), std::to_string(kFormatVersion));

  FieldMaker maker{Encoding(member_of(json, "encoding", kString).text)};
  for (const Json& field : member_of(json, "fields", kArray).members) {
    flat &= fields.emplace_back(maker.make(field)).flat != Flat::kNo;
    const Json& name = optional_member(field, "name", kString);
    names.add_unique(name.is(kNull) ? "" : name.text, "field_");
  }
  require_member(!fields.empty(), "fields");
  has_bytea = maker.made_bytea();

  fingerprint = fingerprint_of(json, fields);
  const Json& stated = optional_member(json, "fingerprint", kString);
  if (stated.is(kString) && stated.text != fingerprint) {
    throw Error(Fault::kDescriptor,
                "the descriptor does not match its fingerprint, so it was edited or damaged; get "
                "it again from schottky_describe, or export again");
  }
}

}  // namespace schottky::library
