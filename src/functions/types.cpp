// Input and output of schottky_ordering and schottky_layout.
#include "fields/field_spec.h"

extern "C" {
#include <libpq/pqformat.h>
}

#include "fields/ordering.h"
#include "fields/parse.h"

namespace schottky {

SQL_FUNCTION(schottky_ordering_in) { return fields::parse_ordering(PG_GETARG_CSTRING(0)); }

SQL_FUNCTION(schottky_ordering_out) {
  return CStringGetDatum(fields::format_ordering(fields::orders_in(PG_GETARG_DATUM(0))));
}

// For drivers that bind every parameter in binary. The binary form is the text.
SQL_FUNCTION(schottky_ordering_recv) {
  auto* message = pg::pointer<StringInfoData>(PG_GETARG_DATUM(0));
  int size = 0;
  return fields::parse_ordering(pq_getmsgtext(message, message->len - message->cursor, &size));
}

SQL_FUNCTION(schottky_ordering_send) {
  return PointerGetDatum(
      pg::make_varlena(to_bytes(fields::format_ordering(fields::orders_in(PG_GETARG_DATUM(0))))));
}

SQL_FUNCTION(schottky_layout_in) {
  const auto declarations = fields::parse_declarations(PG_GETARG_CSTRING(0), false);
  const auto fields = pg::make_array<fields::FieldExpr>(declarations.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto& [name, type, order] = declarations[i];
    fields[i].spec = fields::FieldSpec::of(type.oid, type.collation, order);
  }
  return fields::make_layout(fields);
}

SQL_FUNCTION(schottky_layout_out) {
  StringInfo text = makeStringInfo();
  for (const fields::FieldSpec& spec : fields::specs_in(PG_GETARG_DATUM(0))) {
    appendStringInfo(text, "%s%s", text->len > 0 ? ", " : "",
                     fields::spell_field({spec.type, -1, spec.collation}, spec.order));
  }
  return CStringGetDatum(text->data);
}

}  // namespace schottky
