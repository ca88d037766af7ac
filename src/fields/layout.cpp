#include "fields/layout.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/lsyscache.h>
}

#include "fields/descriptor.h"
#include "fields/parse.h"
#include "pg/catalog.h"
#include "pg/settings.h"

namespace schottky::fields {
namespace {

// The last byte of a layout.
enum Form : uint8_t {
  kStored,   // OIDs, from a view or an index that release 1.0.0 made
  kPlanned,  // OIDs
  kText,
};

constexpr std::string_view kCheckLead = " /* check ";
constexpr int kCheckDigits = 12;

ByteView contents(Datum layout) { return pg::bytes_of(PG_DETOAST_DATUM(layout)); }
Form form_of(Datum layout) { return static_cast<Form>(contents(layout).back()); }

char* text_of(Datum layout) {
  const std::string_view text = to_text(contents(layout));
  return pnstrdup(text.data(), text.size() - 1);
}

// The layout of a FieldSpec whose objects may be gone.
char* spell(FieldSpec spec) {
  if (!pg::exists(COLLOID, spec.collation)) spec.collation = InvalidOid;
  if (!pg::exists(TYPEOID, spec.type)) spec.type = UNKNOWNOID;
  return spell_field({spec.type, -1, spec.collation}, spec.order);
}

bool holds_text(const codec::Codec* codec) {
  return codec->holds_text || std::ranges::any_of(codec->parts, holds_text);
}

// nullptr if every server gives the same bytes.
const char* check_of(std::span<const FieldSpec> specs) {
  codec::Resolver resolver(codec::Purpose::kSurvey);
  pg::Vector<codec::Field> fields;
  for (const FieldSpec& spec : specs) {
    if (may_differ_between_servers(spec)) fields.push(resolve(resolver, {spec, nullptr}));
  }
  if (fields.items().empty()) return nullptr;
  return psprintf("%s%.*s */", kCheckLead.data(), kCheckDigits, fingerprint(fields.items()));
}

void require_same_check(std::string_view text, std::span<const FieldSpec> specs) {
  const size_t start = text.rfind(kCheckLead);
  if (start == std::string_view::npos) return;
  const char* own = check_of(specs);
  if (own != nullptr && text.substr(start) == own) return;
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("this server would give other keys than the one that sent the query"),
          errdetail("They differ in the encoding, a collation or a type of these fields: %.*s.",
                    static_cast<int>(start), text.data()),
          errhint("Make the servers alike, or take schottky out of the foreign server's "
                  "\"extensions\" option."));
}

std::span<const FieldSpec> parse(const char* text) {
  pg::Vector<FieldSpec> specs;
  // A stored layout must mean the same to everyone.
  pg::with_settings({pg::kCatalogSearchPath}, [&] {
    for (const auto& [name, type, order] : parse_declarations(text, false)) {
      specs.push(FieldSpec::of(type.oid, type.collation, order));
    }
  });
  require_same_check(text, specs.items());
  return specs.items();
}

}  // namespace

Datum make_layout(std::span<const FieldExpr> fields) {
  const auto specs = pg::make_array<FieldSpec>(fields.size());
  std::ranges::transform(fields, specs.begin(), &FieldExpr::spec);
  for (FieldSpec& spec : specs) spec.padding.back() = kPlanned;
  return PointerGetDatum(
      pg::make_varlena({reinterpret_cast<const uint8_t*>(specs.data()), specs.size_bytes()}));
}

Datum layout_from_text(const char* text) {
  return CStringGetTextDatum(psprintf("%s%c", text, kText));
}

char* spell_layout(Datum layout) {
  if (form_of(layout) == kText) return text_of(layout);
  const std::span<const FieldSpec> specs = specs_in(layout);
  StringInfo text = makeStringInfo();
  for (const FieldSpec& spec : specs) {
    appendStringInfo(text, "%s%s", text->len > 0 ? ", " : "", spell(spec));
  }
  const char* check = form_of(layout) == kPlanned ? check_of(specs) : nullptr;
  if (check != nullptr) appendStringInfoString(text, check);
  return text->data;
}

std::span<const FieldSpec> specs_in(Datum layout) {
  if (form_of(layout) == kText) return parse(text_of(layout));
  const ByteView bytes = contents(layout);
  return {reinterpret_cast<const FieldSpec*>(bytes.data()), bytes.size() / sizeof(FieldSpec)};
}

bool may_differ_between_servers(const FieldSpec& spec) {
  if (OidIsValid(spec.collation)) return true;
  if (spec.is_encoded_already() || (spec.type < FirstNormalObjectId && get_typbyval(spec.type))) {
    return false;
  }
  codec::Resolver resolver(codec::Purpose::kSurvey);
  return holds_text(resolve(resolver, {spec, nullptr}).codec) || resolver.premises() != NIL;
}

}  // namespace schottky::fields
